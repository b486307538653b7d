"""The fixed cases of the conformance protocol."""

__lazy_modules__ = ["refpca.rotation.driver"]

from collections.abc import Iterator
from dataclasses import replace
from math import ldexp

from ...core.types import Matrix, NumberRows, Parameter
from ...rotation.driver import ROTATION_METHODS
from ..complex_generators import generate_complex_gallery
from ..generators import (
    SWITCH_SIZES,
    CaseInput,
    MatrixGenerator,
    make_wilkinson_matrix,
    multiply_reproducibly,
    scale_matrix,
)
from ..lecture_data import DIAMANTIDIS, MENKE_1, MENKE_2, MENKE_2_ROUNDED, MOBASHER
from ..tasks import TASKS
from ..tasks.task import Request
from .case import Case
from .options import CaseOptions, EmptyDomainError

FAMILY_ORDER = 12  # That of LAPACK's families, unless the domain excludes it.
SMALLEST_TABLES = (
    CaseInput("two-rows", "the least data that have a variance", [[1, 2], [3, 5]]),
    CaseInput("one-column", "a single variable", [[1], [2], [4]]),
)
CONSTANT_COLUMN = CaseInput(
    "constant-column", "a mean that must be rounded", [[1, 0.1], [2, 0.1], [4, 0.1]]
)
# From no rotation, and from Varimax, normalized geomin descends to a local minimum.
GEOMIN_TRAP = [
    [0.6, 0.6, 0.6, 0.6, 0.6, 0.6, 0.6],
    [-0.3, -0.4, 0.4, 0.3, -0.2, 0.0, 0.5],
    [-0.2, -0.1, 0.1, -0.1, 0.2, -0.3, 0.2],
]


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
        generator = MatrixGenerator(options.seed, options.precision)
        order, symmetric = options.clamp_order(FAMILY_ORDER), TASKS[options.task].is_symmetric
        case_inputs = generate_complex_gallery(generator, case_inputs, order, symmetric)
    for case_input in case_inputs:
        name, shape = case_input.name, (len(case_input.rows), len(case_input.rows[0]))
        is_selected = name not in cases and options.is_selected(options.task, name, (), shape)
        if is_selected and (case := options.build_case(case_input)):
            cases[name] = case
    if not cases:
        raise EmptyDomainError
    return list(cases.values())


def _generate_inputs(options: CaseOptions) -> Iterator[CaseInput]:
    task, generator = TASKS[options.task], MatrixGenerator(options.seed, options.precision)
    for case in TASK_INPUTS[task.name](generator):
        if task.input_key == "data":  # The leading columns of a table probe the same fault.
            case = replace(case, rows=[row[: options.max_order] for row in case.rows])
        yield case
    if task.input_key == "matrix":
        order = options.clamp_order(FAMILY_ORDER)
        rows = generator.draw_scaled(order, order, task.is_symmetric)
        yield CaseInput("scaled", "small values that the entries determine to every digit", rows)
        for threshold in SWITCH_SIZES:
            size = threshold + 1
            probes = f"the pairing of values and vectors for sizes above {threshold}"
            yield CaseInput(f"diagonal-{size}", probes, generator.draw_diagonal(size, size))
        yield from generator.generate_lapack_families(order, 0 if task.is_symmetric else order)


