"""`refpca exercise`: a PCA to solve by hand, with its solution and an answer sheet."""

import os

from ..io.output import OutputFiles, format_csv
from ..teaching.exercises import generate_exercise
from .options import Arguments, CommandParser
from .results import CommandResult


def configure_parser(parser: CommandParser) -> None:
    parser.add_option("--seed SEED", "each gives another table; default: 0", type=int, default=0)
    parser.add_option("--variables", "default: 2", type=int, choices=(2, 3), default=2)
    parser.add_option("--output DIR", "where to write the files", required=True)


def run_command(args: Arguments, outputs: OutputFiles) -> CommandResult:
    """Write the four files. An answer sheet that someone has filled in is never replaced."""
    exercise = generate_exercise(args.seed, args.variables)
    files = {
        "table.csv": format_csv([exercise.names, *exercise.rows]),
        "question.md": exercise.summary().markdown() + "\n",
        "solution.md": exercise.explain_solution().markdown() + "\n",
        "answers.toml": exercise.format_answer_sheet(),
    }
    _check_sheet_is_blank(os.path.join(args.output, "answers.toml"))
    outputs.make_directory(args.output)
    for name, content in files.items():
        outputs.write_file(os.path.join(args.output, name), content)
    return CommandResult(f"Wrote {', '.join(files)} to {args.output}.")


def _check_sheet_is_blank(path: str) -> None:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            lines = [line.strip() for line in file]
        if any(line and not (line.startswith(b"#") or line.endswith(b"= []")) for line in lines):
            raise ValueError(f"{path} holds answers: move it, or choose another --output")
