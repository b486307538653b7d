"""Random cases for each task: a shape, a family, and possibly a perturbation."""

from collections.abc import Iterator
from itertools import count

from ...core.complex_numbers import Rows
from ...core.types import Matrix
from ...linalg.svd import svd
from ..complex_generators import COMPLEX_VARIANTS
from ..conformance.case import Case
from ..conformance.gallery import TASK_INPUTS
from ..conformance.options import CaseOptions
from ..generators import SWITCH_SIZES, CaseInput, MatrixGenerator, mirror_upper_triangle
from ..tasks import TASKS, Task
from .families import FAMILIES, PERTURBATIONS, MatrixSpec

# Libraries change algorithm or block size at 16, 25, 32, 64 and 128, so each order is drawn from
# around one of these. A check costs order³, so large orders are drawn less often.
ORDER_RANGES = (
    [(1, 4), (5, 12)] * 8
    + [(15, 19)] * 14
    + [(24, 28), (31, 35)] * 8
    + [(63, 67)] * 3
    + [(127, 131)]
)
MAX_LONG_SIDE = 300  # Of a tall or a wide matrix.
MAX_FACTOR_COUNT = 6
MAX_VARIABLE_COUNT = 35  # Of a rotation, whose algorithms do not change with the size.
PERTURBATION_PROBABILITY = 0.5
# A shortcut for one structure at one size is too rare to be hit by chance. So every tenth case
# takes the next pair of a family and an order, square and unperturbed.
SWEEP_PERIOD = 10
SWEEP_ORDERS = [size + 1 for size in SWITCH_SIZES[:-1]]
# The sequence ends after this many consecutive cases outside the domain.
MAX_REJECTION_COUNT = 10_000
CASES_PER_SEED = 2**32
# For each kind of input: the fewest rows, and the highest power of an entry in its answer.
MIN_ROW_COUNTS = {"matrix": 1, "data": 2, "factors": 2}
DEGREES = {"matrix": 1, "data": 2, "factors": 4}
# An oblique rotation needs independent factors, and geomin's delta assumes loadings near 1.
MIN_SINGULAR_VALUE, MAX_SINGULAR_VALUE = 0.1, 20


def is_valid_input(task: Task, rows: Rows) -> bool:
    """Return whether a program for the task can be expected to solve these rows."""
    if len(rows) < MIN_ROW_COUNTS[task.input_key] or not rows[0]:
        return False
    if task.is_symmetric:
        return len(rows) == len(rows[0]) and rows == mirror_upper_triangle(rows)
    if task.input_key == "factors" and len(rows) > len(rows[0]):
        return False
    if task.name == "rotation":
        return all(MIN_SINGULAR_VALUE <= value <= MAX_SINGULAR_VALUE for value in svd(rows)[1])
    return True


def generate_random_cases(options: CaseOptions) -> Iterator[Case]:
    """Yield the cases in the domain, without end unless `only` names single cases.

    Each case has its own generator, so `only` and `exclude` do not change the others' inputs. A
    task's further request keys, such as "normalize", are drawn from those in its gallery.
    """
    task = TASKS[options.task]
    gallery_keys = [case.options for case in TASK_INPUTS[task.name](MatrixGenerator(0))]
    rejection_count = 0
    for index in count():
        rejection_count += 1
        if rejection_count > MAX_REJECTION_COUNT:
            return
        name = f"fuzz-{options.seed}-{index}"
        generator = MatrixGenerator(options.seed * CASES_PER_SEED + index, options.precision)
        shape, families = _choose_structure(generator, options, index)
        if options.field == "complex":
            families += (generator.draw_choice(list(COMPLEX_VARIANTS)),)
        if not options.is_selected(options.task, name, families, shape):
            continue
        spec = MatrixSpec(*shape, task.is_symmetric, 2 * generator.reach // DEGREES[task.input_key])
        rows = _draw_matrix(generator, spec, families)
        case_input = CaseInput(name, ", ".join(families), rows, generator.draw_choice(gallery_keys))
        if (case := options.build_case(case_input, families)) and is_valid_input(task, case.rows):
            rejection_count = 0
            yield case


def _choose_structure(
    generator: MatrixGenerator, options: CaseOptions, index: int
) -> tuple[tuple[int, int], tuple[str, ...]]:
    """Return a shape, and the names of a family and of its perturbation, if any."""
    task = TASKS[options.task]
    names = list(FAMILIES)
    sweep_index, phase = divmod(index, SWEEP_PERIOD)
    order_index, family_index = divmod(sweep_index, len(names))
    is_swept = phase == SWEEP_PERIOD - 1 and order_index < len(SWEEP_ORDERS)
    if is_swept and task.input_key != "factors":
        order = SWEEP_ORDERS[order_index]
        if options.clamp_order(order) == order:
            return (order, order), (names[family_index],)
    shape = _draw_shape(generator, options, task)
    family = generator.draw_choice(names)
    if generator.random() < PERTURBATION_PROBABILITY:
        return shape, (family, generator.draw_choice(list(PERTURBATIONS)))
    return shape, (family,)


def _draw_shape(generator: MatrixGenerator, options: CaseOptions, task: Task) -> tuple[int, int]:
    """Return a shape in the domain: square half of the time, and otherwise tall or wide."""
    clamp, min_row_count = options.clamp_order, MIN_ROW_COUNTS[task.input_key]
    if task.input_key == "factors":
        order = min(
            generator.draw_integer(*generator.draw_choice(ORDER_RANGES)), MAX_VARIABLE_COUNT
        )
        max_count = min(max(order, min_row_count), MAX_FACTOR_COUNT)
        factor_count = clamp(generator.draw_integer(min_row_count, max_count))
        return factor_count, max(order, factor_count)
    ranges = [(clamp(low), clamp(high)) for low, high in ORDER_RANGES if low <= clamp(high) <= high]
    low, high = generator.draw_choice(ranges or [(options.min_order, clamp(options.min_order + 4))])
    order = generator.draw_integer(low, high)
    row_count = column_count = order
    if not task.is_symmetric and generator.random() >= 0.5:
        # Libraries also change algorithm with the aspect ratio, at about 2 and at 10.
        long_side = min(generator.draw_choice((order + 1, 2 * order, 10 * order)), MAX_LONG_SIDE)
        row_count, column_count = generator.draw_choice(((long_side, order), (order, long_side)))
    if task.input_key == "matrix":
        row_count = clamp(row_count)
    return max(row_count, min_row_count), clamp(column_count)


def _draw_matrix(generator: MatrixGenerator, spec: MatrixSpec, families: tuple[str, ...]) -> Matrix:
    family, *perturbations = families
    rows = FAMILIES[family](generator, spec)
    if spec.symmetric:
        rows = mirror_upper_triangle(rows)
    for perturbation in perturbations:
        if perturbation in COMPLEX_VARIANTS:
            rows = COMPLEX_VARIANTS[perturbation](generator, rows, spec.symmetric)
        else:
            rows = PERTURBATIONS[perturbation](generator, spec, rows)
    return rows
