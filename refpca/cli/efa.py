"""`refpca efa`: exploratory factor analysis, with what a paper reports of it."""

import warnings
from collections.abc import Callable
from math import isnan

from ..core.errors import IndefiniteMatrixWarning
from ..core.types import Matrix
from ..decomposition.factors.correlation_input import (
    Correlations,
    SingularMatrixError,
    check_variable_count,
    convert_correlation_matrix,
    correlate_rows,
)
from ..decomposition.factors.estimator import compute_max_factor_count, fit_factor_model
from ..decomposition.factors.extraction import EXTRACTION_METHODS
from ..decomposition.factors.factorability import compute_kmo, run_bartlett_test
from ..decomposition.factors.model import FactorModel, format_test
from ..decomposition.factors.parallel_analysis import ParallelAnalysis, run_parallel_analysis
from ..io.output import OutputFiles
from ..io.tables import Samples, TableReader
from ..reporting.formatting import format_count
from ..stats.descriptive import correlation_matrix, mean, std
from .inputs import add_column_names, open_table
from .options import Arguments, CommandParser
from .results import CommandResult, Report, get_attributes
from .scores import write_scores
lazy from .. import plots
lazy from ..decomposition.resampling.bootstrap import resample_factors
lazy from ..decomposition.resampling.result import Bootstrap
lazy from ..stats.polychoric import compute_polychoric_matrix
lazy from .resampling import add_bootstrap, build_bootstrap_options

METHOD_ABBREVIATIONS = {"ml": "maximum_likelihood", "pa": "principal_axis"}
WIDE_TABLE_REASON = (
    "{} samples of {} variables have a singular correlation matrix: there must be more samples. "
    "To count the components, use refpca fit --scale --parallel-analysis"
)
MODEL_ATTRIBUTES = (
    "n_factors_", "n_samples_", "loadings_", "structure_", "factor_correlation_",
    "communalities_", "uniquenesses_", "heywood_variables_", "explained_variance_",
    "explained_variance_ratio_", "chi_square_", "degrees_of_freedom_", "p_value_", "rmsea_",
    "rmsea_interval_", "tli_", "bic_", "rmsr_", "residual_correlations_",
)  # fmt: skip


def configure_efa(parser: CommandParser) -> None:
    add = parser.add_option
    add("file", "a table, or - for standard input")
    add("-k K", "the number of factors (default: chosen by parallel analysis)", type=int)
    add(
        "--method METHOD",
        "maximum_likelihood (or ml, the default), or principal_axis (or pa)",
        type=lambda text: METHOD_ABBREVIATIONS.get(text, text.replace("-", "_")),
        choices=EXTRACTION_METHODS,
        default="maximum_likelihood",
    )
    parser.add_rotation_options(default="varimax")
    parser.add_covariance_option()
    add("--n-samples N", "the number of rows behind the correlations", type=int)
    add("--pairwise", "use incomplete rows for the pairs that they have")
    add("--polychoric", "take the columns as ordinal items")
    add("--scores FILE", "write the regression scores as CSV")
    parser.add_result_options()
    parser.add_resampling_options()
    parser.add_table_options()


