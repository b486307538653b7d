"""The options that determine the cases of a run. Python and the commands share them."""

from dataclasses import dataclass, replace
from math import fsum, hypot
from statistics import variance

from ...core.complex_numbers import FIELDS
from ...core.errors import ParameterError
from ...core.parameters import validate_choice, validate_integer, validate_real
from ...core.precision import HALF, get_precision
from ..generators import CaseInput, MatrixGenerator
from ..tasks import TASKS
from ..tasks.task import Request, Task
from .case import Case, list_magnitudes, validate_completeness_options
from .conditioning import is_relative_accuracy_attainable
from .domain import INPUT_RULES, Domain


class EmptyDomainError(ValueError):
    """The options admit no case."""

    def __str__(self) -> str:
        return "no case is in the domain: check the orders, max_exponent, only and exclude"


@dataclass(frozen=True, kw_only=True)
class CaseOptions(Domain):
    """A program's domain, the kind of its cases, and what is required of its replies.

    Attributes:
        task, precision, field, seed: the kind of case, and the seed of its random entries.
        tolerance, min_digits, which: the options of the task's check.
        count: require only this many leading values.
        omit: the parts of a reply that are not required.
    """

    task: str = "pca"
    precision: str = "double"
    field: str = "real"
    seed: int = 0
    tolerance: float | None = None
    min_digits: float | None = None
    which: str | None = None
    count: int | None = None
    omit: list[str] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        validate_choice("task", self.task, TASKS)
        get_precision(self.precision)
        if type(self.seed) is not int:  # `Random` refuses NumPy's integers.
            object.__setattr__(self, "seed", validate_integer("seed", self.seed))
        if validate_choice("field", self.field, FIELDS) not in TASKS[self.task].fields:
            raise ParameterError("field", f"'real' for the task {self.task}", self.field)

    def create_generator(self, seed: int) -> MatrixGenerator:
        """Return a source of matrices of this precision."""
        return MatrixGenerator(seed, self.precision)

    def fits_precision(self, case_input: CaseInput) -> bool:
        """Return whether the precision's range holds an input and every value of its answer."""
        if self.precision != HALF.name:  # The others have the range for every generated case.
            return True
        fitted = self.fit_magnitudes([list(row) for row in case_input.rows])
        magnitudes = list_magnitudes(fitted)
        if INPUT_RULES[self.task].degree == 2:  # No variance exceeds the total variance.
            return max([*magnitudes, fsum(map(variance, zip(*fitted)))]) <= HALF.max_finite
        return hypot(*magnitudes) <= HALF.max_finite  # No value exceeds the Frobenius norm.

    def build_case(self, case_input: CaseInput, families: tuple[str, ...] = ()) -> Case:
        """Return the case that sends an input, scaled into the domain and rounded."""
        keys = {**case_input.options, "case": case_input.name, "precision": self.precision}
        if self.field == "complex":
            keys["field"] = self.field
        case = Case(case_input.name, case_input.probes, TASKS[self.task], [], keys, families)
        rows = self.fit_magnitudes([list(row) for row in case_input.rows])
        return self.add_requirements(replace(case, rows=case.round_rows(rows)))

    def add_requirements(self, case: Case) -> Case:
        """Return the case with the requirements in its request, so that a saved case has them."""
        return replace(case, options=case.options | self._list_requirements(case.task))

    def _list_requirements(self, task: Task) -> Request:
        keys: Request = {}
        for key in "tolerance", "min_digits", "which":
            if (value := getattr(self, key)) is None:
                continue
            if key not in task.option_keys:
                raise ValueError(
                    f"--{key.replace('_', '-')} does not apply to the task {task.name}"
                )
            keys[key] = value if key == "which" else validate_real(key, value)
        if self.count is not None:
            keys["count"] = validate_integer("count", self.count, minimum=1)
        if self.omit:
            keys["omit"] = [self.omit] if isinstance(self.omit, str) else list(self.omit)
        validate_completeness_options(task, keys)
        return keys

    def accepts_case(self, case: Case) -> bool:
        """Return whether a case is in the domain. Without `only`, "min_digits" narrows that."""
        if not self.contains_case(case):
            return False
        if self.only or case.options.get("min_digits") is None:
            return True
        return is_relative_accuracy_attainable(case)
