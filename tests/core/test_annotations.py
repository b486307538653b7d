"""What a user's type checker accepts, and what it rejects."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# With --strict, an ignored error that does not occur is itself an error.
PROGRAM = """
from decimal import Decimal
from fractions import Fraction
from typing import assert_type

import numpy
import pandas  # type: ignore[import-untyped, unused-ignore]
import polars

import refpca

rows = [[1.0, 2.0], [3.0, 5.0]]
pca = refpca.PCA().fit(rows).fit([(1, 2)]).fit([[Fraction(1, 3), Decimal(2)]]).fit(iter(rows))
pca.fit(numpy.eye(2), sample_weight=numpy.ones(2)).fit([numpy.ones(2)]).fit(zip([1], [2]))
pca.fit(pandas.DataFrame(rows)).fit(polars.DataFrame(rows)).fit(polars.LazyFrame(rows))
eof = refpca.EOF().fit(rows).fit([[[1, None]]]).fit([[rows]]).fit(numpy.ones((2, 2, 2)))
factors = refpca.FactorAnalysis(1).fit(rows)
refpca.covariance([1, Fraction(1, 3)], numpy.ones(2))

assert_type(pca.components_, list[list[float]])
assert_type(pca.bounds_, list[tuple[Fraction, Fraction]] | None)
assert_type(pca.rotated(method="promax"), refpca.PCAModel)
assert_type(eof.n_significant_, int)
assert_type(eof.rotated(method="promax"), refpca.EOFModel)
assert_type(factors.p_value_, float | None)
assert_type(refpca.charpoly(rows), list[Fraction])

pca.fit("table.csv")  # type: ignore[arg-type]
pca.transform("table.csv")  # type: ignore[arg-type]
pca.fit([["1", "2"]])  # type: ignore[list-item]
eof.fit("field.nc")  # type: ignore[arg-type]
factors.fit("table.csv")  # type: ignore[arg-type]
refpca.covariance_matrix("table.csv")  # type: ignore[arg-type]
refpca.mean("123")  # type: ignore[arg-type]
refpca.variance(None)  # type: ignore[arg-type]
pca.fit(rows, sample_weight="weight")  # type: ignore[arg-type]
pca.patterns_  # type: ignore[attr-defined]
"""


def test_mypy_accepts_containers_and_rejects_strings(working_directory):
    for name in "mypy", "numpy", "pandas", "polars":
        pytest.importorskip(name)
    Path("program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "program.py"]
    environment = os.environ | {"MYPYPATH": str(Path(__file__).parents[2])}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
