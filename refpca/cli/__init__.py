"""The command `refpca`.

A subcommand NAME is two functions: `configure_NAME(parser)` adds its options, and
`run_NAME(args, outputs)` returns a `CommandResult` or raises an error. This module prints either,
commits the output files and chooses the exit status.
"""

import atexit
import gc
import os
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module

from .. import __version__
from ..io.output import OutputFiles
from ..reporting.formatting import format_cell
from .options import CommandParser
from .progress import status_line

COLLECTION_THRESHOLD = 100_000  # Allocations between two garbage collections.
ERROR_STATUS = 2
SIGNAL_STATUS_OFFSET = 128  # As in a shell, a signal gives this status plus its number.
TERMINATION_SIGNALS = [
    number for number in signal.Signals if number.name in ("SIGHUP", "SIGINT", "SIGTERM")
]

COMMANDS = {
    "fit": "PCA of a table",
    "transform": "score new rows with a saved model",
    "check": "judge another program's result",
    "conform": "run the hard cases through another program",
    "fuzz": "search for inputs on which another program fails",
    "cases": "write the hard cases with their proved answers",
    "verify": "check a certificate of eigenvalues or singular values",
    "eof": "empirical orthogonal functions of a sequence of frames",
    "factors": "factor analysis of mixtures",
    "efa": "exploratory factor analysis: common factors and their rotation",
    "bands": "decorrelate the bands of an image",
    "explain": "work through a small PCA step by step",
    "lectures": "rerun the lectures' examples",
    "exercise": "set a PCA to solve by hand",
    "grade": "mark an answer sheet",
    "playground": "write a page on which students run PCA in their browsers",
    "export": "write a saved model as a scorer in C or Python",
    "bundle": "write the library as one module for MicroPython",
}
SHARED_MODULES = {  # Any other subcommand has a module of its own name.
    **dict.fromkeys(["conform", "fuzz", "cases"], "conformance"),
    **dict.fromkeys(["explain", "lectures", "exercise", "grade", "playground"], "teaching"),
    **dict.fromkeys(["export", "bundle"], "embedded"),
}


class TerminationRequest(BaseException):
    """The signal args[0] was received. The exception unwinds every `with` block."""


def main(argv: list[str] | None = None) -> int:
    """Run a subcommand, and return 0 if done, 1 for a failed check, or 2 for invalid input."""
    is_embedded = argv is not None  # A call from another program.
    if argv is None:
        argv = sys.argv[1:]
        reduce_garbage_collection()
    for stream in sys.stdout, sys.stderr:  # Formulas and users' names are rarely all ASCII.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    previous_handlers = {
        number: signal.signal(number, raise_termination_request)
        for number in TERMINATION_SIGNALS
        if signal.getsignal(number) != signal.SIG_IGN  # As under nohup.
    }
    try:
        return dispatch_command(argv)
    except TerminationRequest as request:
        message = "interrupted" if request.args[0] == signal.SIGINT else "terminated"
        return report_error(message, SIGNAL_STATUS_OFFSET + request.args[0])
    except KeyboardInterrupt:
        return report_error("interrupted", SIGNAL_STATUS_OFFSET + signal.SIGINT)
    except OSError as error:
        return report_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (ValueError, ArithmeticError) as error:
        return report_error(str(error), notes=getattr(error, "__notes__", ()))
    except MemoryError:
        return report_error("out of memory")
    finally:
        if is_embedded:  # Otherwise they stay ignored, so that none can change the exit status.
            for number, handler in previous_handlers.items():
                signal.signal(number, handler)


def reduce_garbage_collection() -> None:
    """Collect rarely, and not at exit: a command creates many lists, but hardly any cycle."""
    gc.set_threshold(COLLECTION_THRESHOLD)
    atexit.register(gc.freeze)


def dispatch_command(argv: list[str]) -> int:
    """Import and run the subcommand argv[0], print its output and return its status."""
    if not argv or argv[0] not in COMMANDS:
        parser = build_main_parser()
        parser.parse_args(argv)  # This exits, with the help, the version or an error.
        parser.error("the command must come first")
    name, *arguments = argv
    module = import_module(f"{__name__}.{SHARED_MODULES.get(name, name)}")
    parser = CommandParser(name, COMMANDS[name])
    getattr(module, f"configure_{name}")(parser)
    args = parser.parse_arguments(arguments)
    prints_scores = getattr(args, "scores", None) == "-"
    with OutputFiles() as outputs:
        try:
            with status_line.show_progress():
                result = getattr(module, f"run_{name}")(args, outputs)
                outputs.close_files()
            if prints_scores and isinstance(result.output, str):
                print(result.output, file=sys.stderr)  # Standard output holds only the CSV.
            elif not print_output(result.output) and result.writes_files_while_streaming:
                raise OSError("standard output was closed early, so no file was written")
        finally:
            ignore_termination_signals()
        outputs.commit_files()
    return int(result.status)


def build_main_parser() -> ArgumentParser:
    """Return the parser that lists the subcommands, without their options."""
    parser = ArgumentParser("refpca", description="Reference PCA, EOFs and factor analysis.")
    parser.add_argument("--version", action="version", version=f"refpca {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, description in COMMANDS.items():
        subparsers.add_parser(name, help=description)
    return parser


def print_output(output: str | Iterable[str]) -> bool:
    """Print a string as a line, or a stream piece by piece. Return False if the pipe is closed."""
    for piece in [output + "\n"] if isinstance(output, str) else output:
        try:
            sys.stdout.write(piece)
            sys.stdout.flush()
        except OSError as error:
            # Without this, the interpreter's final flush would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):  # The reader, such as `head`, needs no more.
                return False
            raise OSError(error.errno, error.strerror, "standard output")
    return True


def report_error(message: str, status: int = ERROR_STATUS, notes: Iterable[str] = ()) -> int:
    """Print the message and the notes to standard error, and return the status."""
    with suppress(OSError):  # After SIGHUP, the terminal is gone.
        print(*map(format_cell, [f"refpca: {message}", *notes]), sep="\n", file=sys.stderr)
    return status


def ignore_termination_signals() -> None:
    """Let no signal interrupt the commit or the cleanup."""
    for number in TERMINATION_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def raise_termination_request(signal_number: int, frame: object) -> None:
    """Handle the first of TERMINATION_SIGNALS."""
    ignore_termination_signals()
    raise TerminationRequest(signal_number)
