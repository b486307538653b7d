"""Whether a matrix determines even its smallest values to high relative accuracy.

Rounding the entries of B·D, for any diagonal D, changes each singular value by about ulp / σ of
itself, where σ is the smallest singular value of B with unit columns. For a definite D·H·D with a
unit diagonal in H, the same holds for the eigenvalues, with the smallest eigenvalue of H as σ.
Jacobi's methods attain that accuracy. These tests only select cases, so floats suffice.
"""

from math import hypot, sqrt, sumprod

from ...core.complex_numbers import embed_matrix
from ...core.precision import get_precision
from ...core.types import Matrix
from ...linalg.cholesky import factor_positive_definite
from ...linalg.vectors import transpose_matrix
from ..measures.criteria import MAX_DIGITS
from .case import Case

ERROR_MARGIN = 100  # A stable method's relative error is taken to be at most this times ulp / σ.
# The Gram matrix resolves no σ below the first. No σ above the second is demanded, so that
# `min_digits` near the limit of the precision still leaves cases.
MIN_SIGMA, MAX_SIGMA = 1e-6, 0.1


def is_relative_accuracy_attainable(case: Case) -> bool:
    """Return whether a stable method can give every value the case's "min_digits" digits."""
    ulp = get_precision(case.options.get("precision", "double")).ulp
    digits = min(case.options["min_digits"], MAX_DIGITS)  # The check refuses more.
    sigma = min(max(ERROR_MARGIN * ulp * 10**digits, MIN_SIGMA), MAX_SIGMA)
    a = embed_matrix(case.rows) if case.options.get("field") == "complex" else case.rows
    columns = transpose_matrix(a)
    is_diagonal = not any(x for i, row in enumerate(a) for j, x in enumerate(row) if i != j)
    match case.task.name:
        case "svd":
            return is_diagonal or any(_is_well_conditioned(side, sigma) for side in (columns, a))
        case "eigen":
            norm = max(hypot(*row) for row in a)
            return (
                is_diagonal or _is_scaled_definite(a, sigma) or _is_well_conditioned(a, sigma, norm)
            )
        case "pca":
            means = [sum(column) / len(column) for column in columns]
            centered = [[x - mean for x in column] for column, mean in zip(columns, means)]
            return _is_well_conditioned(centered, sigma)
    return True  # A covariance is a sum, whose error is judged against its two variances.


def _is_well_conditioned(vectors: Matrix, sigma: float, norm: float | None = None) -> bool:
    """Return whether the vectors, divided by `norm` or by their lengths, have σ > `sigma`."""
    lengths = [norm or hypot(*vector) for vector in vectors]
    if len(vectors) > len(vectors[0]) or not all(lengths):
        return False
    scaled = [[x / length for x in vector] for vector, length in zip(vectors, lengths)]
    return _has_eigenvalues_above([[sumprod(x, y) for y in scaled] for x in scaled], sigma**2)


def _is_scaled_definite(a: Matrix, sigma: float) -> bool:
    """Return whether a or -a, scaled to a unit diagonal, has no eigenvalue below `sigma`."""
    roots = [sqrt(abs(row[i])) for i, row in enumerate(a)]
    if not all(roots):
        return False
    sign = 1 if a[0][0] > 0 else -1
    h = [[sign * x / left / right for x, right in zip(row, roots)] for row, left in zip(a, roots)]
    return _has_eigenvalues_above(h, sigma)


def _has_eigenvalues_above(a: Matrix, shift: float) -> bool:
    return factor_positive_definite(a, [row[i] - shift for i, row in enumerate(a)]) is not None
