"""`refpca transform`: the scores of new rows under a saved model, and optionally their alarms."""

__lazy_modules__ = [
    "refpca.cli.monitor",
    "refpca.monitoring.alarm_settings",
    "refpca.monitoring.monitor",
    "tempfile",
    "typing",
]

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import TextIO

from ..decomposition.model import PCAModel
from ..io.models import load
from ..io.output import OutputFiles, format_csv
from ..io.tables import TableOptions
from ..monitoring.alarm_settings import select_alarm_settings
from ..monitoring.monitor import Monitor
from ..reporting.formatting import format_cell
from ..stats.moments import Moments
from .inputs import build_table_options, match_columns, open_table
from .monitor import TableMonitor
from .options import add_result_options, add_table_options, parse_probability
from .results import CommandResult, describe_table, format_json, prepend_notes, write_figures
from .scores import compute_row_scores, write_scores

CHUNK_LENGTH = 65_536


def configure_parser(parser: ArgumentParser) -> None:
    """Add the arguments."""
    add = parser.add_argument
    add("model", help="a file from fit --save, or a saved refpca.Monitor")
    add("file", help="a table, or - for standard input")
    add("--scores", metavar="FILE", help="write the CSV here, not to standard output")
    add(
        "--false-alarm-rate",
        type=parse_probability,
        metavar="RATE",
        help="add T², the reconstruction error and an alarm flag, and answer each row at once",
    )
    add_result_options(parser)
    add_table_options(parser, columns=False)


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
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
    options = build_table_options(args)
    if args.false_alarm_rate or args.report or args.figures or not is_model:
        output = generate_monitor_output(model, options, args, outputs)
        has_figures = bool(args.report or args.figures)
        prints_rows = not (args.scores or args.json)
        return CommandResult(output, writes_files_while_streaming=has_figures and prints_rows)
    return score_table(model, options, args, outputs)


def score_table(
    model: PCAModel, options: TableOptions, args: Namespace, outputs: OutputFiles
) -> CommandResult:
    """Return the scores. Nothing is printed unless the whole table is valid."""
    options.expected_names = model.feature_names_in_ or ()
    with open_table(args.file, args, options=options) as table:
        notes = match_columns(table, model.feature_names_in_, model.n_features_in_)
        stream = table.read_rows(include_dropped=True)
        rows = list(stream) if args.json else []
        output: Iterator[str] = iter(())
        if args.scores:
            write_scores(outputs.open_file(args.scores), model, table.label_names, rows or stream)
        elif not args.json:
            buffer = TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115
            write_scores(buffer, model, table.label_names, rows or stream)
            output = read_chunks(buffer)
    outputs.close_files()
    notes = table.build_notes() + notes
    if not args.json:
        print_notes(notes)
        return CommandResult(output)
    fields = {
        "scores": compute_row_scores(model, rows),
        "row_labels": [row.labels for row in rows],
    }
    return CommandResult(format_json(fields | describe_table(table) | {"notes": notes}))


def generate_monitor_output(
    source: PCAModel | Monitor, options: TableOptions, args: Namespace, outputs: OutputFiles
) -> Iterator[str]:
    """Yield the text to print. On a pipe, each row is answered before the next one is read."""
    settings = select_alarm_settings(source, args.false_alarm_rate)
    model = settings.model
    options.expected_names = model.feature_names_in_ or ()
    options.live_width = model.n_features_in_  # No row waits for another.
    options.keep_fill_values = True  # An abnormal row is no error.
    with open_table(args.file, args, options=options) as table:
        notes = match_columns(table, model.feature_names_in_, model.n_features_in_)
        scores_file = args.scores and outputs.open_file(args.scores)
        keeps_history = bool(args.json or args.report or args.figures)
        monitor = TableMonitor(settings, table, keeps_history, isinstance(source, Monitor))
        notes += monitor.build_limit_notes()
        for text in map(format_csv, monitor.generate_csv_blocks()):
            if scores_file:
                scores_file.write(text)
            elif not args.json:
                yield text
        notes = [*table.build_notes(), *notes, monitor.format_counts()]
        if args.report or args.figures:
            title = f"Monitoring of {os.path.basename(table.source)}"
            document = prepend_notes(notes, monitor.build_document())
            write_figures(args, outputs, title, document, monitor.draw_figures())
    outputs.close_files()
    if args.json:
        fields = monitor.describe_history() | describe_table(table) | {"notes": notes}
        yield format_json(fields) + "\n"
    else:
        print_notes(notes)


def read_chunks(file: TextIO) -> Iterator[str]:
    """Yield the file's text from its start, and close it."""
    with file:
        file.seek(0)
        while chunk := file.read(CHUNK_LENGTH):
            yield chunk


def print_notes(notes: list[str]) -> None:
    """Print the notes to standard error, so that standard output holds only CSV."""
    print(*map(format_cell, notes), sep="\n", file=sys.stderr)
