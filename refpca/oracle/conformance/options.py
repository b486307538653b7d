"""The options that determine the cases of a run. Python and the commands share them."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from math import frexp, fsum, hypot, ldexp
from statistics import variance

from ...core.complex_numbers import FIELDS, Rows
from ...core.errors import ParameterError
from ...core.parameters import validate_choice, validate_integer, validate_real
from ...core.precision import HALF, get_precision
from ..generators import CaseInput
from ..tasks import TASKS
from ..tasks.task import Request
from .case import Case, list_magnitudes, map_entries, validate_completeness_options
from .conditioning import is_relative_accuracy_attainable

MAX_EXPONENT = 1023
# For each kind of input, the axes whose lengths are its order: 0 for rows, 1 for columns.
ORDER_AXES = {"matrix": (0, 1), "data": (1,), "factors": (0,)}


class EmptyDomainError(ValueError):
    """The options admit no case."""

    def __str__(self) -> str:
        return "no case is in the domain: check the orders, max_exponent, only and exclude"


@dataclass(frozen=True, kw_only=True)
class CaseOptions:
    """A program's domain, the kind of its cases, and what is required of its replies.

    Attributes:
        task, precision, field, seed: the kind of case, and the seed of its random entries.
        min_order, max_order: bounds on both sides of a matrix, on the columns of a table, or on
            the factors of a rotation.
        max_exponent: each non-zero entry lies between 2^-max_exponent and 2^max_exponent.
        only: globs. If there are any, one must match a case's name, family or shape.
        exclude: globs, of which none may match.
        tolerance, min_digits, which: the options of the task's check.
        count: require only this many leading values.
        omit: the parts of a reply that are not required.
    """

    task: str = "pca"
    precision: str = "double"
    field: str = "real"
    seed: int = 0
    min_order: int = 1
    max_order: int | None = None
    max_exponent: int | None = None
    only: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    tolerance: float | None = None
    min_digits: float | None = None
    which: str | None = None
    count: int | None = None
    omit: list[str] | None = None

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
        validate_choice("task", self.task, TASKS)
        get_precision(self.precision)
        if type(self.seed) is not int:  # `Random` refuses NumPy's integers.
            object.__setattr__(self, "seed", validate_integer("seed", self.seed))
        if validate_choice("field", self.field, FIELDS) not in TASKS[self.task].fields:
            raise ParameterError("field", f"'real' for the task {self.task}", self.field)

    def clamp_order(self, order: int) -> int:
        """Return the supported order that is nearest to `order`."""
        return max(self.min_order, min(order, self.max_order or order))

    def is_selected(
        self, task: str, name: str, families: tuple[str, ...], shape: tuple[int, int]
    ) -> bool:
        """Return whether the orders, `only` and `exclude` admit a case, whatever its entries."""
        orders = [shape[axis] for axis in ORDER_AXES[TASKS[task].input_key]]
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

    def _fit_magnitudes(self, rows: Rows) -> Rows:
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

    def _fits_precision(self, rows: Rows) -> bool:
        """Return whether the precision's range holds an input and every value of its answer."""
        if self.precision != HALF.name:  # The others have the range for every generated case.
            return True
        magnitudes = list_magnitudes(rows)
        if TASKS[self.task].input_key == "data":  # No variance exceeds the total variance.
            return max([*magnitudes, fsum(map(variance, zip(*rows)))]) <= HALF.max_finite
        return hypot(*magnitudes) <= HALF.max_finite  # No value exceeds the Frobenius norm.

    def build_case(self, case_input: CaseInput, families: tuple[str, ...] = ()) -> Case | None:
        """Return the case that sends an input, scaled and rounded; None if it is not accepted."""
        rows = self._fit_magnitudes([list(row) for row in case_input.rows])
        if not self._fits_precision(rows):
            return None
        keys = {**case_input.options, "case": case_input.name, "precision": self.precision}
        if self.field == "complex":
            keys["field"] = self.field
        case = Case(case_input.name, case_input.probes, TASKS[self.task], [], keys, families)
        case = self.add_requirements(replace(case, rows=case.round_rows(rows)))
        return case if self.accepts_case(case) else None

    def add_requirements(self, case: Case) -> Case:
        """Return the case with the requirements in its request, so that a saved case has them."""
        keys: Request = {}
        for key in "tolerance", "min_digits", "which":
            if (value := getattr(self, key)) is None:
                continue
            if key not in case.task.option_keys:
                flag = "--" + key.replace("_", "-")
                raise ValueError(f"{flag} does not apply to the task {case.task.name}")
            keys[key] = value if key == "which" else validate_real(key, value)
        if self.count is not None:
            keys["count"] = validate_integer("count", self.count, minimum=1)
        if self.omit:
            keys["omit"] = [self.omit] if isinstance(self.omit, str) else list(self.omit)
        validate_completeness_options(case.task, keys)
        return replace(case, options=case.options | keys)

    def accepts_case(self, case: Case) -> bool:
        """Return whether a case is in the domain. Without `only`, "min_digits" narrows that."""
        if not self.contains_case(case):
            return False
        if self.only or case.options.get("min_digits") is None:
            return True
        return is_relative_accuracy_attainable(case)
