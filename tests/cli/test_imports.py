"""A plain `refpca fit` or `refpca eof` imports only what it runs, so that it starts quickly."""

import subprocess
import sys
from pathlib import Path

import refpca

SLOW_STANDARD_MODULES = [
    "csv", "dataclasses", "decimal", "fractions", "inspect", "json", "pathlib", "random", "shutil",
    "statistics", "tempfile", "threading", "typing",
]  # fmt: skip
UNUSED_MODULES = [
    "cli.efa", "cli.eof", "cli.scores", "decomposition.factors", "decomposition.fields",
    "decomposition.mixtures", "embedded", "io.models", "optimize", "oracle", "plots", "proof",
    "rotation.driver", "teaching",
]  # fmt: skip
SCRIPT = """
import sys
sys.path.insert(0, sys.argv.pop(1))
from refpca.cli import main
assert main() == 0
print(*sys.modules, file=sys.stderr)
"""


def list_imported_modules(directory, command, *options):
    path = directory / "table.csv"
    path.write_text("x,y,z\n1.5,2,7\n2.5,3,1\n4.25,4,8\n3,4.5,2\n6,5,9\n")
    source_root = Path(refpca.__file__).parents[1]
    arguments = [sys.executable, "-I", "-S", "-B", "-c", SCRIPT, source_root, command, path]
    process = subprocess.run([*arguments, *options], check=True, capture_output=True)
    modules = set(process.stderr.decode().split())
    assert f"refpca.cli.{command}" in modules
    return modules


def test_a_plain_fit_imports_no_slow_or_unused_module(tmp_path):
    modules = list_imported_modules(tmp_path, "fit")
    assert modules & set(SLOW_STANDARD_MODULES) == set()
    assert modules & {f"refpca.{name}" for name in UNUSED_MODULES} == set()


def test_eof_of_a_table_imports_no_slow_module_or_other_reader(tmp_path):
    modules = list_imported_modules(tmp_path, "eof", "--shape", "3")
    assert modules & set(SLOW_STANDARD_MODULES) == set()
    assert modules & {"refpca.io.images", "refpca.io.netcdf", "refpca.plots"} == set()
