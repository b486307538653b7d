"""`refpca fit`: the PCA of a table."""

from contextlib import closing
from io import StringIO
from os.path import realpath
lazy from fractions import Fraction

from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..decomposition.pca.solvers import SOLVERS
from ..io.output import OutputFiles
from .fit_methods import RowSpool, fit_table
from .inputs import open_table
from .option_values import parse_component_count, parse_component_pair, parse_probability
from .options import Arguments, CommandParser
from .results import CommandResult, JSONObject, Report, get_attributes
lazy from ..io.models import write_model
lazy from ..proof.roundings import format_interval
lazy from . import resampling
lazy from .fit_figures import draw_figures
lazy from .scores import describe_limits, format_limits, write_scores

MOMENT_OPTIONS = {"center", "weights", "resume", "save_moments"}  # For sums of complete rows.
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


def configure_fit(parser: CommandParser) -> None:
    add = parser.add_option
    add("file", "a table, or - for standard input")
    add(
        "-k K",
        "components to keep: a count, a ratio as in 90%%, or auto to cross-validate",
        type=lambda text: text if text == "auto" else parse_component_count(text),
    )
    add("--parallel-analysis", "count the components above chance")
    add("--min-variance V", "keep the components of variance ≥ V", type=float)
    parser.add_model_options()
    add("--solver", "exact proves each value's rounding", choices=SOLVERS, default="auto")
    add("--whiten", "give the scores unit variance")
    parser.add_rotation_options()
    parser.add_covariance_option()
    add("--weights COLUMN", "frequency weights: a row of weight 3 counts as 3 rows")
    add("--pairwise", "for each pair of columns, use all rows with both")
    add("--impute-missing", "estimate missing cells from -k components")
    add("--scores FILE", "write the scores as CSV")
    add("--save FILE", "save the model, for transform and export")
    add(
        "--false-alarm-rate RATE",
        "calibrate alarm limits for this rate on held-out rows, and save them with the model",
        type=parse_probability,
    )
    add("--save-moments FILE", "save a checkpoint of the exact sums")
    add("--resume FILE", "add the table's rows to those of this checkpoint")
    parser.add_result_options()
    add(
        "--components I,J",
        "the components on the figures' axes (default: 1,2)",
        type=parse_component_pair,
    )
    parser.add_resampling_options()
    parser.add_table_options()


def run_fit(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Fit the table in one pass, and write the outputs."""
    check_unused_options(args)
    check_combinations(args)
    count = None if args.k == "auto" else args.k
    pca = PCA(
        count, args.center, args.scale, args.ddof, args.whiten, args.solver, args.min_variance
    )
    options_that_reread = args.scores, args.weights, args.bootstrap, args.false_alarm_rate
    # A checkpoint may replace the one before it.
    updates_checkpoint = args.resume and realpath(args.resume) == realpath(args.save_moments or "")
    outputs.protect_inputs(args.file, None if updates_checkpoint else args.resume)
    report = Report()
    with (
        open_table(args.file, args, weight_column=args.weights) as table,
        closing(RowSpool(args.has_figures or any(options_that_reread))) as spool,
    ):
        scores_file = args.scores and outputs.open_file(args.scores)
        model_file = args.save and outputs.open_file(args.save)
        moments_file = args.save_moments and outputs.open_file(args.save_moments)
        if updates_checkpoint:
            outputs.lock_file(args.resume)

        validation = incomplete_rows = bootstrap = None
        if args.k == "auto":
            validation = resampling.fit_cross_validated(pca, table, spool, args)
        else:
            incomplete_rows = fit_table(pca, table, spool, args, report)
        report.add_source("PCA", table)
        if validation and not validation.n_components:
            resampling.add_cross_validation(report, validation, args)
            return report.write_outputs(args, outputs)

        model = pca.model_
        if args.parallel_analysis:
            resampling.add_parallel_analysis(report, model, args)
        if args.false_alarm_rate:
            resampling.calibrate_model(model, spool, args)
        report.add_summary(model.summary())
        if args.rotation:
            model = model.rotated(args.normalize, method=args.rotation)
            report.add_summary(model.summary())
        if validation:
            resampling.add_cross_validation(report, validation, args)
        if args.bootstrap:
            bootstrap = resampling.resample_pca(pca, incomplete_rows, spool, args)
            resampling.add_bootstrap(report, bootstrap)
        report.notes += build_method_notes(model, args)

        if scores_file:
            rows = spool.replay_rows(include_dropped=True)
            write_scores(scores_file, model, table.label_names, rows)
        if model_file:
            buffer = StringIO()
            write_model(model, buffer, args.false_alarm_rate)
            model_file.write(buffer.getvalue())
        if moments_file:
            moments_file.write(pca.get_moments().to_json() + "\n")
        if args.has_figures:
            report.figures = draw_figures(model, bootstrap, table, spool, args) | report.figures
        if args.json:
            report.fields = describe_results(pca, model, args) | report.fields
        return report.write_outputs(args, outputs)


def check_unused_options(args: Arguments) -> None:
    """Raise ValueError if an option would have no effect."""
    reject = args.reject_options
    if not (args.bootstrap or args.k == "auto" or args.parallel_analysis):
        reject(["seed"], "without --bootstrap or -k auto or --parallel-analysis")
    if args.covariance:
        reject(["ddof", "scores", "pairwise", "impute_missing"], "with --covariance")
        reject(MOMENT_OPTIONS, "with --covariance")
    if args.pairwise:
        reject(MOMENT_OPTIONS | {"impute_missing"}, "with --pairwise")
    if args.impute_missing:
        reject(MOMENT_OPTIONS, "with --impute-missing")
    if not args.has_figures:
        reject(["components"], "without --report or --figures")
        if not args.rotation:
            reject(["normalize"], "without --rotation")
        if not (args.scores or args.save or args.json):
            reject(["whiten"], "without --scores, --save, --json, --report or --figures")


def check_combinations(args: Arguments) -> None:
    """Raise ValueError if an option needs what another one rules out."""
    for option in "covariance", "pairwise", "impute_missing":
        if args.false_alarm_rate and getattr(args, option):
            raise ValueError(
                "--false-alarm-rate calibrates the limits on complete rows, as refpca.Monitor "
                f"does: fit a table of rows without --{option.replace('_', '-')}"
            )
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


def build_method_notes(model: PCAModel, args: Arguments) -> list[str]:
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


def describe_results(pca: PCA, model: PCAModel, args: Arguments) -> JSONObject:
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
