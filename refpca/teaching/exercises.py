"""Exercises that can be solved by hand: a different table for each seed.

Idea: choose the answer first. The rows of M / d are orthonormal, and the columns of W are
orthogonal and sum to 0. So Z = W M is centered, its components are the rows of M / d, and its
variances are d²‖w‖² / (n - 1), for each column w of W.
"""

from dataclasses import dataclass
from math import sumprod
from random import Random

from ..core.parameters import validate_integer
from ..core.types import IntegerRows
from ..reporting.document import Document, Summarized
from .explain import explain
from .worksheet import Worksheet

# Matrices M for 2 and 3 variables. They have no zero, so no component lies along an axis.
DIRECTIONS = {
    2: [[[3, 4], [-4, 3]], [[5, 12], [-12, 5]]],
    3: [[[1, 2, 2], [2, 1, -2], [2, -2, 1]], [[2, 3, 6], [3, -6, 2], [6, 2, -3]]],
}
MAX_CENTERED_VALUE = 17
VARIABLE_NAMES = ("x", "y", "z")

# Each key of an answer sheet, with its question.
QUESTIONS = {
    "mean": "Compute the mean of each variable.",
    "covariance": "Compute the covariance matrix Σ, with the divisor n - 1.",
    "characteristic_polynomial": "Give the coefficients of det(λI - Σ), highest power first.",
    "eigenvalues": "Find the eigenvalues of Σ, largest first.",
    "eigenvectors": "Find an eigenvector of length 1 for each eigenvalue, and give each as a row.",
    "scores": "Compute the scores of the centered samples: a row for each sample.",
}


@dataclass(frozen=True, repr=False)
class Exercise(Summarized):
    """A table of integers, whose covariance matrix has distinct integer eigenvalues."""

    seed: int
    rows: IntegerRows
    names: tuple[str, ...]

    def summary(self) -> Document:
        """Return the question."""
        document = Worksheet().start_step(f"Exercise {self.seed}")
        document.add_paragraph(
            f"X has {len(self.rows)} samples as rows, of the variables {', '.join(self.names)}. "
            "Find its principal components by hand. The eigenvalues are integers."
        )
        document.add_matrix("X", self.rows)
        for number, question in enumerate(QUESTIONS.values(), 1):
            document.add_paragraph(f"({number}) {question}")
        return document

    def explain_solution(self) -> Document:
        """Return the worked solution."""
        return explain(self.rows, "charpoly", names=self.names)

    def format_answer_sheet(self) -> str:
        """Return a blank answer sheet, as TOML."""
        lines = [
            f"# Answers to exercise {self.seed}. Write a list as [1, 0.25], a matrix as",
            "# [[1, 0], [0, 1]], and a fraction as 2/3. Signs of vectors are free.",
        ]
        for key, question in QUESTIONS.items():
            lines += ["", f"# {question}", f"{key} = []"]
        return "\n".join(lines) + "\n"


def generate_exercise(seed: int = 0, n_variables: int = 2) -> Exercise:
    """Return the exercise of a seed, with 2 or 3 variables. Raise ValueError for other counts."""
    seed = validate_integer("seed", seed, 0)
    p = validate_integer("n_variables", n_variables, 2, 3)
    generator = Random(seed)
    while True:
        w = _draw_score_columns(generator, generator.randint(p + 2, 6), p)
        m_columns = generator.sample(list(zip(*generator.choice(DIRECTIONS[p]))), p)
        signs = generator.choices([1, -1], k=p)
        z = [[sign * int(sumprod(row, m)) for row in zip(*w)] for m, sign in zip(m_columns, signs)]
        if w and max(abs(x) for column in z for x in column) <= MAX_CENTERED_VALUE:
            break
    # The columns' minima are the seed's last digits, so nearby seeds cannot give the same table.
    columns = [[x - min(column) + seed // 10**j % 10 for x in column] for j, column in enumerate(z)]
    return Exercise(seed, [list(row) for row in zip(*columns)], VARIABLE_NAMES[:p])


def _draw_score_columns(generator: Random, row_count: int, count: int) -> IntegerRows:
    """Return orthogonal, centered columns with distinct integer variances, or none on failure."""
    columns: IntegerRows = []
    squared_norms = {0.0}
    for _ in range(2000):
        w = generator.choices(range(-3, 4), k=row_count - 1)
        w.append(-sum(w))
        squared_norm = sumprod(w, w)
        has_new_variance = squared_norm % (row_count - 1) == 0 and squared_norm not in squared_norms
        if has_new_variance and not any(sumprod(w, column) for column in columns):
            columns.append(w)
            squared_norms.add(squared_norm)
            if len(columns) == count:
                return columns
    return []
