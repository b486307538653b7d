"""The bootstrap of each estimator: `resample_*` prepares it, and `refit_*` fits one resample.

A resample is a count for each row. The `refit_*` functions run in the worker processes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

from ...core.arrays import ArrayStream
from ...core.errors import ParameterError
from ...core.types import ArrayLike, Number, NumberRows, Parameter, Vector, VectorLike
from ...linalg.vectors import transpose_matrix
from ...stats.accumulator import Accumulator
from ...stats.scatter import Scatter
from ...stats.weighted_table import convert_weighted_table
from ..axes import build_standardization
from ..factors.correlation_input import Correlations
from ..factors.estimator import FactorAnalysis, fit_factor_model
from ..factors.model import FactorModel
from ..fields.eof import EOF, divide_by_deviations, weight_columns
from ..fields.eof_model import check_frame_size
from ..model import PCAModel
from ..pca.estimator import PCA, PCAOptions, fit_pca_model
from ..pca.imputation import impute_missing
from .draws import choose_block_length, repeat_rows
from .intervals import BootstrapOptions, compute_intervals
from .result import Bootstrap, ConfidenceIntervals

# Importable functions for rows with gaps or categories: one fits a PCA, and one correlates them.
type RowFitter = Callable[[PCA, NumberRows], object]
type Correlator = Callable[[NumberRows], Correlations]


def run_bootstrap(
    estimator: PCA | EOF | FactorAnalysis,
    rows: ArrayLike,
    n_resamples: int = 500,
    rotation: str | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = 1,
    *,
    normalize: bool = True,
    sample_weight: VectorLike | None = None,
    block_length: int | None = None,
) -> Bootstrap:
    """Return confidence intervals for the loadings and variances of `estimator.fit(rows)`.

    Args:
        estimator: only its parameters are read. Every resample keeps as many components as the
            full fit.
        rows: n x p rows, or n frames for an `EOF`.
        n_resamples: at least 2. A 95% interval needs some hundreds.
        rotation, normalize: the `method` and `normalize` of `rotated`, or None for no rotation.
        confidence: the nominal coverage of each interval.
        seed: selects the resamples.
        n_jobs: the number of processes, or None for every core if that pays. It changes no bit.
        sample_weight: n integer frequency weights. A row of weight 3 counts as three rows.
        block_length: the number of consecutive rows to draw together. By default it is 1 for a
            table, and follows from the amplitudes' autocorrelation for frames.

    Raises:
        ValueError: if a parameter or a value is invalid, or over 5% of the resamples have no fit.

    >>> rows = [[t % 7, t % 7 + t % 3, t % 2] for t in range(100)]
    >>> variances = run_bootstrap(PCA(1), rows, 100).explained_variance
    >>> variances.low[0] < variances.estimate[0] < variances.high[0]
    True
    """
    options = BootstrapOptions(
        n_resamples, rotation, normalize, confidence, block_length, seed, n_jobs
    )
    if isinstance(estimator, EOF):
        if sample_weight is not None:
            raise ParameterError("sample_weight", "None for an EOF", sample_weight)
        frames = list(rows) if isinstance(rows, Iterator) else rows  # They are read twice.
        return resample_frames(EOF(**estimator.get_params()).fit(frames), frames, options)
    if not isinstance(estimator, PCA | FactorAnalysis):
        raise ParameterError("estimator", "a refpca.PCA, EOF or FactorAnalysis", type(estimator))

    table, weights = convert_weighted_table(rows, sample_weight)
    fitted = type(estimator)(**estimator.get_params())
    fitted.fit(table, sample_weight=None if sample_weight is None else weights)
    if isinstance(fitted, FactorAnalysis):
        return resample_factors(fitted.model_, table.rows, options, weights)
    return resample_components(fitted, table.rows, options, weights)


def resample_components(
    pca: PCA,
    rows: NumberRows,
    options: BootstrapOptions,
    weights: Sequence[Number] | None = None,
    fit_rows: RowFitter | None = None,
) -> Bootstrap:
    """Return the bootstrap of a `pca` that is fitted to these rows, by `fit_rows` if given."""
    unfitted = PCA(pca.model_.n_components_, pca.center, pca.scale, pca.ddof)
    refit = partial(refit_components, unfitted, fit_rows, rows)
    return compute_intervals(pca.model_, refit, weights or [1] * len(rows), options)


def refit_components(
    pca: PCA, fit_rows: RowFitter | None, rows: NumberRows, counts: list[int]
) -> PCAModel:
    """Return the model of one resample, with the parameters of `pca`."""
    if fit_rows:
        pca = PCA(**pca.get_params())  # `fit_rows` may change them.
        fit_rows(pca, repeat_rows(rows, counts))
        return pca.model_
    scatter = _compute_scatter(rows, counts, pca.center, pca.scale, pca.ddof)
    return _solve_scatter(scatter, pca.n_components)


def resample_factors(
    model: FactorModel,
    rows: NumberRows,
    options: BootstrapOptions,
    weights: Sequence[Number] | None = None,
    correlate: Correlator | None = None,
) -> Bootstrap:
    """Return the bootstrap of the unrotated `model` of these rows, or of `correlate(rows)`."""
    refit = partial(refit_factors, model, correlate, rows)
    return compute_intervals(model, refit, weights or [1] * len(rows), options)


def refit_factors(
    model: FactorModel, correlate: Correlator | None, rows: NumberRows, counts: list[int]
) -> FactorModel:
    """Return the model of one resample, started from the uniquenesses of the full `model`."""
    if correlate:
        correlations = correlate(repeat_rows(rows, counts))
    else:
        correlations = Correlations(_compute_scatter(rows, counts, True, True, 1))
    return fit_factor_model(correlations, model.n_factors_, model.method, model.uniquenesses_)


def resample_frames(eof: EOF, frames: ArrayLike, options: BootstrapOptions) -> Bootstrap:
    """Return the bootstrap of an `eof` that is fitted to these frames."""
    model, field = eof.model_, eof.model_.field
    stream = ArrayStream(frames, "frame", check_frame_size, field.mask.layout)
    rows = [list(field.mask.select_values(cells)) for cells in stream]
    weights = field.weights
    if eof.scale:  # Each resample has standard deviations of its own.
        weights = [w * (s or 1) for w, s in zip(weights, field.centering.deviations)]
    if options.block_length is None:
        leading_series = transpose_matrix(model.amplitudes_)[: max(model.n_significant_, 1)]
        options = replace(options, block_length=choose_block_length(leading_series))

    unfitted = EOF(**eof.get_params()).set_params(n_components=model.n_components_, weights=weights)
    refit = partial(refit_frames, unfitted, rows)
    result = compute_intervals(model.pca_model, refit, [1] * len(rows), options)
    parts = result.loadings.estimate, result.loadings.low, result.loadings.high
    loadings = ConfidenceIntervals(*(list(map(field.mask.build_grid, part)) for part in parts))
    names = model.get_feature_names_out()
    return replace(result, loadings=loadings, component_names=names, variable_names=None)


def refit_frames(eof: EOF, rows: NumberRows, counts: list[int]) -> PCAModel:
    """Return the PCA of one resample. The rows and `eof.weights` have only the unmasked cells."""
    if eof.impute_missing:
        rows = impute_missing(repeat_rows(rows, counts), int(eof.n_components or 0), eof.scale)
        counts = [1] * len(rows)
    scatter = _compute_scatter(rows, counts, eof.center, False, 1)
    weights: Vector = eof.weights
    if eof.scale:
        weights = divide_by_deviations(weights, build_standardization(scatter))
    return _solve_scatter(weight_columns(scatter, weights), eof.n_components)


def _compute_scatter(
    rows: NumberRows, counts: list[int], center: bool, scale: bool, ddof: int
) -> Scatter:
    """Return the scatter of a resample. Its counts are frequency weights."""
    accumulator = Accumulator()
    accumulator.add_rows(compress(rows, counts), list(filter(None, counts)))
    return accumulator.compute_scatter(center, scale, ddof, None)


def _solve_scatter(scatter: Scatter, count: Parameter) -> PCAModel:
    """Return `count` components, or fewer if the resample has too few different rows."""
    return fit_pca_model(scatter, PCAOptions(min(count, scatter.component_count)))
