"""`refpca factors`: samples as mixtures of a few factors, or of known end members."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass

from .. import plots
from ..core.containers import Container
from ..core.errors import ParameterError
from ..core.types import NumberRows
from ..decomposition.mixtures.end_members import ternary
from ..decomposition.mixtures.factorization import EndMemberFactorization, Factorization, factorize
from ..decomposition.mixtures.nonnegative import factorize_nonnegative
from ..decomposition.mixtures.unmixing import unmix_samples
from ..io.output import OutputFiles
from ..io.tables import Samples, TableReader
from ..reporting.document import Document
from ..reporting.formatting import make_numbered_names
from .inputs import open_side_table, open_table
from .options import (
    add_covariance_option,
    add_result_options,
    add_rotation_method_options,
    add_table_options,
    parse_list,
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

FACTORIZATION_KEYS = "singular_values", "factors", "coefficients", "misfit", "relative_misfit"
UNMIXING_KEYS = "proportions", "distances", "misfit"
SAMPLE_KEYS = "coefficients", "proportions", "outside", "distances", "ternary"


def configure_parser(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add = parser.add_argument
    add("file", help="a table with a sample in each row, or - for standard input")
    add("-k", type=int, help="the number of factors (default: all)")
    methods = parser.add_mutually_exclusive_group()
    add_rotation_method_options(methods)
    add_method = methods.add_argument
    add_method(
        "--end-members", action="store_true", help="take the most extreme samples as factors"
    )
    add_method("--nonnegative", action="store_true", help="find -k non-negative factors")
    add_method("--transform", metavar="FILE", help="a table T, to give the factors T F")
    add_method("--factors", metavar="FILE", help="a table of your own factors, one in each row")
    add_method(
        "--unmix",
        metavar="FILE",
        help="a table of end members, one in each row: find their proportions in each sample",
    )
    add(
        "--rotate",
        type=parse_list,
        metavar="2,3",
        help="rotate only these factors, counting from 1 (default method: varimax)",
    )
    add("--normalize", action="store_true", help="rotate with Kaiser normalization")
    add("--output", metavar="DIR", help="write the factors, coefficients or proportions as CSV")
    add_covariance_option(parser, accepts_matrix=False)
    add_result_options(parser)
    add_table_options(parser)


@dataclass
class Analysis:
    """The results of either kind of analysis, in the form in which they are written.

    Attributes:
        summary: the printed result.
        fields: the JSON result.
        factor_names: the k factors' names.
        sample_tables: the n x k tables to write, by file stem.
        end_members: the factors, if they are compositions; otherwise None.
        factorization: None for an unmixing.
    """

    summary: Document
    fields: JSONObject
    factor_names: list[str]
    sample_tables: dict[str, NumberRows]
    end_members: NumberRows | None
    factorization: Factorization | None = None

    def __post_init__(self) -> None:
        if not (self.end_members and _has_positive_totals(self.end_members)):
            self.end_members = None


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Factorize or unmix the samples."""
    if args.nonnegative and args.k is None:
        raise ValueError("--nonnegative needs -k, the number of factors")
    outputs.protect_inputs(args.file, args.transform, args.factors, args.unmix)
    with open_table(args.file, args) as table:
        samples = table.read_samples()
        analyze = _analyze_proportions if args.unmix else _analyze_factors
        analysis = analyze(args, table, samples)
        is_ternary = len(table.names) == 3 and _has_positive_totals(samples.rows)
        notes = table.build_notes()
        document = prepend_notes(notes, analysis.summary)
        if args.output:
            _write_tables(args.output, outputs, analysis, table, samples)
        if args.report or args.figures:
            figures = _draw_figures(analysis, table, samples, is_ternary)
            if args.figures and not figures:
                raise ValueError("--figures with --unmix needs compositions of three variables")
            title = f"Factors of {os.path.basename(table.source)}"
            write_figures(args, outputs, title, document, figures)
        if not args.json:
            return CommandResult(document.text())
        fields = analysis.fields | describe_table(table) | {"notes": notes}
        if is_ternary:
            fields["ternary"] = ternary(samples.rows)
            if analysis.end_members and len(analysis.end_members) == 2:
                fields["mixing_line"] = ternary(analysis.end_members)
        return CommandResult(format_json(_align_fields(fields, samples)))


def _align_fields(fields: JSONObject, samples: Samples) -> JSONObject:
    """Return the fields with an entry for each sample of the file, and indices among those."""
    aligned = dict(fields)
    for key, values in fields.items():
        if isinstance(values, list) and key in SAMPLE_KEYS:
            aligned[key] = samples.align_results(values)
        elif isinstance(values, list) and key == "members":
            aligned[key] = [samples.numbers[index] - 1 for index in values]
    return aligned


