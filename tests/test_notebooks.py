"""What a notebook needs: every documented path after a plain import, and the example."""

import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import refpca

ROOT = Path(__file__).parents[1]
FILE_SUFFIXES = (".py", ".mpy")


def test_every_documented_path_works_after_a_plain_import():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    paths = set(re.findall(r"\brefpca(?:\.[A-Za-z_]\w*)+", text))
    paths |= {f"refpca.{path}" for path in re.findall(r"`((?:oracle|plots)\.\w+)\(", text)}
    paths = {path for path in paths if not path.endswith(FILE_SUFFIXES)}
    if not find_spec("sklearn"):
        paths = {path for path in paths if not path.startswith("refpca.sklearn")}
    assert "refpca.teaching.explain.explain" in paths
    script = """
import sys
for path in sys.argv[1:]:
    for name in [name for name in sys.modules if name.partition(".")[0] == "refpca"]:
        del sys.modules[name]  # No path may rely on what an earlier one imported.
    import refpca
    eval(path)
"""
    subprocess.run([sys.executable, "-c", script, *sorted(paths)], cwd=ROOT, check=True)


@pytest.mark.parametrize("name", ["absent", "absent.explain", "_repr_html_"])
def test_absent_module_raises_attribute_error(name):
    assert not hasattr(refpca.teaching, name)


def test_example_notebook_displays_each_result(monkeypatch):
    nbclient, nbformat = map(pytest.importorskip, ["nbclient", "nbformat"])
    pytest.importorskip("ipykernel")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(ROOT / "docs/examples/tour.ipynb", as_version=4)
    nbformat.validate(notebook)
    nbclient.execute(notebook, timeout=120)
    outputs = {cell.id: cell.outputs[-1].data for cell in notebook.cells if cell.get("outputs")}
    assert "<mn>3.93494186</mn>" in outputs["solution"]["text/html"]
    assert "<svg" in outputs["figure"]["image/svg+xml"]
    assert "<td>98.37%</td>" in outputs["summary"]["text/html"]
    assert "the divisor is n = 5" in outputs["verdict"]["text/html"]
    assert re.search(r"[1-9]\d* passed, [1-9]\d* failed", outputs["fuzzing"]["text/html"])
