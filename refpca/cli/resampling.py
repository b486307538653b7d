"""`--bootstrap`, and the options of `refpca fit` that hold out or simulate rows."""

from collections.abc import Iterator

from ..core.conversion import convert_table
from ..core.limits import check_size_limit, check_table_shape
from ..core.types import Vector
from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..io.tables import TableReader
from ..reporting.formatting import format_count
from .fit_methods import IncompleteRows, RowSpool, read_weighted_values
from .inputs import add_column_names
from .options import Arguments
from .results import Report, get_attributes
lazy from .. import plots
lazy from ..decomposition.factors.correlation_input import MAX_VARIABLES
lazy from ..decomposition.factors.parallel_analysis import (
    count_leading_exceedances,
    simulate_component_thresholds,
)
lazy from ..decomposition.pca.cross_validation import CrossValidation, cross_validate_pca
lazy from ..decomposition.resampling.bootstrap import resample_components
lazy from ..decomposition.resampling.intervals import BootstrapOptions
lazy from ..decomposition.resampling.result import Bootstrap
lazy from ..io.models import load
lazy from ..monitoring.alarm_settings import build_row_scorer
lazy from ..monitoring.blocks import calibrate_on_blocks, sum_blocks
lazy from ..monitoring.monitor_format import serialize_calibration

BOOTSTRAP_ATTRIBUTES = (
    "confidence", "n_resamples", "n_failed", "block_length", "swap_rates", "unstable_components",
)  # fmt: skip


def build_bootstrap_options(args: Arguments) -> BootstrapOptions:
    """Return the options of --bootstrap."""
    return BootstrapOptions(
        args.bootstrap,
        args.rotation,
        args.normalize,
        args.confidence,
        args.block_length,
        args.seed,
        args.jobs,
    )


def add_bootstrap(report: Report, bootstrap: Bootstrap) -> None:
    """Add the table of intervals, and the JSON field `bootstrap`."""
    report.add_summary(bootstrap.summary())
    fields = get_attributes(bootstrap, BOOTSTRAP_ATTRIBUTES)
    fields["explained_variance"] = vars(bootstrap.explained_variance)
    fields["loadings"] = vars(bootstrap.loadings)
    report.fields["bootstrap"] = fields


def resample_pca(
    pca: PCA, incomplete_rows: IncompleteRows | None, spool: RowSpool, args: Arguments
) -> Bootstrap:
    """Return the bootstrap of `refpca fit`."""
    options = build_bootstrap_options(args)
    if incomplete_rows:
        values, fit_rows = incomplete_rows
        return resample_components(pca, values, options, fit_rows=fit_rows)
    rows = [row for row in spool.replay_rows() if row.weight]
    values, weights = [row.values for row in rows], [row.weight for row in rows]
    return resample_components(pca, values, options, weights)


def fit_cross_validated(
    pca: PCA, table: TableReader, spool: RowSpool, args: Arguments
) -> CrossValidation:
    """Choose the number of components. Unless it is 0, fit `pca` with that number."""
    stream, weights = read_weighted_values(table, spool)
    table_rows = convert_table(stream, check_shape=check_table_shape).rows
    validation = cross_validate_pca(
        table_rows,
        None,
        args.scale,
        args.seed,
        center=args.center,
        sample_weight=weights,
        n_jobs=args.jobs,
    )
    if validation.n_components:
        pca.set_params(n_components=validation.n_components)
        pca.fit(add_column_names(table_rows, table.names), sample_weight=weights)
    return validation


def add_cross_validation(report: Report, validation: CrossValidation, args: Arguments) -> None:
    """Add the errors of `fit -k auto`. If it chose 0 components, they are the whole result."""
    if not validation.n_components:
        note = "No component improves the prediction of held-out cells: give -k to fit some"
        note += "." if args.scale else ", or --scale if the columns differ in their units."
        if args.scores or args.save or args.save_moments:
            raise ValueError(f"-k auto chose 0 components, so there is no model to write. {note}")
        report.notes.append(note)
        report.fields["n_components"] = 0
    report.add_summary(validation.summary())
    report.fields["cross_validation"] = vars(validation)
    if args.has_figures:
        report.figures["cross_validation"] = plots.draw_cross_validation(validation)


def add_parallel_analysis(report: Report, model: PCAModel, args: Arguments) -> None:
    """Add a note and a JSON field on how many components of a scaled PCA stand out from chance."""
    row_count = int(model.n_samples_ or 0)
    order = len(list(filter(None, model.standardization.deviations)))  # Constants add no noise.
    if row_count < 3 or order < 2:
        raise ValueError("--parallel-analysis needs at least 3 rows, and 2 columns that vary")
    quantity = "the smaller side of the table for --parallel-analysis"
    check_size_limit(min(row_count, order), quantity, MAX_VARIABLES)
    eigenvalues = [order * ratio for ratio in model.spectrum_[: min(row_count - 1, order)]]
    thresholds = simulate_component_thresholds(order, row_count, args.seed, args.jobs)
    count = count_leading_exceedances(eigenvalues, thresholds)
    report.notes.append(f"Parallel analysis suggests {format_count(count, 'component')}.")
    report.fields["parallel_analysis"] = {
        "component_eigenvalues": eigenvalues,
        "component_thresholds": thresholds[: len(eigenvalues)],
        "n_components": count,
    }


def calibrate_model(model: PCAModel, spool: RowSpool, args: Arguments) -> None:
    """Give the model the limits from held-out blocks of the spooled rows."""

    def read_rows() -> Iterator[tuple[Vector, float]]:
        return ((row.values, row.weight) for row in spool.replay_rows() if row.weight)

    row_count = sum(1 for _ in read_rows())
    blocks = sum_blocks(read_rows(), row_count)
    if args.resume:
        blocks.append(load(args.resume).accumulator)
    calibration = calibrate_on_blocks(
        read_rows(),
        row_count,
        blocks,
        lambda rows: rows.compute_scatter(args.center, args.scale, args.ddof, None),
        build_row_scorer(model),
    )
    model.saved_limits = calibration.compute_limits(args.false_alarm_rate)
    model.calibration = serialize_calibration(calibration)
