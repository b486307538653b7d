"""`refpca check`: the verdict on one result of another program."""

__lazy_modules__ = ["refpca.cli.case_files", "refpca.io.tables.complex_matrix"]

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..core.complex_numbers import FIELDS, decode_pairs, has_complex_entry
from ..core.errors import DataError
from ..core.precision import PRECISIONS
from ..core.progress import progress_observer
from ..core.types import Parameter
from ..io.output import OutputFiles
from ..io.tables.complex_matrix import read_complex_matrix, reject_complex_cells
from ..oracle.diagnosis.verdict import ORDER_NAMES
from ..oracle.tasks import TASKS, Task
from ..oracle.tasks.task import Reply, ReplyKeyError, Request, parse_json_object
from ..reporting.formatting import format_cell
from .case_files import read_case
from .inputs import add_error_notes, build_table_options, open_input, open_table
from .options import add_model_options, add_rotation_options, add_table_options
from .progress import status_line
from .results import CommandResult, format_json

# The one key that a result must have, and the task that it then answers.
TASKS_BY_KEY = {
    "variances": "pca",
    "values": "eigen",
    "s": "svd",
    "matrix": "covariance",
    "factors": "varimax",
}
# For each keyword of a check: its option, and the value that the option has if it is not given.
OPTIONS = {
    "precision": ("--precision", None),
    "tolerance": ("--tolerance", None),
    "min_digits": ("--min-digits", None),
    "which": ("--which", None),
    "center": ("--no-center", True),
    "scale": ("--scale", False),
    "ddof": ("--ddof", 1),
    "method": ("--rotation", None),
    "normalize": ("--no-normalize", True),
}
# The options that select or name columns, which a complex matrix does not have.
LAYOUT_OPTIONS = ("columns", "exclude", "labels", "header", "missing", "transpose")


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    add = parser.add_argument
    add("data", help="the input: a table, or a .json case from cases, conform or fuzz")
    add("result", help=f"a JSON reply, with one of the keys {', '.join(TASKS_BY_KEY)}")
    add("--precision", choices=PRECISIONS, help="that of the result (default: double)")
    add(
        "--tolerance",
        type=float,
        metavar="RATIO",
        help="the error allowed relative to the largest value, in place of LAPACK's mark",
    )
    add("--min-digits", type=float, metavar="N", help="the correct digits required of each value")
    add("--which", choices=ORDER_NAMES, help="which eigenvalues are given (default: largest)")
    add(
        "--field",
        choices=FIELDS,
        help="that of the table's cells, such as 1.5-2i (default: that of the result's vectors)",
    )
    add("--json", action="store_true", help="print JSON")
    add_model_options(parser)
    add_rotation_options(parser)
    add_table_options(parser)


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Judge the result, whose keys say which task it answers. Only a pass has the status 0."""
    reply = _read_reply(args.result)
    request, notes = _read_request(_identify_task(reply, args), reply, args)
    task = TASKS[request["task"]]
    try:
        task.validate_reply_keys(reply)
    except ReplyKeyError as error:
        raise DataError(f"{args.result}, key {error.location}", error.reason)
    options = _collect_options(task, args)
    if "precision" in reply:
        options.setdefault("precision", reply["precision"])
    with progress_observer.set(status_line.show_stage), add_error_notes(notes.copy):
        report = task.check_reply(request, reply, **options)
    status = int(not report.ok)
    if args.json:
        description = report.to_dict() | {"notes": notes + report.notes}
        return CommandResult(format_json(description), status)
    return CommandResult("\n".join([*map(format_cell, notes), str(report)]), status)


def _read_reply(path: str) -> Reply:
    try:
        reply = parse_json_object(Path(path).read_bytes())
    except ValueError as error:
        raise DataError(path, str(error))
    return _convert_model_description(reply) if "explained_variance" in reply else reply


def _identify_task(reply: Reply, args: Namespace) -> Task:
    name = next((name for key, name in TASKS_BY_KEY.items() if key in reply), None)
    if name is None:
        raise DataError(args.result, f"the result has none of the keys {', '.join(TASKS_BY_KEY)}")
    return TASKS["rotation" if name == "varimax" and args.rotation else name]


def _convert_model_description(description: Reply) -> Reply:
    """Return the reply within the output of `fit --json`, or within scikit-learn's attributes.

    Other attributes are left out, unless one may be an absent part under another name.
    """
    task = TASKS["pca"]
    reply = {"variances": description["explained_variance"]}
    for key, value in description.items():
        similar_key = task.find_similar_key(key)
        is_array = isinstance(value, list) and bool(value)
        is_matrix = is_array and isinstance(value[0], list)
        may_be_part = (is_matrix and "components" not in description) or (
            is_array and similar_key is not None and similar_key not in description
        )
        if key in (*task.reply_keys, *task.optional_keys, "precision") or may_be_part:
            reply[key] = value
    return reply


def _read_request(task: Task, reply: Reply, args: Namespace) -> tuple[Request, list[str]]:
    """Return the request, and notes on how its table was read."""
    if args.field not in (None, *task.fields):
        raise DataError("--field", f"the task {task.name} takes only real input")
    if args.data.endswith(".json"):
        request = read_case(args.data, None).request
        if TASKS[request["task"]].reply_keys != task.reply_keys:
            raise DataError(
                args.data, f"this case is for the task {request['task']}, not {task.name}"
            )
        return request, []
    if (args.field or _infer_field(task, reply)) == "complex":
        return {"task": task.name, task.input_key: _read_complex_table(args)}, []
    has_samples = task.input_key == "data"
    options = build_table_options(args)
    if not has_samples:  # In a matrix, a row of sums or an entry of -999 is data like any other.
        options.has_summary_rows = False
        options.keep_fill_values = True
        options.detect_identifiers = False
    with open_table(args.data, args, options=options) as table:
        if "complex" in task.fields and not args.field:
            reject_complex_cells(table)
        rows = table.read_samples("drop" if has_samples else "refuse").rows
    return {"task": task.name, task.input_key: rows}, table.build_notes()


def _infer_field(task: Task, reply: Reply) -> str:
    """Return "complex" if the task allows it, and a vector of the reply has an entry [re, im]."""
    parts = [decode_pairs(reply.get(key)) for key in task.reply_keys]
    rows = [row for part in parts if isinstance(part, list) for row in part if type(row) is list]
    return "complex" if "complex" in task.fields and has_complex_entry(rows) else "real"


def _read_complex_table(args: Namespace) -> list[list[complex]]:
    for name in LAYOUT_OPTIONS:
        if getattr(args, name):
            reason = "this option does not apply to a complex matrix: omit it, or give --field real"
            raise DataError(f"--{name}", reason)
    options = build_table_options(args)
    options.is_complex = True
    with open_input(args.data) as (file, source):
        return read_complex_matrix(file, source, options)


def _collect_options(task: Task, args: Namespace) -> dict[str, Parameter]:
    """Return the options that were given. One that the task would ignore is an error."""
    options = {}
    for key, (flag, default) in OPTIONS.items():
        value = getattr(args, "rotation" if key == "method" else key)
        if value == default:
            continue
        if key not in task.option_keys:
            raise DataError(flag, f"this option does not apply to the task {task.name}")
        options[key] = value
    return options
