"""Random cases for each task: a shape, a family, and possibly a perturbation."""

from collections.abc import Callable, Iterator
from itertools import count

from ...core.types import Matrix
from ..complex_generators import COMPLEX_VARIANTS
from ..conformance.case import Case
from ..conformance.domain import INPUT_RULES, InputRules
from ..conformance.options import CaseOptions
from ..conformance.structures import draw_diagonal_matrix, draw_scaled_matrix
from ..generators import SWITCH_SIZES, CaseInput, MatrixGenerator, mirror_upper_triangle
from ..tasks import TASKS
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

ALL_FAMILIES: dict[str, Callable[[MatrixGenerator, MatrixSpec], Matrix]] = {
    **FAMILIES,
    "diagonal": lambda generator, spec: draw_diagonal_matrix(
        generator, spec.row_count, spec.column_count
    ),
    "scaled": lambda generator, spec: draw_scaled_matrix(
        generator, spec.row_count, spec.column_count, spec.symmetric
    ),
}


def generate_random_cases(options: CaseOptions) -> Iterator[Case]:
    """Yield the cases in the domain, without end unless `only` names single cases.

    Each case has its own generator, so `only` and `exclude` do not change the others' inputs. A
    task's further request keys, such as "normalize", are drawn from those in its gallery.
    """
    gallery_keys = [case.options for case in TASKS[options.task].generate_cases(MatrixGenerator(0))]
    rules = INPUT_RULES[options.task]
    rejection_count = 0
    for index in count():
        rejection_count += 1
        if rejection_count > MAX_REJECTION_COUNT:
            return
        name = f"fuzz-{options.seed}-{index}"
        generator = options.create_generator(options.seed * CASES_PER_SEED + index)
        shape, families = _choose_structure(generator, options, index)
        if options.field == "complex":
            families += (generator.draw_choice(list(COMPLEX_VARIANTS)),)
        if not options.is_selected(options.task, name, families, shape):
            continue
        spec = MatrixSpec(*shape, rules.symmetric, 2 * generator.reach // rules.degree)
        rows = _draw_matrix(generator, spec, families)
        case_input = CaseInput(name, ", ".join(families), rows, generator.draw_choice(gallery_keys))
        if not options.fits_precision(case_input):
            continue
        case = options.build_case(case_input, families)
        if rules.is_valid_input(case.rows) and options.accepts_case(case):
            rejection_count = 0
            yield case


def _choose_structure(
    generator: MatrixGenerator, options: CaseOptions, index: int
) -> tuple[tuple[int, int], tuple[str, ...]]:
    """Return a shape, and the names of a family and of its perturbation, if any."""
    rules = INPUT_RULES[options.task]
    names = list(ALL_FAMILIES)
    sweep_index, phase = divmod(index, SWEEP_PERIOD)
    order_index, family_index = divmod(sweep_index, len(names))
    if phase == SWEEP_PERIOD - 1 and order_index < len(SWEEP_ORDERS) and not rules.has_factor_rows:
        order = SWEEP_ORDERS[order_index]
        if options.clamp_order(order) == order:
            return (order, order), (names[family_index],)
    shape = _draw_shape(generator, options, rules)
    family = generator.draw_choice(names)
    if generator.random() < PERTURBATION_PROBABILITY:
        return shape, (family, generator.draw_choice(list(PERTURBATIONS)))
    return shape, (family,)


def _draw_shape(
    generator: MatrixGenerator, options: CaseOptions, rules: InputRules
) -> tuple[int, int]:
    """Return a shape in the domain: square half of the time, and otherwise tall or wide."""
    clamp = options.clamp_order
    if rules.has_factor_rows:
        order = min(
            generator.draw_integer(*generator.draw_choice(ORDER_RANGES)), MAX_VARIABLE_COUNT
        )
        max_count = min(max(order, rules.min_row_count), MAX_FACTOR_COUNT)
        factor_count = clamp(generator.draw_integer(rules.min_row_count, max_count))
        return factor_count, max(order, factor_count)
    ranges = [(clamp(low), clamp(high)) for low, high in ORDER_RANGES if low <= clamp(high) <= high]
    low, high = generator.draw_choice(ranges or [(options.min_order, clamp(options.min_order + 4))])
    order = generator.draw_integer(low, high)
    row_count = column_count = order
    if not rules.symmetric and generator.random() >= 0.5:
        # Libraries also change algorithm with the aspect ratio, at about 2 and at 10.
        long_side = min(generator.draw_choice((order + 1, 2 * order, 10 * order)), MAX_LONG_SIDE)
        row_count, column_count = generator.draw_choice(((long_side, order), (order, long_side)))
    if 0 in rules.order_axes:
        row_count = clamp(row_count)
    return max(row_count, rules.min_row_count), clamp(column_count)


def _draw_matrix(generator: MatrixGenerator, spec: MatrixSpec, families: tuple[str, ...]) -> Matrix:
    family, *perturbations = families
    rows = ALL_FAMILIES[family](generator, spec)
    if spec.symmetric:
        rows = mirror_upper_triangle(rows)
    for perturbation in perturbations:
        if perturbation in COMPLEX_VARIANTS:
            rows = COMPLEX_VARIANTS[perturbation](generator, rows, spec.symmetric)
        else:
            rows = PERTURBATIONS[perturbation](generator, spec, rows)
    return rows
