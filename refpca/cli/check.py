"""`refpca check`: the verdict on one result of another program."""

from pathlib import Path

from ..core.complex_numbers import FIELDS, decode_pairs, has_complex_entry
from ..core.errors import DataError
from ..core.precision import PRECISIONS
from ..core.types import Parameter
from ..io.output import OutputFiles
from ..oracle.diagnosis.verdict import ORDER_NAMES
from ..oracle.tasks import TASKS, Task
from ..oracle.tasks.task import Reply, ReplyKeyError, Request, parse_json_object
from ..reporting.formatting import format_cell
from .inputs import NO_SCREENING, add_error_notes, build_table_options, open_input, open_table
from .options import Arguments, CommandParser, list_table_options
from .results import CommandResult, format_json
lazy from ..io.tables.complex_matrix import read_complex_matrix, reject_complex_cells
lazy from .case_files import read_case

# The one key that a result must have, and the task that it then answers.
TASKS_BY_KEY = {
    "variances": "pca",
    "values": "eigen",
    "s": "svd",
    "matrix": "covariance",
    "factors": "varimax",
}
# The options that become keywords of a check. That of --rotation is `method`.
CRITERIA = ("precision", "tolerance", "min_digits", "which")
CONVENTIONS = ("center", "scale", "ddof", "rotation", "normalize")
# The options that select or name columns, which a complex matrix does not have.
LAYOUT_OPTIONS = ("columns", "exclude", "labels", "header", "missing", "transpose")


def configure_check(parser: CommandParser) -> None:
    add = parser.add_option
    add("data", "the input: a table, or a .json case from cases, conform or fuzz")
    add("result", f"a JSON reply, with one of the keys {', '.join(TASKS_BY_KEY)}")
    add("--precision", "that of the result (default: double)", choices=PRECISIONS)
    add(
        "--tolerance RATIO",
        "the error allowed relative to the largest value, in place of LAPACK's mark",
        type=float,
    )
    add("--min-digits N", "the correct digits required of each value", type=float)
    add("--which", "which eigenvalues are given (default: largest)", choices=ORDER_NAMES)
    add(
        "--field",
        "that of the table's cells, such as 1.5-2i (default: that of the result's vectors)",
        choices=FIELDS,
    )
    add("--json", "print JSON")
    parser.add_model_options()
    parser.add_rotation_options()
    parser.add_table_options()


def run_check(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Judge the result, whose keys say which task it answers. Only a pass has the status 0."""
    if args.data.endswith(".json"):
        args.reject_options(list_table_options(), "with a .json case")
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
    with add_error_notes(notes.copy):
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


def _identify_task(reply: Reply, args: Arguments) -> Task:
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


def _read_request(task: Task, reply: Reply, args: Arguments) -> tuple[Request, list[str]]:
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
    with open_table(args.data, args, **({} if has_samples else NO_SCREENING)) as table:
        if "complex" in task.fields and not args.field:
            reject_complex_cells(table)
        rows = table.read_samples("drop" if has_samples else "refuse").rows
    return {"task": task.name, task.input_key: rows}, table.build_notes()


def _infer_field(task: Task, reply: Reply) -> str:
    """Return "complex" if the task allows it, and a vector of the reply has an entry [re, im]."""
    parts = [decode_pairs(reply.get(key)) for key in task.reply_keys]
    rows = [row for part in parts if isinstance(part, list) for row in part if type(row) is list]
    return "complex" if "complex" in task.fields and has_complex_entry(rows) else "real"


def _read_complex_table(args: Arguments) -> list[list[complex]]:
    for name in LAYOUT_OPTIONS:
        if getattr(args, name):
            reason = "this option does not apply to a complex matrix: omit it, or give --field real"
            raise DataError(f"--{name}", reason)
    with open_input(args.data) as (file, source):
        return read_complex_matrix(file, source, build_table_options(args, is_complex=True))


def _collect_options(task: Task, args: Arguments) -> dict[str, Parameter]:
    """Return the options that were given. One that the task would ignore is an error."""
    options = {}
    for name, flag in args.find_given_options(CRITERIA + CONVENTIONS).items():
        key = "method" if name == "rotation" else name
        if key not in task.option_keys:
            raise DataError(flag, f"this option does not apply to the task {task.name}")
        options[key] = getattr(args, name)
    return options
