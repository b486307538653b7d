"""The plain source tree on MicroPython, in double and in single precision."""

import shutil

import pytest

import refpca
from refpca.core.precision import round_to_precision
from refpca.oracle.conformance.gallery import generate_cases
from refpca.oracle.tasks import TASKS
from tests.platforms import exercise
from tests.platforms.assertions import assert_close
from tests.platforms.boards import DOUBLE, ROOT, SINGLE, Board
from validation import inputs
from validation.metrics import flatten_numbers

MAX_CASE_WIDTH = 40  # A wider conformance case needs megabytes of heap, which no board has.
ADAPTER = """
import refpca

def answer_request(request):
    task = request["task"]
    if task == "pca":
        pca = refpca.PCA().fit(request["data"])
        return {"variances": pca.explained_variance_, "components": pca.components_}
    if task == "covariance":
        return {"matrix": refpca.covariance_matrix(request["data"])}
    if task == "eigen":
        return dict(zip(("values", "vectors"), refpca.eigen(request["matrix"])))
    if task == "svd":
        return dict(zip(("u", "s", "vt"), refpca.svd(request["matrix"])))
    metadata = "task", "case", "precision"
    arguments = {key: value for key, value in request.items() if key not in metadata}
    return {"factors": refpca.rotate_factors(**arguments).factors}
"""


def make_board(interpreter, directory):
    shutil.copy(exercise.__file__, directory)
    return Board(interpreter, directory, ROOT)


@pytest.fixture
def double_board(working_directory):
    return make_board(DOUBLE, working_directory)


@pytest.fixture
def single_board(working_directory):
    return make_board(SINGLE, working_directory)


def test_the_float_format_is_measured(double_board, single_board):
    setup = "from refpca.core.floats import PRECISION, MAX_EXPONENT"
    assert double_board.evaluate_expression("[PRECISION, MAX_EXPONENT]", setup) == [53, 1024]
    assert single_board.evaluate_expression("[PRECISION, MAX_EXPONENT]", setup) == [24, 128]


@pytest.mark.parametrize("kind", list(inputs.KINDS)[:5])
def test_double_precision_statistics_have_the_bits_of_cpython(double_board, kind):
    for seed, column_count in enumerate([2, 14, 14]):
        rows = inputs.generate_table(kind, 20, column_count, seed)
        expression = "exercise.compute_statistics(rows)"
        actual = double_board.evaluate_expression(expression, "import exercise", rows=rows)
        assert actual == exercise.compute_statistics(rows)


@pytest.mark.parametrize("exponent", [0, 55, -55])
def test_single_precision_statistics_are_the_nearest_floats(single_board, exponent):
    rows = exercise.generate_table(20, 3, 1000, exponent)
    expression = "exercise.compute_statistics(rows)"
    actual = single_board.evaluate_expression(expression, "import exercise", rows=rows)
    doubles = flatten_numbers(exercise.compute_statistics(rows))
    assert flatten_numbers(actual) == [round_to_precision(x, "single") for x in doubles]


@pytest.mark.parametrize(
    ("interpreter", "exponent", "tolerance"),
    [(DOUBLE, exponent, 2**-42) for exponent in (0, 480, -480)]
    + [(SINGLE, exponent, 2**-13) for exponent in (0, 55, -55)],
)
def test_decompositions_agree_with_cpython(working_directory, interpreter, exponent, tolerance):
    board = make_board(interpreter, working_directory)
    expression = f"exercise.compute_decompositions({exponent})"
    actual = board.evaluate_expression(expression, "import exercise")
    assert_close(actual, exercise.compute_decompositions(exponent), tolerance)


@pytest.mark.parametrize("task", TASKS)
def test_single_precision_conformance_cases_pass(single_board, task):
    cases = generate_cases(task, "single")
    cases = [x for x in cases if len(x.request[TASKS[task].input_key][0]) <= MAX_CASE_WIDTH]
    requests = [case.request for case in cases]
    expression = "list(map(answer_request, requests))"
    replies = single_board.evaluate_expression(expression, ADAPTER, requests=requests)
    assert len(replies) == len(cases) > 0
    for case, reply in zip(cases, replies):
        report = TASKS[task].check_reply(case.request, reply)
        assert report.ok, f"{case.name}: {report}"


@pytest.mark.parametrize("interpreter", [DOUBLE, SINGLE])
@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("variance([-huge, huge])", "OverflowError"),
        ("svd([[huge] * 16])", "OverflowError"),
        ("PCA().fit([[1, 2], [3, float('nan')]])", "MissingValueError: row 1, column 1"),
    ],
)
def test_an_error_is_raised_in_place_of_infinity(working_directory, interpreter, call, message):
    huge = 1e308 if interpreter == DOUBLE else 1e38
    board = make_board(interpreter, working_directory)
    process = board.run_process(f"import refpca; huge = {huge}; refpca.{call}")
    assert message in process.stdout + process.stderr


@pytest.mark.parametrize("interpreter", [DOUBLE, SINGLE])
def test_a_model_from_a_board_loads_on_the_desktop(working_directory, interpreter):
    code = "import refpca; refpca.save(refpca.PCA().fit([[1], [2], [6]]), 'board.json')"
    make_board(interpreter, working_directory).run_code(code)
    assert refpca.load("board.json").hotelling_t2([[10]]) == [pytest.approx(7, rel=1e-5)]


def test_a_desktop_mean_between_two_single_floats_is_subtracted_exactly(single_board):
    rows = [[8388608.0], [8388609.0]]
    refpca.save(refpca.PCA().fit(rows), "model.json")
    expression = "refpca.load('model.json').transform(rows)"
    assert single_board.evaluate_expression(expression, rows=rows) == [[-0.5], [0.5]]


def test_a_constant_that_single_precision_rounds_raises_no_alarm(single_board):
    rows = [[float(i), 2.0 * i, 101325.3] for i in range(20)]
    refpca.save(refpca.PCA(1).fit(rows), "model.json")
    setup = "import refpca; model = refpca.load('model.json')"
    expression = (
        "[model.reconstruction_error(rows), model.compute_control_limits().reconstruction_error]"
    )
    errors, limit = single_board.evaluate_expression(expression, setup, rows=rows)
    assert max(errors) <= limit < 1e-6
