"""The bootstrap of each estimator: fit the full data, and say how a resample is to be fitted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...core.arrays import ArrayStream
from ...core.containers import Container
from ...core.errors import DataError, ParameterError
from ...core.types import ArrayLike, Number, NumberRows, VectorLike
from ...linalg.vectors import transpose_matrix
from ...stats.weighted_table import convert_weighted_table
from ..factors.correlation_input import Correlations
from ..factors.estimator import FactorAnalysis
from ..factors.model import FactorModel
from ..fields.eof import EOF
from ..fields.eof_model import check_frame_size
from ..pca.estimator import PCA
from .draws import choose_block_length
from .intervals import BootstrapOptions, compute_intervals
from .refits import (
    EOFRefit,
    FactorRefit,
    IncompletePCARefit,
    PCARefit,
    Refit,
    get_factor_solution,
    get_pca_solution,
)
from .result import Bootstrap, ConfidenceIntervals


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
    labeled_rows = Container(table.rows, table.shape, (None, table.labels))
    fitted = type(estimator)(**estimator.get_params())
    fitted.fit(labeled_rows, sample_weight=None if sample_weight is None else weights)
    if isinstance(fitted, FactorAnalysis):
        return resample_factors(fitted.model_, fitted.method, table.rows, options, weights)
    return resample_components(fitted, table.rows, options, weights)


def resample_components(
    pca: PCA,
    rows: NumberRows,
    options: BootstrapOptions,
    weights: Sequence[Number] | None = None,
    fit_rows: Callable[[PCA, NumberRows], object] | None = None,
) -> Bootstrap:
    """Return the bootstrap of a `pca` that is fitted to these rows. See `IncompletePCARefit`."""
    model, count = pca.model_, pca.model_.n_components_
    refit: Refit = PCARefit(rows, count, pca.center, pca.scale, pca.ddof)
    if fit_rows:
        refit = IncompletePCARefit(rows, PCA(count, pca.center, pca.scale, pca.ddof), fit_rows)
    frequencies = _convert_frequencies(weights, len(rows))
    return compute_intervals(model, get_pca_solution(model), refit, frequencies, options)


def resample_factors(
    model: FactorModel,
    method: str,
    rows: NumberRows,
    options: BootstrapOptions,
    weights: Sequence[Number] | None = None,
    correlate: Callable[[NumberRows], Correlations] | None = None,
) -> Bootstrap:
    """Return the bootstrap of the unrotated `model` of these rows. See `FactorRefit`."""
    refit = FactorRefit(rows, model.n_factors_, method, model.uniquenesses_, correlate)
    unrotated = get_factor_solution(model, method)
    frequencies = _convert_frequencies(weights, len(rows))
    return compute_intervals(model, unrotated, refit, frequencies, options)


def resample_frames(eof: EOF, frames: ArrayLike, options: BootstrapOptions) -> Bootstrap:
    """Return the bootstrap of an `eof` that is fitted to these frames."""
    model = eof.model_
    field, count = model.field, model.n_components_
    stream = ArrayStream(frames, "frame", check_frame_size, field.mask.layout)
    rows = [list(field.mask.select_values(cells)) for cells in stream]
    weights = field.weights
    if eof.scale:
        weights = [w * (s or 1) for w, s in zip(weights, field.centering.deviations)]
    refit = EOFRefit(rows, count, eof.center, eof.scale, weights, eof.impute_missing)
    if options.block_length is None:
        leading_series = transpose_matrix(model.amplitudes_)[: max(model.n_significant_, 1)]
        options = replace(options, block_length=choose_block_length(leading_series))

    unrotated = get_pca_solution(model.pca_model)
    result = compute_intervals(model.pca_model, unrotated, refit, [1] * len(rows), options)
    parts = result.loadings.estimate, result.loadings.low, result.loadings.high
    loadings = ConfidenceIntervals(*(list(map(field.mask.build_grid, part)) for part in parts))
    names = model.get_feature_names_out()
    return replace(result, loadings=loadings, component_names=names, variable_names=None)


def _convert_frequencies(weights: Sequence[Number] | None, row_count: int) -> list[int]:
    for weight in weights or ():
        if weight % 1:
            reason = f"the bootstrap draws whole rows, so weights must be integers; got {weight}"
            raise DataError("", reason)
    return list(map(int, weights or [1] * row_count))
