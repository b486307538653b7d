"""`refpca export`: a saved model as a scorer in C or Python."""

from argparse import ArgumentParser, Namespace

from ..core.errors import DataError
from ..core.precision import ARITHMETIC_PRECISIONS
from ..decomposition.model import PCAModel
from ..embedded.export import LANGUAGES, export_model
from ..io.models import load
from ..io.output import OutputFiles
from ..monitoring.monitor import Monitor
from .results import CommandResult


def configure_parser(parser: ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("model", help="a file from `refpca fit --save` or `refpca.save`")
    parser.add_argument(
        "--language",
        choices=LANGUAGES,
        required=True,
        help="a C99 header, or a Python module without imports",
    )
    parser.add_argument("--output", required=True, metavar="FILE", help="the file to write")
    parser.add_argument(
        "--prefix", default="refpca", help="the start of each C identifier (default: refpca)"
    )
    parser.add_argument(
        "--precision",
        choices=ARITHMETIC_PRECISIONS,
        default="single",
        help="float (the default) or double, in C; a Python module adapts to its interpreter",
    )
    parser.add_argument(
        "--false-alarm-rate",
        type=float,
        metavar="RATE",
        help="of the alarm (default: the rate saved with the model, or 0.01)",
    )


def run_command(args: Namespace, outputs: OutputFiles) -> CommandResult:
    """Write the scorer."""
    outputs.protect_inputs(args.model)
    model = load(args.model)
    if not isinstance(model, (PCAModel, Monitor)):
        kind = type(model).__name__
        reason = f"this file's type is {kind}, not a fitted model of a PCA or a Monitor"
        raise DataError(args.model, reason)
    scorer = export_model(model, args.language, args.prefix, args.precision, args.false_alarm_rate)
    outputs.write_file(args.output, scorer.source)
    return CommandResult("\n".join([f"Wrote {args.output}.", *scorer.notes]))
