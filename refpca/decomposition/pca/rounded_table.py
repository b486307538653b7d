"""The route of `linalg.leading` for a large wide table Z whose variances span a moderate range.

Z Zᵀ is computed exactly from a truncated Z, whose short integers multiply fast. Its eigenvectors u
give the components Zᵀu, in floats. That product magnifies the rounding error of u along component j
by √(λⱼ/λ), and that of Z along every component. Where either matters, it is projected off.
"""

from collections.abc import Iterator

from ...core.compat import bit_length, dot
from ...core.types import Matrix, Vector
from ...exact.integers import IntegerMatrix
from ...exact.products import compute_gram_matrix
from ...exact.rounding import round_ratio, shift_ratio
from ...linalg.conventions import normalize_vector
from ...linalg.eigenpairs import Eigenpairs
from ...linalg.leading import solve_for_leading
from ...linalg.vectors import multiply_matrices, orthogonalize_vector, transpose_matrix
from ...stats.scatter import Scatter

# An entry of the root-mean-square size keeps ENTRY_BITS. So truncation changes λ by a relative
# 2·2^-ENTRY_BITS·√(trace/λ) at most, which is below 5e-14 if λ is at least MIN_TRACE_RATIO·trace.
ENTRY_BITS = 57
MIN_TRACE_RATIO = 1e-7
MAX_VALUE_RATIO = 64  # Of λⱼ to λ. It magnifies the rounding error of u 8 times.
MAX_ENTRY_RATIO = 200  # Of the mean square entry to λ. It magnifies that of Z 14 times.
MAX_COLUMN_BITS = 200  # Longer integers are shortened before they are converted to floats.


def solve_rounded_table(scatter: Scatter, count: int) -> Eigenpairs | None:
    """Return what `solve_wide_table` does, or None if a value is too small for this route."""
    columns = scatter.columns or []
    factors, denominator = scatter.compute_column_factors(ENTRY_BITS + 3)
    trace = dot(scatter.diagonal, [f * f for f in factors])
    entry_count = len(columns) * len(columns[0])
    shift = max((bit_length(trace // entry_count) - 1) // 2 - ENTRY_BITS, 0)
    rows = ([x * f >> shift for x, f in zip(row, factors)] for row in zip(*columns))
    gram = IntegerMatrix(compute_gram_matrix(list(rows)), denominator)
    reduced = solve_for_leading(gram, count, lambda _: scatter.max_rank, MIN_TRACE_RATIO)
    if reduced is None:
        return None
    values = [shift_ratio(value, 2 * shift) for value in reduced.values]
    ratios = [round_ratio(n * denominator, d * trace) for n, d in values]  # λ / trace
    products = multiply_matrices(_round_columns(scatter, factors, shift), zip(*reduced.vectors))
    components: Matrix = []
    for x, ratio in zip(transpose_matrix(products), ratios):
        basis = components
        if MAX_ENTRY_RATIO * ratio * entry_count > 1:
            basis = [v for v, other in zip(components, ratios) if other > MAX_VALUE_RATIO * ratio]
        components.append(normalize_vector(orthogonalize_vector(x, basis)))
    return Eigenpairs(values, components)


def _round_columns(scatter: Scatter, factors: list[int], shift: int) -> Iterator[Vector]:
    """Yield column·factor / 2^shift in floats, each accurate relative to its own length."""
    for column, square, factor in zip(scatter.columns or (), scatter.diagonal, factors):
        excess_bits = max(bit_length(square) // 2 - MAX_COLUMN_BITS, 0)
        scale = round_ratio(factor, 1, excess_bits - shift) if square else 0.0
        yield [scale * x for x in ([x >> excess_bits for x in column] if excess_bits else column)]
