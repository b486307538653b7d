import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("edit", "expected_totals"),
    [
        (("", ""), "14 passed, 4 xfailed"),
        (("sqrt((a - d) * (a - d) / 4 + b * b)", "abs(complex((a - d) / 2, b))"), "4 failed, 14"),
        (("atan2(2 * b, a - d)", "atan2(b, a - d)"), r"\d+ failed, \d+ passed, 4 xfailed"),
    ],
    ids=["unchanged", "fixed", "regressed"],
)
def test_the_manuals_pytest_file_follows_its_solver(tmp_path, edit, expected_totals):
    page = (ROOT / "docs/conformance.md").read_text("utf-8")
    [source] = re.findall(r"```python\n(import pytest.*?)```", page, re.DOTALL)
    (tmp_path / "test_solver.py").write_text(source)
    (tmp_path / "solver.py").write_text(
        (ROOT / "docs/examples/solver.py").read_text().replace(*edit)
    )
    environment = {
        "PYTHONPATH": str(ROOT),
        "PYTEST_ADDOPTS": "",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no"]
    process = subprocess.run(
        command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
    )
    assert re.match(expected_totals, process.stdout.splitlines()[-1])
