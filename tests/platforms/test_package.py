"""The shape of the package: its imports, its public names, and its manifest for mip."""

import ast
import shutil
import subprocess
import sys
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

import refpca
from refpca.embedded.bundler import generate_bundle
from refpca.embedded.bundler.profiles import FULL, PROFILES
from tests.platforms import exercise, workloads
from tests.platforms.boards import DOUBLE, ROOT, SINGLE, Board, list_manifest_files, require_program

MAX_IMPORTS_IN_FUNCTIONS = 13


def test_the_stub_declares_the_public_names():
    nodes = ast.parse((ROOT / "refpca/__init__.pyi").read_text()).body
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    declared = {alias.name: f"refpca.{node.module}" for node in imports for alias in node.names}
    assert declared == {name: getattr(refpca, name).__module__ for name in refpca.__all__}
    assert f'version = "{refpca.__version__}"' in (ROOT / "pyproject.toml").read_text()


def test_few_internal_imports_stand_inside_functions():
    def is_internal_import(node):
        if isinstance(node, ast.ImportFrom):
            return node.level > 0 or node.module.startswith("refpca")
        return isinstance(node, ast.Import) and node.names[0].name.startswith("refpca")

    locations = {
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in ROOT.glob("refpca/**/*.py")
        for function in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(function, ast.FunctionDef)
        for node in ast.walk(function)
        if is_internal_import(node)
    }
    assert len(locations) <= MAX_IMPORTS_IN_FUNCTIONS, sorted(locations)


def test_commands_run_from_a_zip_file(working_directory):
    shutil.make_archive("library", "zip", ROOT, "refpca")
    code = (
        "import sys; sys.path[0] = 'library.zip'; from refpca.cli import main; main(sys.argv[1:])"
    )
    command = [sys.executable, "-S", "-E", "-c", code]
    assert b"73.718036" in subprocess.check_output([*command, "lectures"])
    subprocess.run([*command, "bundle", "--profile", "score", "--output", "small.py"], check=True)
    assert "def load(" in (working_directory / "small.py").read_text("utf-8")


def test_the_manifest_lists_exactly_the_files_that_micropython_imports(tmp_path):
    shutil.copy(exercise.__file__, tmp_path)  # It reaches the imports that stand in functions.
    names = FULL.exports
    setup = "import sys, refpca, exercise\nexercise.compute_decompositions(0)"
    setup += "\nrefpca.save(refpca.Monitor(1), 'monitor.json')"
    setup += "\nfor name in names: getattr(refpca, name)"
    expression = "[module.__file__ for name, module in sys.modules.items() if 'refpca' in name]"
    paths = Board(DOUBLE, tmp_path, ROOT).evaluate_expression(expression, setup, names=names)
    assert list_manifest_files() == sorted(path.removeprefix(f"{ROOT}/") for path in paths)


@pytest.fixture(scope="module")
def installed_library(tmp_path_factory):
    """The directory into which mip has installed package.json, from a server on the loopback."""
    directory = tmp_path_factory.mktemp("lib")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=ROOT)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/package.json"
        try:
            command = [require_program(DOUBLE), "-m", "mip", "install", "--target", directory, url]
            subprocess.run(command, check=True, capture_output=True, timeout=60)
        finally:
            server.shutdown()
    return directory


def test_the_installed_source_streams_in_190_kb_on_32_bits(installed_library, tmp_path):
    code = "from refpca import PCA, save\n" + workloads.STREAM  # As the manual advises.
    Board(SINGLE, tmp_path, installed_library).run_code(code, heap_kb=190)
    model = refpca.load(tmp_path / "model.json")
    assert (model.n_samples_, model.constant_columns_) == (5000, [6])
    assert model.explained_variance_[6:] == [0, 0]


@pytest.mark.parametrize("profile", [None, *PROFILES])
def test_a_port_without_math_inf_or_gc_threshold_imports(tmp_path, profile):
    board = Board(SINGLE, tmp_path, ROOT)
    if profile:
        board.install_module("refpca", generate_bundle(profile))
    for name, absent in ("math", ("inf", "nan")), ("gc", ("threshold",)):  # As esp8266 and samd.
        source = f"from {name} import *\ndel {', '.join(absent)}\n"
        (tmp_path / f"reduced_{name}.py").write_text(source)
    setup = """
import sys, reduced_gc, reduced_math
sys.modules.update(gc=reduced_gc, math=reduced_math)
import refpca
"""
    names = PROFILES[profile].exports if profile else (*FULL.exports, "Monitor")
    expression = "[hasattr(__import__('math'), 'inf')] + [hasattr(refpca, x) for x in names]"
    assert board.evaluate_expression(expression, setup, names=names) == [False] + [True] * len(
        names
    )
