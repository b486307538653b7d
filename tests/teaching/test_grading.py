"""Seeded students, who work in mpmath and share no code with the grader."""

import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from random import Random

import mpmath
import pytest
from mpmath import matrix

from refpca.teaching.exercises import generate_exercise
from refpca.teaching.grading import grade_answers

STEPS = ["mean", "covariance", "characteristic_polynomial", "eigenvalues", "eigenvectors", "scores"]
LECTURE_ROWS = [[1, 2], [2, 3], [4, 4], [3, 4], [6, 5]]


def solve_by_hand(rows, decimals, carries_rounding=True, mistakes=(), seed=0):
    """Return each step as rows of text. `mistakes` maps a step to a function that changes it."""
    generator, sheet = Random(seed), {}
    n, p = len(rows), len(rows[0])

    def write_step(step, values):
        values = dict(mistakes).get(step, lambda x: x)(values)
        sheet[step] = [[f"{float(x):.{decimals}f}" for x in row] for row in values.tolist()]
        return matrix(sheet[step]) if carries_rounding else values

    x = matrix(rows)
    mean = write_step("mean", mpmath.ones(1, n) * x / n)
    z = x - mpmath.ones(n, 1) * mean
    c = write_step("covariance", z.T * z / (n - 1))
    trace, squares = (sum(m[j, j] for j in range(p)) for m in (c, c * c))
    coefficients = [1, -trace, (trace**2 - squares) / 2, -mpmath.det(c)][: p + 1]
    polynomial = write_step(STEPS[2], matrix([coefficients]) * generator.choice([1, -1]))
    companion = matrix(
        [[-a / polynomial[0] for a in list(polynomial)[1:]]] + mpmath.eye(p).tolist()[:-1]
    )
    roots = sorted(map(mpmath.re, mpmath.eig(companion, right=False)), reverse=True)
    vectors = []
    for value in write_step("eigenvalues", matrix([roots])):
        equations = (c - value * mpmath.eye(p)).tolist()
        del equations[generator.randrange(p)]
        null_vector = mpmath.svd_r(matrix(equations), full_matrices=True)[2][p - 1, :]
        vectors.append(list(null_vector * generator.choice([1, -1])))
    write_step("scores", z * write_step("eigenvectors", matrix(vectors)).T)
    return sheet


def format_sheet(sheet):
    return "\n".join(
        f"{step} = {json.dumps(rows if len(rows) > 1 else rows[0])}".replace('"', "")
        for step, rows in sheet.items()
    )


def draw_rows(seed):
    """Return an exercise, or for every other seed a table whose answers are irrational."""
    generator, p = Random(seed), 2 + seed // 2 % 2
    rows = generate_exercise(seed, p).rows
    return [[x + generator.randint(-1, 1) for x in row] for row in rows] if seed % 2 else rows


def add_to_entry(amount, i, j):
    def perturb_values(values):
        perturbed = values.copy()
        perturbed[i, j] += amount
        return perturbed

    return perturb_values


@pytest.mark.parametrize("p", [2, 3])
def test_exercises_have_integer_eigenvalues_and_rational_oblique_eigenvectors(p):
    tables = [generate_exercise(seed, p).rows for seed in range(60)]
    assert len(set(map(str, tables))) == 60
    assert tables[7] == generate_exercise(7, p).rows
    for rows in tables[:30]:
        assert all(type(x) is int and 0 <= x <= 43 for row in rows for x in row)
        n = len(rows)
        z = matrix(rows) - mpmath.ones(n, n) * matrix(rows) / n
        values, vectors = mpmath.eigsy(z.T * z / (n - 1))
        assert list(values) == pytest.approx([round(float(x)) for x in values], abs=1e-9)
        assert len({round(float(x)) for x in values} - {0}) == p
        for x in map(float, vectors):
            assert 0.1 < abs(x) == pytest.approx(abs(Fraction(x).limit_denominator(13)), abs=1e-9)


@pytest.mark.parametrize("decimals", [1, 2, 3, 4])
@pytest.mark.parametrize("carries_rounding", [True, False])
def test_correct_students_pass(decimals, carries_rounding):
    for seed in range(8):
        rows = draw_rows(seed)
        sheet = solve_by_hand(rows, decimals, carries_rounding, seed=seed)
        assert grade_answers(rows, format_sheet(sheet)).steps == dict.fromkeys(STEPS, "correct")


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("carries_rounding", [True, False])
def test_one_mistake_is_located_and_later_steps_follow(step, carries_rounding):
    following_count = 0
    for seed in range(4):
        rows, decimals = draw_rows(seed), 2 + seed % 3
        amount = {"eigenvectors": 0.2, STEPS[2]: 9}.get(step, 1)
        row, column = {"covariance": (1, 1), "eigenvectors": (1, 1), "scores": (2, 1)}.get(
            step, (0, 1)
        )
        column = len(rows[0]) if step == STEPS[2] else column
        mistakes = {step: add_to_entry(amount, row, column)}
        sheet = solve_by_hand(rows, decimals, carries_rounding, mistakes, seed)
        grade = grade_answers(rows, format_sheet(sheet))
        marks, index = list(grade.steps.values()), STEPS.index(step)
        assert marks[: index + 1] == ["correct"] * index + ["wrong"]
        assert "wrong" not in marks[index + 1 :]
        [mistake] = grade.mistakes
        assert (mistake.step, mistake.row, mistake.column) == (step, row + 1, column + 1)
        assert mistake.cause != "the data were not centered"
        assert abs(mistake.written - mistake.expected) == pytest.approx(amount, rel=0.2)
        following_count += marks[index + 1 : index + 2] == ["follows"]
    assert following_count >= 3 or step == "scores"