def run_efa(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Diagnose the correlations, choose the number of factors, and fit and rotate them."""
    check_options(args)
    outputs.protect_inputs(args.file)
    report = Report()
    with open_table(args.file, args) as table:
        scores_file = args.scores and outputs.open_file(args.scores)
        check_variable_count(0, len(table.names))
        correlations, samples = read_correlations(table, args)
        report.add_source("Factor analysis", table)
        n_samples = correlations.n_samples
        # The tests and the parallel analysis hold for Pearson's correlations only.
        add_factorability(report, correlations, table.names)
        parallel = add_parallel_analysis(report, correlations, args)
        n_factors = args.k or choose_factor_count(parallel, len(table.names))
        correlate: Callable[..., Correlations] | None = None
        if args.polychoric:
            correlate = correlate_ordinal_items
            correlations = correlate(samples.rows, table.names)
        elif args.pairwise:
            correlate = correlate_pairwise
        unrotated = model = fit_factor_model(correlations, n_factors, args.method)
        if args.rotation:
            model = model.rotated(args.normalize, method=args.rotation)
        report.add_summary(model.summary())
        bootstrap = None
        if args.bootstrap:
            options = build_bootstrap_options(args)
            bootstrap = resample_factors(unrotated, samples.rows, options, correlate=correlate)
            add_bootstrap(report, bootstrap)

        report.notes += build_method_notes(model, n_samples, args)
        report.fields = get_attributes(model, MODEL_ATTRIBUTES) | report.fields
        report.add_attributes(args, ["method", "rotation", "normalize"])
        if args.polychoric:
            report.fields |= {"n_samples": n_samples, "polychoric_matrix": correlations.matrix}
            if eigenvalue := correlations.negative_eigenvalue:
                note = f"The polychoric matrix is indefinite: an eigenvalue is {eigenvalue:.3g}."
                report.notes.append(note)
        if scores_file:
            write_scores(scores_file, model, table.label_names, samples.all_rows)
        if args.has_figures:
            report.figures = draw_figures(model, parallel, bootstrap)
        return report.write_outputs(args, outputs)


def check_options(args: Arguments) -> None:
    """Raise ValueError if an option would have no effect, or needs what another rules out."""
    if args.covariance:
        args.reject_options(["scores", "pairwise", "polychoric"], "with --covariance")
    elif not args.pairwise:
        args.reject_options(["n_samples"], "without --covariance or --pairwise")
    if not args.rotation:
        args.reject_options(["normalize"], "with --rotation none")
    if args.k is not None and not (args.has_figures or args.bootstrap):
        args.reject_options(["seed"], "with -k, but without --bootstrap, --report or --figures")
    if args.k is not None and args.k < 1:
        raise ValueError(f"-k must be at least 1; got {args.k}")
    if args.covariance and args.n_samples is None and args.k is None:
        raise ValueError("give -k, or --n-samples so that parallel analysis can choose it")
    if args.covariance and args.bootstrap:
        raise ValueError("--bootstrap needs all the rows, which --covariance does not give")
    if args.polychoric and args.scores:
        raise ValueError(
            "--scores needs the normal variables behind the categories, which --polychoric does "
            "not observe: omit one of them"
        )


def read_correlations(table: TableReader, args: Arguments) -> tuple[Correlations, Samples]:
    """Return the table's correlations, and its samples if they had to be kept."""
    if args.covariance:
        named_matrix = add_column_names(table.read_matrix(), table.names)
        return convert_correlation_matrix(named_matrix, args.n_samples), Samples([])
    if args.pairwise:
        samples = table.read_samples("partial")
        return correlate_pairwise(samples.rows, table.names, args.n_samples), samples
    keeps_rows = args.scores or args.bootstrap or args.polychoric
    samples = table.read_samples() if keeps_rows else Samples([])
    stream = iter(samples.rows) if keeps_rows else (row.values for row in table.read_rows())
    return correlate_rows(add_column_names(stream, table.names)), samples


def correlate_pairwise(
    values: Matrix, names: list[str] | None = None, n_samples: int | None = None
) -> Correlations:
    """Return the correlations of rows with gaps. By default, n is the fewest rows of any pair."""
    with warnings.catch_warnings(action="ignore", category=IndefiniteMatrixWarning):
        matrix = correlation_matrix(add_column_names(values, names), pairwise=True)
    columns = [[x for x in column if not isnan(x)] for column in zip(*values)]
    if n_samples is None:
        n_samples = count_fewest_pairs(values)
    means, deviations = list(map(mean, columns)), list(map(std, columns))
    named_matrix = add_column_names(matrix, names)
    return convert_correlation_matrix(named_matrix, n_samples, means, deviations)


def correlate_ordinal_items(values: Matrix, names: list[str] | None = None) -> Correlations:
    """Return the polychoric correlations, without n: the χ² test would reject far too often."""
    with warnings.catch_warnings(action="ignore", category=IndefiniteMatrixWarning):
        matrix = compute_polychoric_matrix(add_column_names(values, names), pairwise=True)
    return convert_correlation_matrix(add_column_names(matrix, names), None)


def count_fewest_pairs(values: Matrix) -> int:
    """Return the smallest number of rows that any two columns have in common."""
    masks = [int.from_bytes(bytes(not isnan(x) for x in column)) for column in zip(*values)]
    return min((a & b).bit_count() for a in masks for b in masks)


def add_factorability(report: Report, correlations: Correlations, names: list[str]) -> None:
    """Add the KMO measure and, if n is known, Bartlett's test. An indefinite matrix has neither."""
    matrix, n_samples = correlations.matrix, correlations.n_samples
    report.fields |= {"kmo": None, "bartlett": None}
    if eigenvalue := correlations.negative_eigenvalue:
        report.summary.add_paragraph(
            f"The correlation matrix has the eigenvalue {eigenvalue:.3g}, so the KMO measure and "
            "Bartlett's test are undefined. Scores use the fitted correlations."
        )
        return
    if n_samples and n_samples <= len(matrix):
        raise SingularMatrixError("", WIDE_TABLE_REASON.format(n_samples, len(matrix)))
    correlations.check_nonsingular()  # Its error names the columns.
    kmo = compute_kmo(matrix)
    lowest, name = min(zip(kmo.per_variable, names))
    report.fields["kmo"] = vars(kmo)
    report.summary.add_paragraph(
        f"KMO measure: {kmo.overall:.3f}; the lowest is {lowest:.3f}, for {name}."
    )
    if n_samples:
        test = run_bartlett_test(matrix, int(n_samples))
        result = format_test(test.chi_square, test.degrees_of_freedom, test.p_value)
        report.fields["bartlett"] = vars(test)
        report.summary.add_paragraph(f"Bartlett's test of sphericity: {result}.")


def add_parallel_analysis(
    report: Report, correlations: Correlations, args: Arguments
) -> ParallelAnalysis | None:
    """Add and return the parallel analysis, if n is known and it chooses k or is drawn."""
    report.fields["parallel_analysis"] = None
    if not correlations.n_samples or (args.k and not args.has_figures):
        return None
    n_samples = int(correlations.n_samples)
    parallel = run_parallel_analysis(correlations.matrix, n_samples, args.seed, n_jobs=args.jobs)
    factors = format_count(parallel.n_factors, "factor")
    components = format_count(parallel.n_components, "component")
    report.fields["parallel_analysis"] = vars(parallel)
    report.summary.add_paragraph(f"Parallel analysis suggests {factors}, or {components}.")
    return parallel


def choose_factor_count(parallel: ParallelAnalysis | None, variable_count: int) -> int:
    """Return the count that parallel analysis suggests, as far as the variables allow."""
    if not (parallel and parallel.n_factors):
        raise ValueError("parallel analysis finds no factor above chance: give -k to fit some")
    return min(parallel.n_factors, max(compute_max_factor_count(variable_count), 1))


def build_method_notes(model: FactorModel, n_samples: float | None, args: Arguments) -> list[str]:
    """Return sentences on the choices that were made."""
    notes = []
    if args.pairwise:
        source = "the fewest rows of any pair" if args.n_samples is None else "as given"
        notes.append(f"Pairwise correlations. The tests use n = {n_samples}, {source}.")
    if args.polychoric:
        notes.append(
            "The factors fit polychoric correlations, for which χ², RMSEA, TLI and BIC are not "
            "valid. The KMO measure, Bartlett's test and parallel analysis use Pearson's."
        )
    if n_samples is None:
        notes.append("The tests and the parallel analysis need --n-samples.")
    if args.k is None:
        notes.append(f"Without -k, parallel analysis chose k = {model.n_factors_}.")
    if args.rotation and model.n_factors_ > 1:
        notes.append(f"Rotated {'with' if args.normalize else 'without'} Kaiser normalization.")
    return notes


def draw_figures(
    model: FactorModel, parallel: ParallelAnalysis | None, bootstrap: Bootstrap | None
) -> dict[str, plots.Figure]:
    """Return any scree plot of the parallel analysis, and figures of the sorted loadings."""
    figures = {}
    if parallel:
        figures["scree"] = plots.draw_parallel_analysis(
            parallel.factor_eigenvalues, parallel.factor_thresholds
        )
    order, names = model.sort_variables(), model.get_variable_names()
    title = "Loadings"
    if model.rotation:
        kind = "Pattern loadings" if model.rotation.correlation else "Loadings"
        title = f"{kind} after {model.rotation.method} rotation"
    figures["loadings"] = plots.draw_loading_heat_map(
        [[factor[j] for j in order] for factor in model.loadings_],
        [names[j] for j in order],
        model.get_feature_names_out(),
        title=title,
    )
    if bootstrap:
        figures["intervals"] = plots.draw_loading_intervals(
            bootstrap, names, order=order, title=title
        )
    return figures
