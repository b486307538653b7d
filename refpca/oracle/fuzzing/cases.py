"""Random cases for each task: a shape, a family, and possibly a perturbation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from ...core.parameters import validate_choice
from ...core.precision import round_matrix
from ...core.types import Matrix
from ...linalg.svd import svd
from ..conformance.gallery import Case, build_case
from ..generators import CaseInput, MatrixGenerator, mirror_upper_triangle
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


@dataclass(frozen=True)
class InputDomain:
    """The valid inputs of a task.

    Attributes:
        symmetric: whether the matrix must be symmetric.
        min_row_count: the fewest rows.
        degree: the highest power of an entry that the answer or its criterion contains.
        has_factor_rows: whether the rows are a few factors, no more than there are columns.
        singular_value_range: if given, the (minimum, maximum) of every singular value.
    """

    symmetric: bool = False
    min_row_count: int = 1
    degree: int = 1
    has_factor_rows: bool = False
    singular_value_range: tuple[float, float] | None = None

    def is_valid_input(self, rows: Matrix) -> bool:
        """Return whether the rows are a valid input."""
        if len(rows) < self.min_row_count or not rows[0]:
            return False
        if self.symmetric:
            return len(rows) == len(rows[0]) and rows == mirror_upper_triangle(rows)
        if self.has_factor_rows and len(rows) > len(rows[0]):
            return False
        if self.singular_value_range is None:
            return True
        _, singular_values, _ = svd(rows)
        minimum, maximum = self.singular_value_range
        return all(minimum <= value <= maximum for value in singular_values)


DOMAINS = {
    "eigen": InputDomain(symmetric=True),
    "svd": InputDomain(),
    "pca": InputDomain(min_row_count=2, degree=2),
    "covariance": InputDomain(min_row_count=2, degree=2),
    "varimax": InputDomain(min_row_count=2, degree=4, has_factor_rows=True),
    # An oblique rotation needs independent factors, and geomin's delta assumes loadings near 1.
    "rotation": InputDomain(
        min_row_count=2, degree=4, has_factor_rows=True, singular_value_range=(0.1, 20)
    ),
}


def generate_random_cases(task_name: str, precision: str, seed: int) -> Iterator[Case]:
    """Yield an endless sequence of cases, which the seed determines.

    A task's further request keys, such as "normalize", are drawn from those in its gallery.

    Raises:
        ParameterError: if the task or the precision is unknown.
    """
    task = TASKS[validate_choice("task", task_name, DOMAINS)]
    domain = DOMAINS[task_name]
    generator = MatrixGenerator(seed, precision)
    gallery_options = [case.options for case in task.generate_cases(MatrixGenerator(0))]
    for index in count():
        probes, rows = draw_structured_matrix(generator, draw_matrix_spec(generator, domain))
        if domain.is_valid_input(round_matrix(rows, precision)):
            options = generator.draw_choice(gallery_options)
            yield build_case(
                task, CaseInput(f"fuzz-{seed}-{index}", probes, rows, options), precision
            )


def draw_matrix_spec(generator: MatrixGenerator, domain: InputDomain) -> MatrixSpec:
    """Return a valid shape: square half of the time, and otherwise tall or wide."""
    order = max(generator.draw_integer(*generator.draw_choice(ORDER_RANGES)), domain.min_row_count)
    if domain.has_factor_rows:
        factor_count = generator.draw_integer(domain.min_row_count, min(order, MAX_FACTOR_COUNT))
        shape = factor_count, min(order, MAX_VARIABLE_COUNT)
    elif domain.symmetric or generator.random() < 0.5:
        shape = order, order
    else:
        # Libraries also change algorithm with the aspect ratio, at about 2 and at 10.
        long_side = min(generator.draw_choice((order + 1, 2 * order, 10 * order)), MAX_LONG_SIDE)
        shape = generator.draw_choice(((long_side, order), (order, long_side)))
    return MatrixSpec(*shape, domain.symmetric, 2 * generator.reach // domain.degree)


def draw_structured_matrix(generator: MatrixGenerator, spec: MatrixSpec) -> tuple[str, Matrix]:
    """Return a description of the structure that was chosen, and the matrix."""
    description = generator.draw_choice(list(FAMILIES))
    rows = FAMILIES[description](generator, spec)
    if spec.symmetric:
        rows = mirror_upper_triangle(rows)
    if generator.random() < PERTURBATION_PROBABILITY:
        perturbation = generator.draw_choice(list(PERTURBATIONS))
        rows = PERTURBATIONS[perturbation](generator, spec, rows)
        description += f", {perturbation}"
    return description, rows
