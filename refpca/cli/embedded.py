"""The commands for small machines: `export` and `bundle`."""

from ..core.errors import DataError
from ..core.precision import ARITHMETIC_PRECISIONS
from ..io.output import OutputFiles
from .options import Arguments, CommandParser
from .results import CommandResult
lazy from ..decomposition.model import PCAModel
lazy from ..embedded.bundler import generate_bundle
lazy from ..embedded.bundler.profiles import PROFILES
lazy from ..embedded.export import LANGUAGES, export_model
lazy from ..io.models import load
lazy from ..monitoring.monitor import Monitor


def configure_export(parser: CommandParser) -> None:
    add = parser.add_option
    add("model", "a file from `refpca fit --save` or `refpca.save`")
    add(
        "--language",
        "a C99 header, or a Python module without imports",
        choices=LANGUAGES,
        required=True,
    )
    add("--output FILE", "the file to write", required=True)
    add("--prefix PREFIX", "the start of each C identifier (default: refpca)", default="refpca")
    add(
        "--precision",
        "float (the default) or double, in C; a Python module adapts to its interpreter",
        choices=ARITHMETIC_PRECISIONS,
        default="single",
    )
    add(
        "--false-alarm-rate RATE",
        "of the alarm (default: the rate saved with the model, or 0.01)",
        type=float,
    )


def run_export(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Write a saved model as a scorer in C or Python."""
    if args.language == "python":
        args.reject_options(["prefix", "precision"], "with --language python")
    outputs.protect_inputs(args.model)
    model = load(args.model)
    if not isinstance(model, (PCAModel, Monitor)):
        kind = type(model).__name__
        reason = f"this file's type is {kind}, not a fitted model of a PCA or a Monitor"
        raise DataError(args.model, reason)
    scorer = export_model(model, args.language, args.prefix, args.precision, args.false_alarm_rate)
    outputs.write_file(args.output, scorer.source)
    return CommandResult("\n".join([f"Wrote {args.output}.", *scorer.notes]))


def configure_bundle(parser: CommandParser) -> None:
    parser.add_option(
        "--profile",
        "score: load a model and score rows; stream: fit, save and resume a PCA; "
        "monitor: learn, calibrate and score with a Monitor; full: a PCA, EOFs and statistics",
        choices=PROFILES,
        required=True,
    )
    parser.add_option("--output FILE", "the module (default: refpca.py)", default="refpca.py")


def run_bundle(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Write the library as one module, for a board with little memory."""
    outputs.open_file(args.output).write(generate_bundle(args.profile))
    return CommandResult(f"Wrote the {args.profile} bundle to {args.output}.")
