"""`refpca efa`: exploratory factor analysis, with what a paper reports of it."""

__lazy_modules__ = [
    "refpca.stats.polychoric",
    "refpca.cli.resampling",
    "refpca.decomposition.resampling.bootstrap",
    "refpca.decomposition.resampling.result",
]

import os
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from math import isnan

from .. import plots
from ..core.containers import Container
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
from ..decomposition.resampling.bootstrap import resample_factors
from ..decomposition.resampling.result import Bootstrap
from ..io.output import OutputFiles
from ..io.tables import Row, TableReader
from ..reporting.formatting import format_count
from ..stats.descriptive import correlation_matrix, mean, std
from ..stats.polychoric import compute_polychoric_matrix
from .inputs import add_column_names, open_table
from .options import (
    add_covariance_option,
    add_resampling_options,
    add_result_options,
    add_rotation_options,
    add_table_options,
)
from .resampling import build_bootstrap_options, describe_bootstrap
from .results import (
    CommandResult,
    JSONObject,
    describe_table,
    format_json,
    get_attributes,
    prepend_notes,
    write_figures,
)
from .scores import write_scores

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


def configure_parser(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add = parser.add_argument
    add("file", help="a table, or - for standard input")
    add("-k", type=int, help="the number of factors (default: chosen by parallel analysis)")
    add(
        "--method",
        type=lambda text: METHOD_ABBREVIATIONS.get(text, text.replace("-", "_")),
        choices=EXTRACTION_METHODS,
        default="maximum_likelihood",
        metavar="METHOD",
        help="maximum_likelihood (or ml, the default), or principal_axis (or pa)",
    )
    add_rotation_options(parser, default="varimax")
    add_covariance_option(parser)
    add("--n-samples", type=int, metavar="N", help="the number of rows behind the correlations")
    add("--pairwise", action="store_true", help="use incomplete rows for the pairs that they have")
    add("--polychoric", action="store_true", help="take the columns as ordinal items")
    add("--scores", metavar="FILE", help="write the regression scores as CSV")
    add_result_options(parser)
    add_resampling_options(parser)
    add_table_options(parser)


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Diagnose the correlations, choose the number of factors, and fit and rotate them."""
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
    has_figures = bool(args.report or args.figures)
    outputs.protect_inputs(args.file)
    with open_table(args.file, args) as table:
        scores_file = args.scores and outputs.open_file(args.scores)
        check_variable_count(0, len(table.names))
        correlations, rows = read_correlations(table, args)
        values = [row.values for row in rows if not row.is_dropped]
        # The tests and the parallel analysis hold for Pearson's correlations only.
        diagnostics = Diagnostics(correlations, args, args.k is None or has_figures)
        n_factors = diagnostics.choose_factor_count() if args.k is None else args.k
        correlate: Callable[..., Correlations] | None = None
        if args.polychoric:
            correlate = correlate_ordinal_items
            correlations = correlate(values, table.names)
        elif args.pairwise:
            correlate = correlate_pairwise
        model = fit_factor_model(correlations, n_factors, args.method)
        bootstrap = None
        if args.bootstrap:
            options = build_bootstrap_options(args)
            bootstrap = resample_factors(model, args.method, values, options, correlate=correlate)
        if args.rotation:
            model = model.rotated(args.normalize, method=args.rotation)

        notes = table.build_notes() + build_method_notes(model, diagnostics.n_samples, args)
        if args.polychoric and (eigenvalue := correlations.negative_eigenvalue):
            notes.append(f"The polychoric matrix is indefinite: an eigenvalue is {eigenvalue:.3g}.")
        document = prepend_notes(notes + diagnostics.format_sentences(model), model.summary())
        if bootstrap:
            document.blocks += bootstrap.summary().blocks
        if scores_file:
            write_scores(scores_file, model, table.label_names, rows)
        if has_figures:
            title = f"Factor analysis of {os.path.basename(table.source)}"
            figures = draw_figures(model, diagnostics.parallel, bootstrap)
            write_figures(args, outputs, title, document, figures)
    if not args.json:
        return CommandResult(document.text())
    fields = get_attributes(model, MODEL_ATTRIBUTES) | diagnostics.describe_results()
    fields |= {"method": args.method, "rotation": args.rotation, "normalize": args.normalize}
    if args.polychoric:
        fields |= {"n_samples": diagnostics.n_samples, "polychoric_matrix": correlations.matrix}
    if bootstrap:
        fields |= describe_bootstrap(bootstrap)
    return CommandResult(format_json(fields | describe_table(table) | {"notes": notes}))


def read_correlations(table: TableReader, args: Namespace) -> tuple[Correlations, list[Row]]:
    """Return the table's correlations, and its rows if they had to be kept."""
    if args.covariance:
        named_matrix = add_column_names(table.read_matrix(), table)
        return convert_correlation_matrix(named_matrix, args.n_samples), []
    if not args.pairwise:
        keeps_rows = args.scores or args.bootstrap or args.polychoric
        rows = list(table.read_rows(include_dropped=True)) if keeps_rows else []
        stream = (row.values for row in rows or table.read_rows() if not row.is_dropped)
        return correlate_rows(add_column_names(stream, table)), rows

    rows = list(table.read_rows("partial", include_dropped=True))
    values = [row.values for row in rows if not row.is_dropped]
    return correlate_pairwise(values, table.names, args.n_samples), rows


def correlate_pairwise(
    values: Matrix, names: list[str] | None = None, n_samples: int | None = None
) -> Correlations:
    """Return the correlations of rows with gaps. By default, n is the fewest rows of any pair."""
    with warnings.catch_warnings(action="ignore", category=IndefiniteMatrixWarning):
        matrix = correlation_matrix(Container(values, (), (None, names)), pairwise=True)
    columns = [[x for x in column if not isnan(x)] for column in zip(*values)]
    if n_samples is None:
        n_samples = count_fewest_pairs(values)
    means, deviations = list(map(mean, columns)), list(map(std, columns))
    named_matrix = Container(matrix, (), (None, names))
    return convert_correlation_matrix(named_matrix, n_samples, means, deviations)


def correlate_ordinal_items(values: Matrix, names: list[str] | None = None) -> Correlations:
    """Return the polychoric correlations, without n: the χ² test would reject far too often."""
    with warnings.catch_warnings(action="ignore", category=IndefiniteMatrixWarning):
        matrix = compute_polychoric_matrix(Container(values, (), (None, names)), pairwise=True)
    return convert_correlation_matrix(Container(matrix, (), (None, names)), None)


def count_fewest_pairs(values: Matrix) -> int:
    """Return the smallest number of rows that any two columns have in common."""
    masks = [int.from_bytes(bytes(not isnan(x) for x in column)) for column in zip(*values)]
    return min((a & b).bit_count() for a in masks for b in masks)


class Diagnostics:
    """The KMO measure; and, if n is known, Bartlett's test and any parallel analysis.

    An indefinite matrix has only the parallel analysis.
    """

    def __init__(self, correlations: Correlations, args: Namespace, simulates: bool) -> None:
        matrix = correlations.matrix
        self.variable_count = len(matrix)
        self.n_samples = correlations.n_samples
        self.negative_eigenvalue = correlations.negative_eigenvalue
        self.kmo = None
        if not self.negative_eigenvalue:
            if self.n_samples and self.n_samples <= self.variable_count:
                raise SingularMatrixError("", WIDE_TABLE_REASON.format(self.n_samples, len(matrix)))
            correlations.check_nonsingular()  # Its error names the columns.
            self.kmo = compute_kmo(matrix)
        self.bartlett = None
        self.parallel = None
        if correlations.n_samples:
            n_samples = int(correlations.n_samples)
            if not self.negative_eigenvalue:
                self.bartlett = run_bartlett_test(matrix, n_samples)
            if simulates:
                self.parallel = run_parallel_analysis(
                    matrix, n_samples, args.seed, n_jobs=args.jobs
                )

    def choose_factor_count(self) -> int:
        """Return the count that parallel analysis suggests, as far as the variables allow."""
        if not (self.parallel and self.parallel.n_factors):
            raise ValueError("parallel analysis finds no factor above chance: give -k to fit some")
        max_count = compute_max_factor_count(self.variable_count)
        return min(self.parallel.n_factors, max(max_count, 1))

    def format_sentences(self, model: FactorModel) -> list[str]:
        """Return a sentence for each result."""
        if self.kmo:
            lowest, name = min(zip(self.kmo.per_variable, model.get_variable_names()))
            sentences = [
                f"KMO measure: {self.kmo.overall:.3f}; the lowest is {lowest:.3f}, for {name}."
            ]
        else:
            sentences = [
                f"The correlation matrix has the eigenvalue {self.negative_eigenvalue:.3g}, so the "
                "KMO measure and Bartlett's test are undefined. Scores use the fitted correlations."
            ]
        if test := self.bartlett:
            result = format_test(test.chi_square, test.degrees_of_freedom, test.p_value)
            sentences.append(f"Bartlett's test of sphericity: {result}.")
        if self.parallel:
            factors = format_count(self.parallel.n_factors, "factor")
            components = format_count(self.parallel.n_components, "component")
            sentences.append(f"Parallel analysis suggests {factors}, or {components}.")
        return sentences

    def describe_results(self) -> JSONObject:
        """Return the JSON fields, with null for what was not computed."""
        results = {"kmo": self.kmo, "bartlett": self.bartlett, "parallel_analysis": self.parallel}
        return {key: result and vars(result) for key, result in results.items()}


def build_method_notes(model: FactorModel, n_samples: float | None, args: Namespace) -> list[str]:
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
