"""The parameters of a PCA, validated before any row is read."""

from ...core.compat import TYPE_CHECKING
from ...core.errors import ParameterError
from ...core.parameters import (
    is_integer,
    validate_choice,
    validate_ddof,
    validate_flag,
    validate_real,
)
from .solvers import SOLVERS

if TYPE_CHECKING:
    from ...core.types import Parameter
    from ...stats.scatter import Scatter

PARAMETER_NAMES = ("n_components", "center", "scale", "ddof", "whiten", "solver", "min_variance")


class PCAOptions:
    """The arguments of `PCA` as plain values. An invalid one raises ParameterError."""

    def __init__(
        self,
        n_components: Parameter,
        center: Parameter,
        scale: Parameter,
        ddof: Parameter,
        whiten: Parameter,
        solver: Parameter,
        min_variance: Parameter,
    ) -> None:
        self.n_components = _validate_component_count(n_components)
        self.center = validate_flag("center", center)
        self.scale = validate_flag("scale", scale)
        self.ddof = validate_ddof(ddof)
        self.whiten = validate_flag("whiten", whiten)
        self.solver = validate_choice("solver", solver, SOLVERS)
        self.min_variance = None
        if min_variance is not None:
            self.min_variance = validate_real("min_variance", min_variance)

    def get_params(self) -> dict[str, Parameter]:
        """Return the arguments by name."""
        return {name: getattr(self, name) for name in PARAMETER_NAMES}

    def is_current(self, pca: Parameter) -> bool:
        """Return True only if the estimator still has these very objects as its parameters."""
        return (
            pca.n_components is self.n_components
            and pca.center is self.center
            and pca.scale is self.scale
            and pca.ddof is self.ddof
            and pca.whiten is self.whiten
            and pca.solver is self.solver
            and pca.min_variance is self.min_variance
        )

    def check_streaming(self) -> None:
        """Raise unless the solver can work from sums, or from a matrix."""
        if SOLVERS[self.solver].needs_rows:
            raise ParameterError("solver", "one that does not need all rows at once", self.solver)

    def check_shape(self, row_count: int, column_count: int) -> None:
        """Raise if a table that has at least this many rows is too large, or too narrow."""
        SOLVERS[self.solver].check_shape(row_count, column_count)
        self._check_count(column_count)

    def get_max_count(self, scatter: Scatter) -> int:
        """Return the number of components that may be kept, which is all that a solver needs."""
        self._check_count(scatter.component_count)
        return self.n_components if type(self.n_components) is int else scatter.component_count

    def _check_count(self, available_count: int) -> None:
        if type(self.n_components) is int and self.n_components > available_count > 0:
            requirement = (
                f"at most {available_count}: the data have only {available_count} components"
            )
            raise ParameterError("n_components", requirement, self.n_components)


def _validate_component_count(value: Parameter) -> float | None:
    if value is None:
        return None
    if is_integer(value):
        if value > 0:
            return int(value)
    elif hasattr(value, "__float__") or isinstance(value, float):
        ratio = validate_real("n_components", value)
        if 0 < ratio <= 1:
            return ratio
    raise ParameterError("n_components", "a positive integer or a variance ratio in (0, 1]", value)
