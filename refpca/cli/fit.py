"""`refpca fit`: the PCA of a table."""

__lazy_modules__ = [
    "fractions",
    "refpca.cli.calibration",
    "refpca.cli.resampling",
    "refpca.cli.scores",
    "refpca.decomposition.resampling.result",
    "refpca.io.models",
    "refpca.plots",
    "refpca.plots.pca_figures",
    "refpca.proof.roundings",
]

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from fractions import Fraction
from io import StringIO
from os.path import basename, realpath

from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..decomposition.pca.solvers import SOLVERS
from ..decomposition.resampling.result import Bootstrap
from ..io.models import write_model
from ..io.output import OutputFiles
from ..io.tables import TableReader
from ..plots import Figure, draw_cross_validation
from ..plots.pca_figures import draw_pca_figures
from ..proof.roundings import format_interval
from .calibration import calibrate_model, check_calibration_options, draw_training_figures
from .fit_methods import FitDetails, fit_table
from .inputs import build_table_options, open_table
from .options import (
    add_covariance_option,
    add_model_options,
    add_resampling_options,
    add_result_options,
    add_rotation_options,
    add_table_options,
    parse_component_count,
    parse_probability,
)
from .resampling import (
    add_parallel_analysis,
    describe_bootstrap,
    fit_cross_validated,
    report_no_component,
    resample_pca,
)
from .results import (
    CommandResult,
    JSONObject,
    describe_table,
    format_json,
    get_attributes,
    prepend_notes,
    select_group_labels,
    select_sample_names,
    write_figures,
)
from .scores import describe_limits, format_limits, is_complete, write_scores
from .spool import RowSpool

AXIS_ATTRIBUTES = (
    "explained_variance_",
    "explained_variance_ratio_",
    "deviations_",
    "components_",
    "loadings_",
)
MODEL_ATTRIBUTES = (
    "singular_values_",
    "spectrum_",
    "communalities_",
    "mean_",
    "scale_",
    "constant_columns_",
    "n_components_",
    "n_samples_",
)


