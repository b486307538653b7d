"""Fitting a resample as the full data were fitted. Each class is sent to the worker processes."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from math import sumprod
from typing import NamedTuple, Protocol

from ...core.types import Matrix, NumberRows, Vector
from ...linalg.conventions import argsort_descending
from ...stats.accumulator import Accumulator
from ...stats.scatter import Scatter
from ..axes import build_standardization
from ..factors.correlation_input import Correlations
from ..factors.estimator import fit_factor_model
from ..factors.model import FactorModel
from ..fields.eof import divide_by_deviations, weight_columns
from ..model import PCAModel
from ..pca.estimator import PCA, PCAOptions, fit_pca_model
from ..pca.imputation import impute_missing


class Solution(NamedTuple):
    """k x p unrotated `loadings`, and their indices in descending `order` of their eigenvalues."""

    loadings: Matrix
    order: list[int]


class Refit(Protocol):
    """What the bootstrap needs of a method and its data."""

    def fit_resample(self, counts: list[int]) -> Solution:
        """Fit the table that has row i counts[i] times."""


@dataclass
class PCARefit:
    """The first `n_components` components of resampled rows, by the default solver."""

    rows: NumberRows
    n_components: int
    center: bool
    scale: bool
    ddof: int

    def fit_resample(self, counts: list[int]) -> Solution:
        scatter = _compute_scatter(self.rows, counts, self.center, self.scale, self.ddof)
        return _solve_scatter(scatter, self.n_components)


@dataclass
class IncompletePCARefit:
    """The components of resampled rows with gaps. The importable `fit_rows` fits `pca` to them."""

    rows: NumberRows
    pca: PCA
    fit_rows: Callable[[PCA, NumberRows], object]

    def fit_resample(self, counts: list[int]) -> Solution:
        pca = PCA(**self.pca.get_params())
        self.fit_rows(pca, repeat_rows(self.rows, counts))
        return get_pca_solution(pca.model_)


@dataclass
class EOFRefit:
    """The patterns of resampled frames, as rows of their unmasked cells.

    `weights` include no scaling. With `imputes`, each resample estimates the gaps anew.
    """

    rows: NumberRows
    n_components: int
    center: bool
    scale: bool
    weights: Vector
    imputes: bool

    def fit_resample(self, counts: list[int]) -> Solution:
        rows, weights = self.rows, self.weights
        if self.imputes:
            rows = impute_missing(repeat_rows(rows, counts), self.n_components, self.scale)
            counts = [1] * len(rows)
        scatter = _compute_scatter(rows, counts, self.center, False, 1)
        if self.scale:
            weights = divide_by_deviations(weights, build_standardization(scatter))
        return _solve_scatter(weight_columns(scatter, weights), self.n_components)


@dataclass
class FactorRefit:
    """The factors of resampled rows, started from the `uniquenesses` of the full fit.

    `correlate` is an importable function that replaces Pearson's correlations of complete rows.
    """

    rows: NumberRows
    n_factors: int
    method: str
    uniquenesses: Vector
    correlate: Callable[[NumberRows], Correlations] | None = None

    def fit_resample(self, counts: list[int]) -> Solution:
        if self.correlate:
            correlations = self.correlate(repeat_rows(self.rows, counts))
        else:
            correlations = Correlations(_compute_scatter(self.rows, counts, True, True, 1))
        model = fit_factor_model(correlations, self.n_factors, self.method, self.uniquenesses)
        return get_factor_solution(model, self.method)


def get_pca_solution(model: PCAModel) -> Solution:
    """Return the loadings of an unrotated model."""
    return Solution(model.loadings_, list(range(model.n_components_)))


def get_factor_solution(model: FactorModel, method: str) -> Solution:
    """Return the loadings of an unrotated model. Only principal axes are sorted by eigenvalue."""
    loadings = model.loadings_
    if method == "principal_axis":
        return Solution(loadings, list(range(len(loadings))))
    precisions = [1 / psi for psi in model.uniquenesses_]
    eigenvalues = [1 + sumprod(precisions, [x * x for x in factor]) for factor in loadings]
    return Solution(loadings, argsort_descending(eigenvalues))


def repeat_rows(rows: NumberRows, counts: list[int]) -> NumberRows:
    """Return the table that has row i counts[i] times."""
    return [row for row, count in zip(rows, counts) for _ in range(count)]


def _compute_scatter(
    rows: NumberRows, counts: list[int], center: bool, scale: bool, ddof: int
) -> Scatter:
    """Return the scatter of the resample. Its counts are frequency weights."""
    accumulator = Accumulator()
    accumulator.add_rows(compress(rows, counts), list(filter(None, counts)))
    return accumulator.compute_scatter(center, scale, ddof, None)


def _solve_scatter(scatter: Scatter, count: int) -> Solution:
    """Return `count` loadings. Those past the number of different rows are zero."""
    loadings = fit_pca_model(scatter, PCAOptions(min(count, scatter.component_count))).loadings_
    loadings += [[0.0] * scatter.width] * (count - len(loadings))
    return Solution(loadings, list(range(count)))