def _generate_pca_inputs(generator: MatrixGenerator) -> Iterator[CaseInput]:
    draw_uniform, bits = generator.draw_uniform, generator.bits
    yield CaseInput("diamantidis", "the lecture's example", DIAMANTIDIS)
    yield CaseInput("mobasher", "the lecture's example", MOBASHER)
    yield from SMALLEST_TABLES
    wide: NumberRows = [[1, 2, 3, 4], [2, 0, 1, 7], [5, 1, 1, 0]]
    yield CaseInput("negative-variance", "a zero variance in wide data", wide)
    yield CONSTANT_COLUMN
    yield CaseInput("all-constant", "no variance at all", [[1, 2]] * 4)
    yield CaseInput(
        "dependent-column", "rank deficiency", [[1, 2, 3], [2, 1, 3], [4, 4, 8], [0, 5, 5]]
    )
    yield CaseInput("equal-variances", "any basis is valid", [[1, 0], [-1, 0], [0, 1], [0, -1]])
    ill_conditioned: NumberRows = [[1, 1], [-1, -1], [1e-9, -1e-9], [-1e-9, 1e-9]] * 5
    yield CaseInput("squared-condition", "digits lost by forming the covariance", ill_conditioned)

    offset = 1e9 if bits > 23 else min(1e4, ldexp(1.0, bits))
    integers = [[offset + i % 5, offset + i % 2] for i in range(20)]
    yield CaseInput("offset-integers", "cancellation at an offset", integers)
    for exponent in bits // 4, bits // 3, bits // 2:
        rows = scale_matrix(draw_uniform(200, 5), 1, ldexp(1.0, exponent))
        yield CaseInput(f"offset-2^{exponent}", "cancellation at an offset", rows)
    rows = scale_matrix(draw_uniform(6, 15), 1, ldexp(1.0, bits // 2))
    yield CaseInput("offset-wide", "centering of wide data", rows)

    yield CaseInput("tall", "many rows", draw_uniform(500, 8))
    yield CaseInput("square", "as many rows as columns", draw_uniform(10, 10))
    yield CaseInput("wide", "more columns than rows", draw_uniform(8, 40))
    yield CaseInput(
        "rank-two", "many zero variances", generator.draw_with_spectrum([3.0, 1.0], 40, 7)
    )
    graded = [
        [ldexp(x, bits // 4 * (j - 2)) for j, x in enumerate(row)] for row in draw_uniform(50, 5)
    ]
    yield CaseInput("graded-columns", "columns of very different scale", graded)
    for name, values in generator.generate_spectra(6):
        rows = generator.draw_with_spectrum(values, 40, 6)
        yield CaseInput(f"spectrum-{name}", f"LAPACK's {name} singular values", rows)
    factor = ldexp(1.0, generator.reach)
    yield CaseInput("huge", "overflow", scale_matrix(draw_uniform(30, 4), factor))
    yield CaseInput(
        "tiny", "underflow and absolute tolerances", scale_matrix(draw_uniform(30, 4), 1 / factor)
    )
    yield from generator.generate_threshold_cases(symmetric=False)


def _generate_eigen_inputs(generator: MatrixGenerator) -> Iterator[CaseInput]:
    yield CaseInput("one-by-one", "the smallest problem", [[-3]])
    yield CaseInput(
        "repeated", "orthonormal vectors for a double value", [[2, 1, 1], [1, 2, 1], [1, 1, 2]]
    )
    yield CaseInput("zero-diagonal", "values of equal size and opposite sign", [[0, 1], [1, 0]])
    yield CaseInput(
        "absolute-tolerance", "a stopping test in absolute terms", [[2e-8, 1e-8], [1e-8, 2e-8]]
    )
    yield CaseInput(
        "cancelling-tangent", "a tiny rotation angle", [[1e4, 1, 1], [1, 2, 1], [1, 1, 3]]
    )
    graded = [[2, 1e8, 1e16], [1e8, 2e16, 1e24], [1e16, 1e24, 2e32]]
    yield CaseInput("graded", "small values beside large ones", graded)
    yield CaseInput("diamantidis", "the lecture's covariance matrix", [[2.96, 1.68], [1.68, 1.04]])
    yield CaseInput(
        "wilkinson", "pairs of values that agree to 14 digits", make_wilkinson_matrix(10)
    )
    yield CaseInput("rank-two", "many zero values", generator.draw_with_spectrum([3.0, -1.0], 8))
    yield from generator.generate_lapack_families(12)
    yield from generator.generate_threshold_cases(symmetric=True)
    yield from generator.generate_block_cases(symmetric=True)


def _generate_svd_inputs(generator: MatrixGenerator) -> Iterator[CaseInput]:
    yield CaseInput("one-by-one", "a negative entry", [[-3]])
    yield CaseInput("equal-columns", "0/0 in a rotation", [[3, 3], [5, 5]])
    yield CaseInput("zero-row", "0/0 in a rotation", [[0, 0], [3, 4]])
    yield CaseInput(
        "zero-diagonal", "a bidiagonal form with zeros", [[0, 1, 0], [0, 0, 2], [0, 0, 0]]
    )
    yield CaseInput("one-row", "a single row", [[1, 2, 3]])
    yield CaseInput("one-column", "a single column", [[1], [2], [3]])
    yield CaseInput("wide", "only min(m, n) values exist", [[1, 2, 3, 4], [2, 0, 1, 7]])
    yield CaseInput("wide-random", "more columns than rows", generator.draw_uniform(6, 25))
    yield CaseInput("tall-random", "many more rows than columns", generator.draw_uniform(60, 5))
    yield CaseInput("rank-two", "many zero values", generator.draw_with_spectrum([3.0, 1.0], 9, 7))
    yield from generator.generate_lapack_families(12, 9)
    yield from generator.generate_threshold_cases(symmetric=False)
    yield from generator.generate_block_cases(symmetric=False)


def _generate_covariance_inputs(generator: MatrixGenerator) -> Iterator[CaseInput]:
    draw_uniform, bits = generator.draw_uniform, generator.bits
    yield CaseInput("diamantidis", "the lecture's example", DIAMANTIDIS)
    yield from SMALLEST_TABLES
    yield CONSTANT_COLUMN
    yield CaseInput("wide", "more columns than rows", draw_uniform(4, 9))
    yield CaseInput("tall", "many rows", draw_uniform(2000, 3))
    for exponent in bits // 4, bits // 3, bits // 2:
        rows = scale_matrix(draw_uniform(200, 4), 1, ldexp(1.0, exponent))
        yield CaseInput(f"offset-2^{exponent}", "cancellation at an offset", rows)
    hidden = [[ldexp(x, bits), y + ldexp(1.0, bits // 2)] for x, y in draw_uniform(50, 2)]
    yield CaseInput("offset-beside-large", "cancellation in a column of small variance", hidden)
    graded = [
        [ldexp(x, bits // 2 * (j - 1)) for j, x in enumerate(row)] for row in draw_uniform(50, 3)
    ]
    yield CaseInput("graded-columns", "columns of very different scale", graded)
    factor = ldexp(1.0, generator.reach)
    yield CaseInput("huge", "overflow", scale_matrix(draw_uniform(30, 4), factor))
    yield CaseInput("tiny", "underflow", scale_matrix(draw_uniform(30, 4), 1 / factor))
    yield from generator.generate_threshold_cases(symmetric=False)


def _draw_simple_structure(generator: MatrixGenerator, count: int) -> Matrix:
    """Return `count` factors with four large loadings each, after a random orthogonal rotation."""
    simple = scale_matrix(generator.draw_uniform(count, 4 * count), 0.2)
    for j in range(4 * count):
        simple[j % count][j] += 0.7
    return multiply_reproducibly(generator.draw_orthonormal(count, count), simple)


def _generate_varimax_inputs(generator: MatrixGenerator) -> Iterator[CaseInput]:
    def make_case(name: str, probes: str, factors: NumberRows, normalize: bool = True) -> CaseInput:
        return CaseInput(name, probes, factors, {"normalize": normalize})

    yield make_case("menke-1", "a start at the minimum", MENKE_1)
    yield make_case("menke-2", "an iteration that oscillates", MENKE_2)
    yield make_case("menke-2-rounded", "an iteration that oscillates", MENKE_2_ROUNDED)
    yield make_case("turned-axes", "an iteration that oscillates", [[0.8, 0.6], [-0.6, 0.8]])
    yield make_case("already-simple", "a start at the maximum", [[1, 1, 0, 0], [0, 0, 1, 1]])
    yield make_case(
        "zero-variable", "0/0 in the normalization", [[0.7, 0.6, 0, 0.3], [0.4, -0.5, 0, 0.6]]
    )
    for count in 2, 3, 5:
        mixed = _draw_simple_structure(generator, count)
        name = f"{count}-factors"
        yield make_case(name, "recovering a simple structure", mixed)
        yield make_case(f"{name}-raw", "the same without normalization", mixed, normalize=False)
        small = scale_matrix(mixed, 0.01)
        yield make_case(f"{name}-small-raw", "absolute tolerances", small, normalize=False)


def _generate_rotation_inputs(generator: MatrixGenerator) -> Iterator[CaseInput]:
    """Yield every method with and without Kaiser normalization, and inputs that trap optimizers."""

    def make_case(
        name: str, probes: str, factors: NumberRows, method: str, normalize: bool
    ) -> CaseInput:
        options: Request = {"method": method, "normalize": normalize}
        if method == "promax":
            options["normalize_target"] = normalize
        return CaseInput(f"{method}-{name}", probes, factors, options)

    factors = _draw_simple_structure(generator, 4)
    # Unequal communalities and factor variances make the methods and their conventions differ.
    factors = [[x * (1 - j / 24) for j, x in enumerate(factor)] for factor in factors]
    for method in ROTATION_METHODS:
        yield make_case("kaiser", "the definition of the method", factors, method, True)
        yield make_case("raw", "the same without normalization", factors, method, False)
    options: Request = {"method": "promax", "normalize": True, "normalize_target": False}
    yield CaseInput("promax-raw-target", "the promax of base R", factors, options)
    for method in "quartimax", "oblimin":
        yield make_case("stationary", "a start where the gradient is 0", MENKE_1, method, False)
        yield make_case("small", "absolute tolerances", scale_matrix(factors, 0.01), method, False)
    with_zero = [[*factor, 0.0] for factor in factors]
    yield make_case("zero-variable", "0/0 in the normalization", with_zero, "oblimin", True)
    yield make_case("local-optimum", "a single start", GEOMIN_TRAP, "geomin", True)


TASK_INPUTS = {
    "pca": _generate_pca_inputs,
    "eigen": _generate_eigen_inputs,
    "svd": _generate_svd_inputs,
    "covariance": _generate_covariance_inputs,
    "varimax": _generate_varimax_inputs,
    "rotation": _generate_rotation_inputs,
}
