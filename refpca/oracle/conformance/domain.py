"""The inputs that a task accepts, and those that a program declares that it supports."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import frexp, ldexp

from ...core.complex_numbers import Rows
from ...core.errors import ParameterError
from ...core.parameters import validate_integer
from ...linalg.svd import svd
from ..generators import mirror_upper_triangle
from .case import Case, list_magnitudes, map_entries

MAX_EXPONENT = 1023


@dataclass(frozen=True)
class InputRules:
    """The valid inputs of a task.

    Attributes:
        order_axes: the axes whose lengths are the order: 0 for rows, 1 for columns.
        symmetric: whether the matrix must be symmetric, or Hermitian.
        min_row_count: the fewest rows.
        degree: the highest power of an entry that the answer or its criterion contains.
        has_factor_rows: whether the rows are a few factors, no more than there are columns.
        singular_value_range: if given, the (minimum, maximum) of every singular value.
    """

    order_axes: tuple[int, ...]
    symmetric: bool = False
    min_row_count: int = 1
    degree: int = 1
    has_factor_rows: bool = False
    singular_value_range: tuple[float, float] | None = None

    def is_valid_input(self, rows: Rows) -> bool:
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


INPUT_RULES = {
    "eigen": InputRules((0, 1), symmetric=True),
    "svd": InputRules((0, 1)),
    "pca": InputRules((1,), min_row_count=2, degree=2),
    "covariance": InputRules((1,), min_row_count=2, degree=2),
    "varimax": InputRules((0,), min_row_count=2, degree=4, has_factor_rows=True),
    # An oblique rotation needs independent factors, and geomin's delta assumes loadings near 1.
    "rotation": InputRules(
        (0,), min_row_count=2, degree=4, has_factor_rows=True, singular_value_range=(0.1, 20)
    ),
}


@dataclass(frozen=True, kw_only=True)
class Domain:
    """The inputs that a program supports.

    Attributes:
        min_order, max_order: bounds on both sides of a matrix, on the columns of a table, or on
            the factors of a rotation.
        max_exponent: each non-zero entry lies between 2^-max_exponent and 2^max_exponent.
        only: globs. If there are any, one must match a case's name, family or shape.
        exclude: globs, of which none may match.
    """

    min_order: int = 1
    max_order: int | None = None
    max_exponent: int | None = None
    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        validate_integer("min_order", self.min_order, minimum=1)
        if self.max_order is not None:
            validate_integer("max_order", self.max_order, minimum=self.min_order)
        if self.max_exponent is not None:
            validate_integer("max_exponent", self.max_exponent, 1, MAX_EXPONENT)
        for name in "only", "exclude":
            globs = getattr(self, name) or ()
            is_collection = isinstance(globs, (list, tuple, set, frozenset))
            patterns = tuple(globs) if is_collection else (globs,)
            if not all(isinstance(pattern, str) for pattern in patterns):
                raise ParameterError(name, "a glob or a list of globs", globs)
            object.__setattr__(self, name, patterns)

    def clamp_order(self, order: int) -> int:
        """Return the supported order that is nearest to `order`."""
        return max(self.min_order, min(order, self.max_order or order))

    def is_selected(
        self, task: str, name: str, families: tuple[str, ...], shape: tuple[int, int]
    ) -> bool:
        """Return whether the orders, `only` and `exclude` admit a case, whatever its entries."""
        orders = [shape[axis] for axis in INPUT_RULES[task].order_axes]
        if any(order != self.clamp_order(order) for order in orders):
            return False
        row_count, column_count = shape
        shape_name = "tall" if row_count > column_count else "wide"
        labels = name, *families, f"shape:{'square' if row_count == column_count else shape_name}"

        def has_match(patterns: tuple[str, ...]) -> bool:
            return any(fnmatchcase(label, pattern) for label in labels for pattern in patterns)

        return (not self.only or has_match(self.only)) and not has_match(self.exclude)

    def contains_case(self, case: Case) -> bool:
        """Return whether the program supports the case."""
        if self.max_exponent is not None:
            limit = ldexp(1.0, self.max_exponent)
            if not all(1 / limit <= x <= limit for x in list_magnitudes(case.rows)):
                return False
        shape = len(case.rows), len(case.rows[0])
        return self.is_selected(case.task.name, case.name, case.families, shape)

    def fit_magnitudes(self, rows: Rows) -> Rows:
        """Scale by the least power of 2 that meets `max_exponent`, and zero what stays too small.

        A huge or a tiny matrix thus probes the edge of the declared range.
        """
        if self.max_exponent is None or not (magnitudes := list_magnitudes(rows)):
            return rows
        min_shift = 1 - self.max_exponent - frexp(min(magnitudes))[1]
        max_shift = self.max_exponent - frexp(max(magnitudes))[1]
        shift = min(max(0, min_shift), max_shift)
        smallest = ldexp(1.0, -self.max_exponent)
        scaled = map_entries(lambda x: ldexp(x, shift), rows)
        return map_entries(lambda x: x if abs(x) >= smallest else 0.0, scaled)