def _analyze_proportions(args: Namespace, table: TableReader, samples: Samples) -> Analysis:
    members = _read_factors(args.unmix, args, table)
    names = select_sample_names(members.labels) or make_numbered_names("F", len(members.rows))
    result = unmix_samples(samples.rows, Container(members.rows, (len(names),), (names,)))
    fields = get_attributes(result, UNMIXING_KEYS) | {"end_members": names}
    sample_tables = {"proportions": result.proportions}
    return Analysis(result.summary(), fields, names, sample_tables, members.rows)


def _analyze_factors(args: Namespace, table: TableReader, samples: Samples) -> Analysis:
    result = _factorize_samples(args, table, samples)
    fields = get_attributes(result, FACTORIZATION_KEYS)
    sample_tables = {"coefficients": result.coefficients}
    if isinstance(result, EndMemberFactorization):
        fields |= get_attributes(result, ("members", "proportions", "outside"))
        sample_tables["proportions"] = result.proportions
    elif args.factors:
        fields |= get_attributes(result, ("factor_distances",))
    elif args.nonnegative:
        fields |= get_attributes(result, ("min_misfit",))
    names = make_numbered_names("F", len(result.factors))
    end_members = result.factors if args.end_members or args.factors or args.nonnegative else None
    return Analysis(result.summary(table.names), fields, names, sample_tables, end_members, result)


def _factorize_samples(args: Namespace, table: TableReader, samples: Samples) -> Factorization:
    sample_count = len(samples.rows)
    names = select_sample_names(samples.labels) or [f"sample {n}" for n in samples.numbers]
    data = Container(samples.rows, (sample_count,), (names,))
    max_count = min(sample_count, len(table.names))
    if args.k is not None and not 1 <= args.k <= max_count:
        raise ParameterError("-k", f"from 1 to {max_count}", args.k)
    if args.nonnegative:
        return factorize_nonnegative(data, args.k)
    if args.factors:
        factors = _read_factors(args.factors, args, table).rows
        return factorize(data, args.k or min(len(factors), max_count)).with_factors(factors)
    result = factorize(data, args.k)
    if args.end_members:
        return result.end_members()
    if args.transform:
        with open_side_table(args.transform, args) as matrix:
            return result.transformed(matrix.read_samples("refuse").rows)
    if args.rotation or args.rotate:
        which = _parse_factor_numbers(args.rotate, len(result.factors)) if args.rotate else None
        return result.rotated(args.normalize, method=args.rotation or "varimax", which=which)
    return result


def _parse_factor_numbers(items: list[str], count: int) -> list[int]:
    """Return the distinct indices, from 0, of factors that are numbered from 1."""
    numbers = make_numbered_names("", count)
    if not set(items) <= set(numbers):
        raise ParameterError("--rotate", f"factor numbers from 1 to {count}", ",".join(items))
    return [numbers.index(item) for item in dict.fromkeys(items)]


def _read_factors(path: str, args: Namespace, samples_table: TableReader) -> Samples:
    """Read a factor from each row. If both tables have a header, match their columns by name."""
    with open_side_table(path, args) as table:
        if samples_table.has_header and table.has_header:
            table.match_variables(samples_table.names)
        factors = table.read_samples("refuse")
    count, expected_count = len(table.names), len(samples_table.names)
    if count != expected_count:
        raise ValueError(f"{path} has {count} variables, but the samples have {expected_count}")
    return factors


def _has_positive_totals(rows: NumberRows) -> bool:
    """Return whether every row has a positive total, as a composition does."""
    return all(sum(row) > 0 for row in rows)


def _write_tables(
    directory: str, outputs: OutputFiles, analysis: Analysis, table: TableReader, samples: Samples
) -> None:
    outputs.make_directory(directory)
    if analysis.factorization:
        factors = zip(analysis.factor_names, analysis.factorization.factors)
        rows = [[name, *factor] for name, factor in factors]
        outputs.write_table(
            os.path.join(directory, "factors.csv"), [["factor", *table.names], *rows]
        )
    for stem, values in analysis.sample_tables.items():
        header = table.label_names + analysis.factor_names
        blanks = [""] * len(analysis.factor_names)
        rows = [
            [*row.labels, *(result or blanks)]
            for row, result in zip(samples.all_rows, samples.align_results(values))
        ]
        outputs.write_table(os.path.join(directory, stem + ".csv"), [header, *rows])


def _draw_figures(
    analysis: Analysis, table: TableReader, samples: Samples, is_ternary: bool
) -> dict[str, plots.Figure]:
    figures = {}
    if is_ternary:
        name, groups = select_group_labels(table, samples.labels)
        figures["ternary"] = plots.ternary(
            samples.rows, analysis.end_members, table.names, groups, legend_title=name
        )
    if analysis.factorization:
        figures["scree"] = plots.scree(analysis.factorization)
        figures["factors"] = plots.factors(analysis.factorization, table.names)
    return figures