def test_a_second_mistake_is_wrong_and_does_not_follow():
    rows = generate_exercise(1).rows
    mistakes = {"covariance": add_to_entry(1, 0, 0), "eigenvalues": add_to_entry(0.1, 0, 0)}
    grade = grade_answers(rows, format_sheet(solve_by_hand(rows, 3, mistakes=mistakes)))
    assert [mistake.step for mistake in grade.mistakes] == ["covariance", "eigenvalues"]
    assert grade.steps["characteristic_polynomial"] == "follows"


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("covariance = [[2.96, 1.68], [1.68, 1.04]]", "the divisor is n = 5, not 4"),
        ("covariance = [[14.8, 8.4], [8.4, 5.2]]", "sums of squares"),
        ("covariance = [[16.5, 16.5], [16.5, 17.5]]", "not centered"),
        ("covariance = [3.7, 1.3]", "expected 2 rows of 2 numbers"),
        ("eigenvalues = [3.93, 0.07]", "the divisor is n = 5"),
        ("eigenvalues = [2.218, 0.285]", "standard deviations"),
        ("eigenvalues = [0.08, 4.92]", "largest first"),
        ("eigenvectors = [[0.865, -0.502], [0.502, 0.865]]", "as columns"),
        ("eigenvectors = [[1.723, 1.000], [-1.000, 1.723]]", "length 1"),
        ("eigenvectors = [[-0.502, 0.865], [0.865, 0.502]]", "order"),
        (
            "scores = [[1.87, 1.23], [3.24, 1.59], [5.47, 1.45], [4.60, 1.95], [7.70, 1.31]]",
            "not centered",
        ),
    ],
)
def test_usual_mistakes_are_named(sheet, cause):
    assert cause in grade_answers(LECTURE_ROWS, sheet).mistakes[0].cause


@pytest.mark.parametrize(
    ("mean", "mark"),
    [
        ('"16/5"', "correct"),
        ("3.20", "correct"),
        ("3", "correct"),
        ("3.0", "wrong"),
        ('"13/4"', "wrong"),
        ("3.21", "wrong"),
        ("-3.2", "wrong"),
        ("16 / 5", "correct"),
        ("13/4", "wrong"),
        ("“16/5”", "correct"),
        ("3.", "correct"),
        ("-.2", "wrong"),
        ("\u22123.2", "wrong"),
    ],
)
def test_a_number_counts_to_its_written_decimals(mean, mark):
    assert grade_answers(LECTURE_ROWS, f"mean = [{mean}, 3.6]").steps == {"mean": mark}


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("\nmean = [2 1]", "line 2.*write a list as"),
        ("mean = [1.5/2, 1]", "line 1"),
        ("mean = [1/0, 1]", "entry 1"),
        ('mean = ["3,2", 1]', "mean, row 1, entry 1"),
        ("mean = [1, nan]", "entry 2"),
        ("mean = [1e999, 1]", "digits"),
        ("means = [1, 1]", "'means' is no step"),
        ("mean = 3", "list"),
        ("", "no answer"),
    ],
)
def test_malformed_sheets_are_refused_with_a_location(sheet, message):
    with pytest.raises(ValueError, match=message):
        grade_answers(LECTURE_ROWS, sheet)


def test_eigenvectors_of_a_repeated_value_are_refused():
    with pytest.raises(ValueError, match="not unique"):
        grade_answers([[1, 0], [-1, 0], [0, 1], [0, -1]], "eigenvectors = [[1, 0], [0, 1]]")


@pytest.mark.parametrize("p", [2, 3])
def test_the_commands_set_and_mark_an_exercise(refpca_command, p):
    arguments = "exercise", "--seed", 5, "--variables", p, "--output", "week"
    refpca_command(*arguments)
    refpca_command(*arguments)
    grade = "grade", "week/table.csv", "week/answers.toml", "--json"
    assert refpca_command(*grade, status=1).json["steps"] == dict.fromkeys(STEPS, "blank")

    rows = generate_exercise(5, p).rows
    sheet = solve_by_hand(rows, 2)
    assert f"= {int(Decimal(sheet['eigenvalues'][0][0]))}" in Path("week/solution.md").read_text()
    Path("week/answers.toml").write_text("\ufeff" + format_sheet(sheet), newline="\r\n")
    assert refpca_command(*grade).json == {"steps": dict.fromkeys(STEPS, "correct"), "mistakes": []}
    assert "holds answers" in refpca_command(*arguments, status=2).err
    assert refpca_command(*grade, "--ddof", 0, status=1).json["steps"]["covariance"] == "wrong"
