"""The fixed cases of the conformance protocol."""

from collections.abc import Iterator
from dataclasses import replace

from ...core.types import Parameter
from ..complex_generators import generate_complex_gallery
from ..generators import SWITCH_SIZES, CaseInput, MatrixGenerator
from ..tasks import TASKS
from .case import Case
from .domain import INPUT_RULES
from .options import CaseOptions, EmptyDomainError
from .structures import draw_diagonal_matrix, draw_scaled_matrix

FAMILY_ORDER = 12  # That of LAPACK's families, unless the domain excludes it.


def generate_cases(
    task: str = "pca", precision: str = "double", seed: int = 0, **options: Parameter
) -> list[Case]:
    """Return the gallery of a task. Every input is a number of the given `precision`.

    Args:
        options: the other attributes of `CaseOptions`, such as `max_order` or `tolerance`.

    Raises:
        ValueError: if an option is invalid, or no case is in the domain.

    >>> [case] = generate_cases("svd", only="one-by-one")
    >>> case.request["matrix"], case.check_reply({"u": [[1]], "s": [3], "vt": [[-1]]}).ok
    ([[-3.0]], True)
    """
    return build_gallery(CaseOptions(task=task, precision=precision, seed=seed, **options))


def build_gallery(options: CaseOptions) -> list[Case]:
    """Return the cases in the domain. Of those with one name, the first is kept."""
    cases: dict[str, Case] = {}
    case_inputs = _generate_inputs(options)
    if options.field == "complex":
        generator, order = options.create_generator(options.seed), options.clamp_order(FAMILY_ORDER)
        symmetric = INPUT_RULES[options.task].symmetric
        case_inputs = generate_complex_gallery(generator, case_inputs, order, symmetric)
    for case_input in case_inputs:
        name, shape = case_input.name, (len(case_input.rows), len(case_input.rows[0]))
        is_selected = name not in cases and options.is_selected(options.task, name, (), shape)
        if is_selected and options.fits_precision(case_input):
            case = options.build_case(case_input)
            if options.accepts_case(case):
                cases[case.name] = case
    if not cases:
        raise EmptyDomainError
    return list(cases.values())


def _generate_inputs(options: CaseOptions) -> Iterator[CaseInput]:
    rules = INPUT_RULES[options.task]
    generator = options.create_generator(options.seed)
    case_inputs = TASKS[options.task].generate_cases(generator)
    if rules.order_axes == (1,):  # The leading columns of a table probe the same fault.
        for table in case_inputs:
            yield replace(table, rows=[row[: options.max_order] for row in table.rows])
        return
    yield from case_inputs
    if not rules.has_factor_rows:
        order = options.clamp_order(FAMILY_ORDER)
        yield from _generate_structured_inputs(generator, order, rules.symmetric)
        yield from generator.generate_lapack_families(order, 0 if rules.symmetric else order)


def _generate_structured_inputs(
    generator: MatrixGenerator, order: int, symmetric: bool
) -> Iterator[CaseInput]:
    rows = draw_scaled_matrix(generator, order, order, symmetric)
    yield CaseInput("scaled", "small values that the entries determine to every digit", rows)
    for threshold in SWITCH_SIZES:
        size = threshold + 1
        probes = f"the pairing of values and vectors for sizes above {threshold}"
        yield CaseInput(f"diagonal-{size}", probes, draw_diagonal_matrix(generator, size, size))
