"""Compare summaries, and the text, HTML report and scree plot of a command, with definitions."""

import re

import numpy as np

from .comparison import Derived
from .pca_figures import compare_marks, find_dots
from .printed import compare_text, extract_text, run_command


def define_summary(table_rows, optional=()):
    """Return the definition of a `summary` method. The arguments are those of `compare_text`."""

    def list_mismatches(summary):
        return "; ".join(compare_text(summary().text(), table_rows, optional=optional))

    return Derived(list_mismatches, "")


def compare_reports(arguments, directory, table_rows, optional=()):
    """Run the command with `--report`, and compare its text and the report's tables."""
    path, command = directory / "report.html", arguments[0]
    text = run_command(*arguments, "--report", path)
    yield from compare_text(text, table_rows, command, optional=optional)
    tables = extract_text(re.sub(r"(?s)<figure.*?</figure>", "", path.read_text()))
    yield from compare_text(tables, table_rows, f"{command} --report", optional=optional)


def compare_scree_plot(directory, variances):
    """Compare the dots in scree.svg, which show the cumulative sums of `variances`."""
    points = np.c_[np.arange(len(variances)), np.cumsum(variances)]
    return compare_marks(find_dots((directory / "scree.svg").read_text()), points, "scree.svg")
