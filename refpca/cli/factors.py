"""`refpca factors`: samples as mixtures of a few factors, or of known end members."""

import os

from ..core.containers import Container
from ..core.errors import ParameterError
from ..core.types import NumberRows
from ..decomposition.mixtures.end_members import ternary
from ..decomposition.mixtures.factorization import EndMemberFactorization, Factorization, factorize
from ..decomposition.mixtures.nonnegative import factorize_nonnegative
from ..decomposition.mixtures.unmixing import unmix_samples
from ..io.output import OutputFiles
from ..io.tables import Samples, TableReader
from ..reporting.formatting import make_numbered_names
from .inputs import open_table, read_side_table
from .option_values import parse_list
from .options import Arguments, CommandParser
from .results import CommandResult, JSONObject, Report, select_group_labels, select_sample_names
lazy from .. import plots

FACTORIZATION_KEYS = "singular_values", "factors", "coefficients", "misfit", "relative_misfit"
SAMPLE_KEYS = "coefficients", "proportions", "outside", "distances", "ternary"


def configure_factors(parser: CommandParser) -> None:
    add = parser.add_option
    add("file", "a table with a sample in each row, or - for standard input")
    add("-k K", "the number of factors (default: all)", type=int)
    add_method = parser.add_rotation_methods()
    add_method("--end-members", "take the most extreme samples as factors")
    add_method("--nonnegative", "find -k non-negative factors")
    add_method("--transform FILE", "a table T, to give the factors T F")
    add_method("--factors FILE", "a table of your own factors, one in each row")
    add_method(
        "--unmix FILE",
        "a table of end members, one in each row: find their proportions in each sample",
    )
    add(
        "--rotate 2,3",
        "rotate only these factors, counting from 1 (default method: varimax)",
        type=parse_list,
    )
    add("--normalize", "rotate with Kaiser normalization")
    add("--output DIR", "write the factors, coefficients or proportions as CSV")
    parser.add_covariance_option(accepts_matrix=False)
    parser.add_result_options()
    parser.add_table_options()


def run_factors(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Factorize or unmix the samples."""
    _check_options(args)
    outputs.protect_inputs(args.file, args.transform, args.factors, args.unmix)
    report = Report()
    with open_table(args.file, args) as table:
        samples = table.read_samples()
        add_analysis = _add_unmixing if args.unmix else _add_factorization
        factor_names, end_members = add_analysis(report, args, table, samples)
        report.add_source("Factors", table)
        if len(table.names) == 3 and _are_compositions(samples.rows):
            _add_ternary_diagram(report, args, table, samples, end_members)
        if args.figures and not report.figures:
            raise ValueError("--figures with --unmix needs compositions of three variables")
        for key in report.fields.keys() & SAMPLE_KEYS:  # An entry for each sample of the file.
            report.fields[key] = samples.align_results(report.fields[key])
        if args.output:
            _write_tables(outputs, args.output, report.fields, factor_names, table, samples)
        return report.write_outputs(args, outputs)


def _check_options(args: Arguments) -> None:
    if args.end_members or args.nonnegative or args.transform or args.factors or args.unmix:
        args.reject_options(["rotate"], "with a method other than --rotation")
    if not (args.rotate or args.rotation):
        args.reject_options(["normalize"], "without --rotation or --rotate")
    if args.unmix:
        args.reject_options(["k"], "with --unmix, which uses every end member in its file")
    if args.nonnegative and args.k is None:
        raise ValueError("--nonnegative needs -k, the number of factors")


def _add_unmixing(
    report: Report, args: Arguments, table: TableReader, samples: Samples
) -> tuple[list[str], NumberRows]:
    """Report the proportions. Return the end members' names, and the end members."""
    members = _read_factors(args.unmix, args, table)
    names = select_sample_names(members.labels) or make_numbered_names("F", len(members.rows))
    result = unmix_samples(samples.rows, Container(members.rows, (len(names),), (names,)))
    report.add_summary(result.summary())
    report.add_attributes(result, ["proportions", "distances", "misfit"])
    report.fields["end_members"] = names
    return names, members.rows


def _add_factorization(
    report: Report, args: Arguments, table: TableReader, samples: Samples
) -> tuple[list[str], NumberRows]:
    """Report the factors. Return their names, and the factors if they are end members."""
    result = _factorize_samples(args, table, samples)
    report.add_summary(result.summary(table.names))
    report.add_attributes(result, FACTORIZATION_KEYS)
    if isinstance(result, EndMemberFactorization):
        report.fields["members"] = [samples.numbers[index] - 1 for index in result.members]
        report.add_attributes(result, ["proportions", "outside"])
    elif args.factors:
        report.add_attributes(result, ["factor_distances"])
    elif args.nonnegative:
        report.add_attributes(result, ["min_misfit"])
    if args.has_figures:
        report.figures["scree"] = plots.scree(result)
        report.figures["factors"] = plots.factors(result, table.names)
    end_members = result.factors if args.end_members or args.factors or args.nonnegative else []
    return make_numbered_names("F", len(result.factors)), end_members


def _factorize_samples(args: Arguments, table: TableReader, samples: Samples) -> Factorization:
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
        return result.transformed(read_side_table(args.transform, args).rows)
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


def _read_factors(path: str, args: Arguments, table: TableReader) -> Samples:
    """Read a factor from each row. If it and `table` have headers, match the columns by name."""
    factors = read_side_table(path, args, table.names if table.has_header else None)
    count = len(factors.rows[0])
    if count != len(table.names):
        raise ValueError(f"{path} has {count} variables, but the samples have {len(table.names)}")
    return factors


def _are_compositions(rows: NumberRows) -> bool:
    """Return whether there are rows, and each has a positive total."""
    return bool(rows) and all(sum(row) > 0 for row in rows)


def _add_ternary_diagram(
    report: Report, args: Arguments, table: TableReader, samples: Samples, end_members: NumberRows
) -> None:
    corners = end_members if _are_compositions(end_members) else None
    if args.json:
        report.fields["ternary"] = ternary(samples.rows)
        if corners and len(corners) == 2:
            report.fields["mixing_line"] = ternary(corners)
    if args.has_figures:
        name, groups = select_group_labels(table, samples.labels)
        figure = plots.ternary(samples.rows, corners, table.names, groups, legend_title=name)
        report.figures = {"ternary": figure} | report.figures


def _write_tables(
    outputs: OutputFiles,
    directory: str,
    fields: JSONObject,
    factor_names: list[str],
    table: TableReader,
    samples: Samples,
) -> None:
    """Write a CSV file for each of these JSON fields: factors, coefficients and proportions."""
    outputs.make_directory(directory)
    if "factors" in fields:
        rows = [[name, *factor] for name, factor in zip(factor_names, fields["factors"])]
        header = ["factor", *table.names]
        outputs.write_table(os.path.join(directory, "factors.csv"), [header, *rows])
    blanks = [""] * len(factor_names)
    for key in filter(fields.get, ["coefficients", "proportions"]):
        rows = [[*row.labels, *(x or blanks)] for row, x in zip(samples.all_rows, fields[key])]
        header = table.label_names + factor_names
        outputs.write_table(os.path.join(directory, key + ".csv"), [header, *rows])
