"""A plain `refpca fit` imports only what it runs, which keeps its start-up short."""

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


def test_a_plain_fit_imports_no_slow_or_unused_module(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("x,y,z\n1.5,2,7\n2.5,3,1\n4.25,4,8\n3,4.5,2\n6,5,9\n")
    source_root = Path(refpca.__file__).parents[1]
    command = [sys.executable, "-I", "-S", "-B", "-c", SCRIPT, source_root, "fit", path]
    modules = set(subprocess.run(command, check=True, capture_output=True).stderr.decode().split())
    assert "refpca.cli.fit" in modules
    assert modules & set(SLOW_STANDARD_MODULES) == set()
    assert modules & {f"refpca.{name}" for name in UNUSED_MODULES} == set()