def configure_parser(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add = parser.add_argument
    add("file", help="a table, or - for standard input")
    add(
        "-k",
        type=lambda text: text if text == "auto" else parse_component_count(text),
        help="components to keep: a count, a ratio as in 90%%, or auto to cross-validate",
    )
    add("--parallel-analysis", action="store_true", help="count the components above chance")
    add("--min-variance", type=float, metavar="V", help="keep the components of variance ≥ V")
    add_model_options(parser)
    add("--solver", choices=SOLVERS, default="auto", help="exact proves each value's rounding")
    add("--whiten", action="store_true", help="give the scores unit variance")
    add_rotation_options(parser)
    add_covariance_option(parser)
    add("--weights", metavar="COLUMN", help="frequency weights: a row of weight 3 counts as 3 rows")
    add("--pairwise", action="store_true", help="for each pair of columns, use all rows with both")
    add("--impute-missing", action="store_true", help="estimate missing cells from -k components")
    add("--scores", metavar="FILE", help="write the scores as CSV")
    add("--save", metavar="FILE", help="save the model, for transform and export")
    add(
        "--false-alarm-rate",
        type=parse_probability,
        metavar="RATE",
        help="calibrate alarm limits for this rate on held-out rows, and save them with the model",
    )
    add("--save-moments", metavar="FILE", help="save a checkpoint of the exact sums")
    add("--resume", metavar="FILE", help="add the table's rows to those of this checkpoint")
    add_result_options(parser)
    add(
        "--components",
        type=parse_component_pair,
        metavar="I,J",
        help="the components on the figures' axes (default: 1,2)",
    )
    add_resampling_options(parser)
    add_table_options(parser)


def parse_component_pair(text: str) -> tuple[int, int]:
    """Return the indices, from 0, of two component numbers such as 2,3."""
    indices = [int(item) - 1 if item.strip().isdecimal() else -1 for item in text.split(",")]
    if len(indices) != 2 or min(indices) < 0 or indices[0] == indices[1]:
        raise ArgumentTypeError(f"{text!r} is not two different component numbers, such as 2,3")
    return indices[0], indices[1]


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Fit the table in one pass, and write the outputs."""
    check_combinations(args)
    count = None if args.k == "auto" else args.k
    pca = PCA(
        count, args.center, args.scale, args.ddof, args.whiten, args.solver, args.min_variance
    )
    table_options = build_table_options(args)
    table_options.weight_column = args.weights
    has_figures = bool(args.report or args.figures)
    options_that_reread = args.scores, args.weights, args.bootstrap, args.false_alarm_rate
    # A checkpoint may replace the one before it.
    updates_checkpoint = args.resume and realpath(args.resume) == realpath(args.save_moments or "")
    outputs.protect_inputs(args.file, None if updates_checkpoint else args.resume)
    with (
        open_table(args.file, args, options=table_options) as table,
        RowSpool(has_figures or any(options_that_reread)) as spool,
    ):
        scores_file = args.scores and outputs.open_file(args.scores)
        model_file = args.save and outputs.open_file(args.save)
        moments_file = args.save_moments and outputs.open_file(args.save_moments)
        if updates_checkpoint:
            outputs.lock_file(args.resume)

        validation = bootstrap = None
        if args.k == "auto":
            validation = fit_cross_validated(pca, table, spool, args)
            if not validation.n_components:
                return report_no_component(validation, table, args, outputs)
            details = FitDetails([], {"cross_validation": vars(validation)})
        else:
            details = fit_table(pca, table, spool, args)
        model = pca.model_
        if args.parallel_analysis:
            add_parallel_analysis(details, model, args)
        if args.false_alarm_rate:
            calibrate_model(model, spool, args)
        summary = model.summary()
        if args.rotation:
            model = model.rotated(args.normalize, method=args.rotation)
            summary.blocks += model.summary().blocks
        if validation:
            summary.blocks += validation.summary().blocks
        if args.bootstrap:
            bootstrap = resample_pca(pca, details, spool, args)
            summary.blocks += bootstrap.summary().blocks
            details.fields |= describe_bootstrap(bootstrap)
        notes = table.build_notes() + details.notes + build_method_notes(model, args)
        document = prepend_notes(notes, summary)

        if scores_file:
            write_scores(
                scores_file, model, table.label_names, spool.replay_rows(include_dropped=True)
            )
        if model_file:
            model_file.write(format_model(model, args.false_alarm_rate))
        if moments_file:
            moments_file.write(pca.get_moments().to_json() + "\n")
        if has_figures:
            title = f"PCA of {basename(table.source)}"
            figures = draw_figures(model, bootstrap, table, spool, args)
            if validation:
                figures["cross_validation"] = draw_cross_validation(validation)
            write_figures(args, outputs, title, document, figures)
    if args.json:
        fields = describe_table(table) | details.fields | {"notes": notes}
        return CommandResult(format_json(describe_results(pca, model, args) | fields))
    return CommandResult(document.text())


def check_combinations(args: Namespace) -> None:
    """Raise ValueError if an option needs what another one rules out."""
    if args.false_alarm_rate:
        check_calibration_options(args)
    if args.impute_missing and type(args.k) is not int:
        raise ValueError("--impute-missing needs -k with a count: the rank of the reconstruction")
    if (args.bootstrap or args.k == "auto") and (args.covariance or args.resume):
        option = "--bootstrap" if args.bootstrap else "-k auto"
        source = "--covariance" if args.covariance else "--resume"
        raise ValueError(f"{option} needs all the rows, which {source} does not give")
    if args.parallel_analysis:
        if not (args.scale and args.center):
            raise ValueError(
                "--parallel-analysis tests correlations: give --scale, not --no-center"
            )
        if args.covariance or args.pairwise or args.impute_missing or args.weights or args.resume:
            raise ValueError("--parallel-analysis needs one table of complete, unweighted rows")
    if args.k == "auto" and args.pairwise:
        raise ValueError("-k auto needs complete rows: omit --pairwise to choose k from those")
    if args.k == "auto" and args.min_variance is not None:
        raise ValueError("-k auto and --min-variance each choose the components: give one of them")


def format_model(model: PCAModel, false_alarm_rate: float | None) -> str:
    """Return the text that `refpca.save` writes."""
    buffer = StringIO()
    write_model(model, buffer, false_alarm_rate)
    return buffer.getvalue()


def build_method_notes(model: PCAModel, args: Namespace) -> list[str]:
    """Return sentences on the conventions, the proof and the control limits."""
    notes = []
    if not args.covariance:
        centering = "Centered" if args.center else "Not centered"
        scaling = "scaled" if args.scale else "not scaled"
        notes.append(f"{centering}, {scaling}, divisor n - {args.ddof}, solver {args.solver}.")
    if args.solver == "exact":
        subject = "the pairwise matrix" if args.pairwise else "the cells"
        notes.append(f"Proved for {subject} as doubles: --json gives the correctly rounded values.")
    if args.false_alarm_rate:
        notes.append(format_limits(model.compute_control_limits(args.false_alarm_rate)))
    return notes


def describe_results(pca: PCA, model: PCAModel, args: Namespace) -> JSONObject:
    """Return the JSON fields of the unrotated `pca`, and of the final `model` if it is rotated."""
    fields = get_attributes(pca, AXIS_ATTRIBUTES + MODEL_ATTRIBUTES)
    if all_bounds := pca.model_.bounds_:
        fields["multiplicities"] = pca.model_.multiplicities_
        fields["bounds"] = [format_interval(*map(Fraction, bounds)) for bounds in all_bounds]
    if model.rotation:
        rotated = get_attributes(model, (*AXIS_ATTRIBUTES, "rotation_"))
        if model.rotation.correlation:
            rotated["factor_correlation"] = model.factor_correlation_
        fields["rotated"] = rotated | {"method": args.rotation, "normalize": args.normalize}
    if args.false_alarm_rate:
        limits = model.compute_control_limits(args.false_alarm_rate)
        fields["control_limits"] = describe_limits(limits)
    return fields | {"parameters": pca.get_params()}


def draw_figures(
    model: PCAModel,
    bootstrap: Bootstrap | None,
    table: TableReader,
    spool: RowSpool,
    args: Namespace,
) -> dict[str, Figure]:
    """Return the figures of the model, and of the complete samples that have any weight."""
    if args.components and max(args.components) >= model.n_components_:
        raise ValueError(f"--components takes numbers from 1 to {model.n_components_}")
    rows = [row for row in spool.replay_rows() if row.weight and is_complete(row)]
    labels = [row.labels for row in rows]
    numbered_names = [f"sample {row.number}" for row in rows]
    values = [row.values for row in rows]
    names = select_sample_names(labels) or numbered_names
    legend_title, groups = select_group_labels(table, labels)
    figures = draw_pca_figures(
        model,
        values,
        labels=groups,
        legend_title=legend_title,
        sample_weight=[float(row.weight) for row in rows],
        bootstrap=bootstrap,
        sample_names=names,
        components=args.components,
        normalize=args.normalize,
    )
    return figures | draw_training_figures(model, values, names, args.false_alarm_rate)
