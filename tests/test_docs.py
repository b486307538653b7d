"""The docs' shell examples, links and lists of names. pytest runs their Python examples itself."""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import refpca
from refpca import oracle, plots

ROOT = Path(__file__).parents[1]
each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@each_page
def test_shell_examples(page, working_directory):
    if " data/" in page.read_text("utf-8"):
        if not os.environ.get("REFPCA_DATA"):
            pytest.skip("needs the data directory, as an absolute path in REFPCA_DATA")
        (working_directory / "data").symlink_to(os.environ["REFPCA_DATA"])
    shutil.copytree(ROOT / "docs/examples", working_directory, dirs_exist_ok=True)
    (working_directory / "validation").symlink_to(ROOT / "validation")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PATH": path, "LC_ALL": "C.UTF-8"}
    for block in re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            line, _, expected = example.partition("\n")
            script = f'refpca() {{ python3 -m refpca "$@"; }}; {{ {line}; }} 2>&1'
            process = subprocess.run(script, shell=True, env=environment, stdout=subprocess.PIPE)
            actual, flags = process.stdout.decode(), doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(expected, actual, flags), (
                f"{line}\n{actual}"
            )


@each_page
def test_links_lead_to_their_files_headings_and_functions(page):
    for text, path, heading in re.findall(
        r"\[([^\]]*)\]\(([^#)]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            assert f"#-{heading}\n" in target.read_text("utf-8").lower().replace(" ", "-")
        if page.name == "learning.md" and text.startswith("`"):
            assert re.search(rf"(def|class) {text.strip('`')}\b", target.read_text("utf-8")), text


def test_every_public_name_is_in_the_reference():
    text = (ROOT / "docs/api.md").read_text("utf-8") + (ROOT / "docs/figures.md").read_text("utf-8")
    names = refpca.__all__ + plots.__all__ + [x for x in oracle.__all__ if "Proved" not in x]
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", text)] == []


def test_the_readmes_figure_comes_from_its_script():
    def remove_raster_data(svg):
        return re.sub(r'href="[^"]*"', "", svg.strip())

    figure = runpy.run_path(ROOT / "docs/examples/figure.py")["draw_figure"]()
    assert remove_raster_data(str(figure)) == remove_raster_data(
        (ROOT / "docs/patterns.svg").read_text("utf-8")
    )
