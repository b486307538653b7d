"""`refpca transform`: the scores of new rows under a saved model, and optionally their alarms."""

import sys
from collections.abc import Iterator
from functools import partial
lazy from tempfile import TemporaryFile

from ..decomposition.model import PCAModel
from ..io.models import load
from ..io.output import OutputFiles, format_csv
from ..reporting.formatting import format_cell
from ..stats.moments import Moments
from .inputs import match_columns, open_table
from .option_values import parse_probability
from .options import Arguments, CommandParser
from .results import CommandResult, Report
from .scores import compute_row_scores, write_scores
lazy from ..monitoring.alarm_settings import select_alarm_settings
lazy from ..monitoring.monitor import Monitor
lazy from .monitor import TableMonitor

CHUNK_LENGTH = 65_536


def configure_transform(parser: CommandParser) -> None:
    parser.add_option("model", "a file from fit --save, or a saved refpca.Monitor")
    parser.add_option("file", "a table, or - for standard input")
    parser.add_option("--scores FILE", "write the CSV here, not to standard output")
    parser.add_option(
        "--false-alarm-rate RATE",
        "add T², the reconstruction error and an alarm flag, and answer each row at once",
        type=parse_probability,
    )
    parser.add_result_options()
    parser.add_table_options(columns=False)


def run_transform(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Score the rows, or monitor them."""
    if args.scores == "-":
        args.scores = None
    model = load(args.model)
    if isinstance(model, Moments):
        raise ValueError(
            f"{args.model} is a checkpoint of moments, not a model: fit one with "
            f"`refpca fit FILE --resume {args.model} --save MODEL`"
        )
    is_model = isinstance(model, PCAModel)
    if not (is_model or isinstance(model, Monitor)):
        raise ValueError(
            f"{args.model} holds a model of type {type(model).__name__}, and this command takes "
            "only a PCAModel or a Monitor: in Python, call refpca.load(path).transform(data)"
        )
    outputs.protect_inputs(args.model, args.file)
    if is_model and not (args.false_alarm_rate or args.has_figures):
        return score_table(model, args, outputs)
    prints_rows = not (args.scores or args.json)
    output = generate_monitor_output(model, args, outputs)
    return CommandResult(output, writes_files_while_streaming=args.has_figures and prints_rows)


def score_table(model: PCAModel, args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Return the scores. Nothing is printed unless the whole table is valid."""
    report = Report()
    output: Iterator[str] = iter(())
    with open_table(args.file, args, expected_names=model.feature_names_in_ or ()) as table:
        report.notes = match_columns(table, model.feature_names_in_, model.n_features_in_)
        stream = table.read_rows(include_dropped=True)
        rows = list(stream) if args.json else []
        if args.scores:
            write_scores(outputs.open_file(args.scores), model, table.label_names, rows or stream)
        elif not args.json:
            buffer = outputs.enter_context(TemporaryFile("w+", encoding="utf-8", newline=""))  # noqa: SIM115
            write_scores(buffer, model, table.label_names, stream)
            buffer.seek(0)
            output = iter(partial(buffer.read, CHUNK_LENGTH), "")
    outputs.close_files()
    report.fields["scores"] = compute_row_scores(model, rows) if rows else []
    report.fields["row_labels"] = [row.labels for row in rows]
    report.add_source("Scores", table)
    if args.json:
        return report.write_outputs(args, outputs)
    print_notes(report.notes)
    return CommandResult(output)


def generate_monitor_output(
    source: PCAModel | Monitor, args: Arguments, outputs: OutputFiles
) -> Iterator[str]:
    """Yield the text to print. On a pipe, each row is answered before the next one is read."""
    settings = select_alarm_settings(source, args.false_alarm_rate)
    model = settings.model
    report = Report()
    with open_table(
        args.file,
        args,
        expected_names=model.feature_names_in_ or (),
        live_width=model.n_features_in_,  # No row waits for another.
        keep_fill_values=True,  # An abnormal row is no error.
    ) as table:
        report.notes = match_columns(table, model.feature_names_in_, model.n_features_in_)
        scores_file = args.scores and outputs.open_file(args.scores)
        keeps_history = args.json or args.has_figures
        monitor = TableMonitor(settings, table, keeps_history, isinstance(source, Monitor))
        for text in map(format_csv, monitor.generate_csv_blocks()):
            if scores_file:
                scores_file.write(text)
            elif not args.json:
                yield text
        report.notes += monitor.build_notes()
        report.fields = monitor.describe_history()
        report.add_source("Monitoring", table)
        if args.has_figures:
            report.add_summary(monitor.build_document())
            report.figures = monitor.draw_figures()
        result = report.write_outputs(args, outputs)
    outputs.close_files()
    if args.json:
        yield f"{result.output}\n"
    else:
        print_notes(report.notes)


def print_notes(notes: list[str]) -> None:
    """Print the notes to standard error, so that standard output holds only CSV."""
    print(*map(format_cell, notes), sep="\n", file=sys.stderr)
