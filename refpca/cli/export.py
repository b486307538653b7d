"""`refpca export`: a saved model as a scorer in C or Python."""

from ..core.errors import DataError
from ..core.precision import ARITHMETIC_PRECISIONS
from ..decomposition.model import PCAModel
from ..embedded.export import LANGUAGES, export_model
from ..io.models import load
from ..io.output import OutputFiles
from ..monitoring.monitor import Monitor
from .options import Arguments, CommandParser
from .results import CommandResult


def configure_parser(parser: CommandParser) -> None:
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


def run_command(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Write the scorer."""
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
