"""Compiling and running generated scorers."""

import subprocess
from typing import NamedTuple

from tests.platforms.boards import require_program

STRICT_FLAGS = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-Wconversion", "-Wdouble-promotion"]

# Reads rows from its input, and prints the fields of `ScoredRow` for each.
_DRIVER = r"""
#include <stdio.h>
#include "scorer.h"

int main(void)
{
    refpca_real row[REFPCA_VARIABLE_COUNT], scores[REFPCA_COMPONENT_COUNT], t2, error;
    double value;
    int i, count = 0;
    while (scanf("%lf", &value) == 1) {
        row[count++] = (refpca_real)value;
        if (count < REFPCA_VARIABLE_COUNT)
            continue;
        count = 0;
        refpca_score_row(row, scores, &t2, &error);
        for (i = 0; i < REFPCA_COMPONENT_COUNT; i++)
            printf("%.17g ", (double)scores[i]);
        printf("%.17g %.17g ", (double)t2, (double)error);
        printf("%d %d\n", refpca_is_alarm(t2, error), refpca_find_leading_variable(row));
    }
    return 0;
}
"""


class ScoredRow(NamedTuple):
    scores: list[float]
    hotelling_t2: float
    reconstruction_error: float
    alarm: bool
    leading_variable: int


def run_compiler(directory, compiler, *arguments):
    """Compile with every warning as an error, and return the completed process."""
    command = [require_program(compiler), *STRICT_FLAGS, *arguments]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True)


def run_c_program(directory, source, header, input_text="", options=()):
    """Return the output of a program that includes the header as "scorer.h"."""
    (directory / "scorer.h").write_text(header, "ascii")
    (directory / "main.c").write_text(source)
    process = run_compiler(directory, "gcc", "-std=c99", "-O2", *options, "main.c", "-o", "main")
    assert process.returncode == 0, process.stderr
    return subprocess.check_output(directory / "main", input=input_text.encode()).decode()


def score_rows_in_c(directory, header, rows, options=()):
    """Return a `ScoredRow` for each row."""
    input_text = "\n".join(" ".join(map(repr, row)) for row in rows)
    results = []
    for line in run_c_program(directory, _DRIVER, header, input_text, options).splitlines():
        *scores, t2, error, alarm, leading_variable = map(float, line.split())
        results.append(ScoredRow(scores, t2, error, bool(alarm), int(leading_variable)))
    return results


def score_rows_in_python(board, source, rows):
    """Return a `ScoredRow` for each row, from an exported module on a board."""
    (board.directory / "scorer.py").write_text(source, "ascii")
    fields = "x + (is_alarm(*x[1:]), find_leading_variable(row))"
    expression = f"[{fields} for row, x in zip(rows, map(score_row, rows))]"
    results = board.evaluate_expression(expression, "from scorer import *", rows=rows)
    return list(map(ScoredRow._make, results))
