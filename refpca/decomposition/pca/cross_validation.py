"""Choosing the number of components by predicting held-out cells. This module needs CPython.

The rows are split into folds, and each fold is predicted by the PCA of the others. Projecting a
held-out row z would not do: each cell takes part in its own prediction, so the error falls with
every component. Instead, cell j is predicted from the scores that best fit the row's other cells.
As for any leave-one-out regression, the error of that prediction is

    (z - P z)[j] / (1 - P[j][j]),

where P is the projector on the k components. So one fit serves every cell and every k.
"""

from dataclasses import dataclass
from functools import partial
from math import hypot, sqrt, sumprod
from operator import mul
from random import Random

from ...core.errors import DataError
from ...core.floats import EPS, check_overflow
from ...core.parameters import validate_flag, validate_integer
from ...core.types import Number, NumberRows, TableLike, Vector, VectorLike
from ...core.workers import run_tasks
from ...reporting.document import Document, Summarized
from ...reporting.formatting import format_count
from ...stats.weighted_table import convert_weighted_table
from .estimator import PCA

FOLD_COUNT = 7
MIN_ROW_COUNT = 3
INITIAL_MAX_COMPONENTS = 20
# Errors whose roots differ by less than this part of the first root differ only by rounding.
TIE_TOLERANCE = EPS**0.75


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Summarized):
    """The `errors` of 0, 1, ... components, and the count `n_components` that has the least.

    An error is the mean square over all cells, in scaled units if the columns are scaled.
    """

    errors: Vector
    n_components: int

    def summary(self) -> Document:
        """Return the choice and the errors as a document."""
        count = format_count(self.n_components, "component")
        text = f"Cross-validation chose {count}, by the mean squared error of held-out cells."
        rows = [[str(k), error] for k, error in enumerate(self.errors)]
        return Document().add_paragraph(text).add_table(["components", "error"], rows)


def cross_validate_pca(
    rows: TableLike,
    max_components: int | None = None,
    scale: bool = False,
    seed: int = 0,
    *,
    center: bool = True,
    sample_weight: VectorLike | None = None,
    n_jobs: int | None = 1,
) -> CrossValidation:
    """Return the prediction error of each number of components, and the best number.

    Args:
        rows: n x p independent samples.
        max_components: the largest count to try. It is lowered to p - 1, or to the largest rank
            that the training rows allow. With None it starts at 20, and doubles until the best
            count lies in the lower half.
        scale, center, sample_weight: as for `PCA`. A weighted row is held out as a whole.
        seed: selects the folds.
        n_jobs: the number of processes, or None for every core if that pays.

    Raises:
        ValueError: if a parameter or a value is invalid, or there are too few rows or columns.

    >>> rows = [[a, b, a + b, a - b] for a in range(4) for b in range(5)]
    >>> cross_validate_pca(rows, 3).n_components
    2
    """
    if max_components is not None:
        max_components = validate_integer("max_components", max_components)
    center, scale = validate_flag("center", center), validate_flag("scale", scale)
    generator = Random(validate_integer("seed", seed))
    table, weights = convert_weighted_table(rows, sample_weight)
    n, p = table.shape
    if n < MIN_ROW_COUNT or p < 2:
        reason = f"cross-validation needs {MIN_ROW_COUNT} rows and 2 columns; got {n} x {p}"
        raise DataError("", reason)
    order = generator.sample(range(n), n)
    folds = [order[i::FOLD_COUNT] for i in range(min(FOLD_COUNT, n))]
    limit = min(p - 1, n - len(folds[0]) - center)

    count = min(INITIAL_MAX_COMPONENTS if max_components is None else max_components, limit)
    while True:
        pca = PCA(max(count, 1), center, scale)
        task = partial(_compute_fold_errors, pca, table.rows, weights, folds)
        fold_norms = run_tasks(task, len(folds), n_jobs, "fold")
        norms = list(map(hypot, *fold_norms))[: count + 1]
        threshold = min(norms) + TIE_TOLERANCE * norms[0]
        best_count = next(k for k, norm in enumerate(norms) if norm <= threshold)
        if max_components is not None or 2 * best_count <= count or count == limit:
            break
        count = min(2 * count, limit)
    cell_count = p * sum(map(float, weights))
    return CrossValidation(check_overflow([x * (x / cell_count) for x in norms]), best_count)


def _compute_fold_errors(
    pca: PCA, rows: NumberRows, weights: list[Number], folds: list[list[int]], index: int
) -> Vector:
    """Return the norm of one fold's prediction errors, for each number of components from 0."""
    training_weights = weights[:]
    for i in folds[index]:
        training_weights[i] = 0
    root_weights = [sqrt(weights[i]) for i in folds[index]]
    model = pca.fit(rows, sample_weight=training_weights).model_
    held_out = list(model.standardization.standardize_rows([rows[i] for i in folds[index]]))
    if pca.scale:  # A column that is constant in the training rows has no unit to scale by.
        is_varying = list(map(bool, model.standardization.deviations))
        held_out = [list(map(mul, z, is_varying)) for z in held_out]
    held_out = [[x * root for x in z] for z, root in zip(held_out, root_weights)]

    residuals = held_out
    initial_norms = list(map(hypot, *held_out))  # Of each column.
    complements = [1.0] * model.n_features_in_  # 1 - P[j][j]
    norms = [hypot(*initial_norms)]
    for v in model.get_measurable_basis():
        scores = [sumprod(v, z) for z in held_out]
        residuals = [[r - y * x for r, x in zip(row, v)] for row, y in zip(residuals, scores)]
        complements = [c - x * x for c, x in zip(complements, v)]
        # At a complement of 0 the other cells say nothing of cell j, so the mean predicts it.
        terms = zip(map(hypot, *residuals), complements, initial_norms)
        norms.append(hypot(*[r / c if c > sqrt(EPS) else initial for r, c, initial in terms]))
    return norms + norms[-1:] * (model.n_components_ + 1 - len(norms))  # Past the rank.
