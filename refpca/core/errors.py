"""Exception types. Callers read their fields, and never their message text.

Each defines `__reduce__`, so that it can be pickled on its way out of a worker process.
"""

from .compat import WarningBase


class DataError(ValueError):
    """Input data are invalid.

    Attributes:
        location: where, such as "row 3, column 0"; empty if the input is invalid as a whole.
        reason: what is wrong there.
    """

    def __init__(self, location: str, reason: str) -> None:
        super().__init__(f"{location}: {reason}" if location else reason)
        self.location = location
        self.reason = reason

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.location, self.reason)


class MissingValueError(DataError):
    """A value is None, NaN or masked where a number is required."""


class InfiniteValueError(DataError):
    """A value is infinite."""


class FormatError(DataError):
    """A saved model or saved moments are damaged, or have an unknown format or version."""


class ParameterError(ValueError):
    """A parameter is invalid.

    Attributes:
        parameter: its name.
        requirement: what it must be.
        value: what was given.
    """

    def __init__(self, parameter: str, requirement: str, value: object) -> None:
        super().__init__(f"{parameter} must be {requirement}; got {repr(value)[:60]}")
        self.parameter = parameter
        self.requirement = requirement
        self.value = value

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.parameter, self.requirement, self.value)


class SizeLimitError(ValueError):
    """An input exceeds a limit in docs/limits.md.

    Attributes:
        quantity: what was measured.
        size: its value. Of a stream, only the part that was read is counted.
        limit: the largest value accepted.
        remedy: what to do instead.
    """

    def __init__(self, quantity: str, size: int, limit: int, remedy: str) -> None:
        super().__init__(f"{quantity} is {size}, and the limit is {limit}: {remedy}")
        self.quantity = quantity
        self.size = size
        self.limit = limit
        self.remedy = remedy

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.quantity, self.size, self.limit, self.remedy)


class IndefiniteMatrixError(ValueError):
    """A matrix given as a covariance matrix is not positive semidefinite.

    Attributes:
        min_eigenvalue: the smallest eigenvalue, after scaling the matrix to a unit diagonal.
    """

    def __init__(self, min_eigenvalue: float, remedy: str = "") -> None:
        super().__init__(
            "not a covariance matrix: it is not positive semidefinite, and its correlation "
            + f"matrix has the eigenvalue {min_eigenvalue:.6g}"
            + (f"; {remedy}" if remedy else "")
        )
        self.min_eigenvalue = min_eigenvalue
        self._remedy = remedy

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.min_eigenvalue, self._remedy)


class IndefiniteMatrixWarning(WarningBase):
    """A pairwise matrix is not positive semidefinite. `min_eigenvalue` is as for the error."""

    def __init__(self, min_eigenvalue: float) -> None:
        super().__init__(
            "the pairwise matrix is not positive semidefinite: scaled to a unit diagonal, it has "
            + f"the eigenvalue {min_eigenvalue:.6g}"
        )
        self.min_eigenvalue = min_eigenvalue

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.min_eigenvalue,)


class ConvergenceError(ArithmeticError):
    """An iteration reached its limit.

    Attributes:
        algorithm: what did not converge.
        limit: the limit with its unit, such as "MAX_SWEEPS=100 sweeps".
    """

    def __init__(self, algorithm: str, limit: str) -> None:
        super().__init__(f"{algorithm} did not converge in {limit}")
        self.algorithm = algorithm
        self.limit = limit

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.algorithm, self.limit)


class NotFittedError(AttributeError):
    """A result was requested from an estimator that has not been fitted."""
