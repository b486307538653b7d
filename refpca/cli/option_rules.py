"""The options that have no effect with a kind of input, or without another option."""

__lazy_modules__ = ["refpca.cli.eof_inputs"]

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from .eof_inputs import identify_input_kind
from .options import add_table_options

# Options by their attribute in `args`, and the condition under which they have no effect.
type Rule = tuple[Iterable[str], str]

MOMENT_OPTIONS = {"center", "weights", "resume", "save_moments"}  # For sums of complete rows.
AXIS_OPTIONS = {"latitudes", "longitudes", "times"}
AXIS_FILE_OPTIONS = {"encoding", "decimal", "comments"}  # Those that `open_side_table` reads.


def check_option_rules(command: str, parser: ArgumentParser, args: Namespace) -> None:
    """Raise ValueError if an option that differs from its default would have no effect."""
    for names, condition in _generate_rules(command, args):
        for action in parser._actions:
            if action.dest in names and getattr(args, action.dest) != action.default:
                flag = "/".join(action.option_strings)
                raise ValueError(f"{flag} has no effect {condition}: omit {flag}")


def _generate_rules(command: str, args: Namespace) -> Iterator[Rule]:
    """Yield the rules whose conditions hold."""
    has_figures = getattr(args, "report", None) or getattr(args, "figures", None)
    if not getattr(args, "bootstrap", True):
        yield ["confidence", "block_length"], "without --bootstrap"
    match command:
        case "fit":
            if not (args.bootstrap or args.k == "auto" or args.parallel_analysis):
                yield ["seed"], "without --bootstrap or -k auto or --parallel-analysis"
            if args.covariance:
                yield ["ddof", "scores", "pairwise", "impute_missing"], "with --covariance"
                yield MOMENT_OPTIONS, "with --covariance"
            if args.pairwise:
                yield MOMENT_OPTIONS | {"impute_missing"}, "with --pairwise"
            if args.impute_missing:
                yield MOMENT_OPTIONS, "with --impute-missing"
            if not has_figures:
                yield ["components"], "without --report or --figures"
            if not (args.rotation or has_figures):
                yield ["normalize"], "without --rotation"
            if not (args.scores or args.save or args.json or has_figures):
                yield ["whiten"], "without --scores, --save, --json, --report or --figures"
        case "factors":
            if args.end_members or args.nonnegative or args.transform or args.factors or args.unmix:
                yield ["rotate"], "with a method other than --rotation"
            if not (args.rotate or args.rotation):
                yield ["normalize"], "without --rotation or --rotate"
            if args.unmix:
                yield ["k"], "with --unmix, which uses every end member in its file"
        case "efa":
            if args.covariance:
                yield ["scores", "pairwise", "polychoric"], "with --covariance"
            elif not args.pairwise:
                yield ["n_samples"], "without --covariance or --pairwise"
            if not args.rotation:
                yield ["normalize"], "with --rotation none"
            if args.k is not None and not (has_figures or args.bootstrap):
                yield ["seed"], "with -k, but without --bootstrap, --report or --figures"
        case "eof":
            yield from _generate_eof_input_rules(args)
            if not args.bootstrap:
                yield ["seed"], "without --bootstrap"
            if not args.rotation:
                yield ["normalize"], "without --rotation"
            if not (args.output or args.json or has_figures):
                yield ["maps"], "without --output, --json, --report or --figures"
            if not has_figures:
                yield ["times", "units"], "without --report or --figures"
            if not has_figures and (args.shape or identify_input_kind(args) == "images"):
                yield ["longitudes"], "without --report or --figures"
        case "bands" if not args.output:
            yield ["format"], "without --output"
            if not args.json:
                yield ["bits"], "without --output or --json"
        case "check" if args.data.endswith(".json"):
            yield _list_table_options(), "with a .json case"
        case "conform" | "fuzz" if args.replay:
            yield ["seed", "precision", "field", "cases"], "with --replay"
        case "export" if args.language == "python":
            yield ["prefix", "precision"], "with --language python"


def _generate_eof_input_rules(args: Namespace) -> Iterator[Rule]:
    kind = identify_input_kind(args)
    table_options = _list_table_options() | {"shape"}
    if kind == "NetCDF":
        yield (table_options - {"missing"}) | AXIS_OPTIONS, "with NetCDF"
    else:
        yield ["variable", "time_dimension"], f"with {kind}"
        if not args.latitudes:
            yield ["weighted"], "without --latitudes"
    if kind == "images":
        has_axis_file = any(getattr(args, name) for name in AXIS_OPTIONS)
        yield table_options - AXIS_FILE_OPTIONS if has_axis_file else table_options, "with images"
    else:
        yield ["channel", "alpha"], f"with {kind}"


def _list_table_options() -> set[str]:
    parser = ArgumentParser()
    add_table_options(parser)
    return set(vars(parser.parse_args([])))
