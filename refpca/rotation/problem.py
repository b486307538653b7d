"""The input of every rotation method: validated, scaled and, on request, Kaiser-normalized."""

from math import ldexp, sqrt

from ..core.compat import INFINITY, TYPE_CHECKING, hypot
from ..core.conversion import convert_table, validate_vector
from ..core.errors import ParameterError
from ..core.floats import EPS, scale_by_power_of_two
from ..core.limits import check_size_limit
from ..core.parameters import is_integer, validate_flag, validate_integer
from ..linalg.scaling import scale_to_floats
from ..linalg.vectors import multiply_matrices

if TYPE_CHECKING:
    from ..core.types import Matrix, TableLike, Vector

MAX_FACTORS = 500  # One sweep over the pairs of 500 factors takes about 15 s.
MAX_RESTARTS = 1_000_000

# A variable shorter than this, relative to the longest, is taken for the rounding errors of the
# solver that computed the factors. Those are ε divided by a relative gap between eigenvalues.
NEGLIGIBLE_LENGTH = EPS**0.75


class RotationProblem:
    """k factors of p entries, and the search settings. `rotate_factors` documents the arguments.

    Attributes:
        scaled: the factors divided by 2^exponent, so that no fourth power overflows.
        loadings: what the criterion is applied to: `scaled`, or its Kaiser normalization.
        loading_exponent: `loadings` times 2^loading_exponent are in the caller's units.
    """

    def __init__(
        self,
        factors: TableLike,
        normalize: bool,
        restarts: int | None,
        seed: int,
        deviations: Vector | None = None,
    ) -> None:
        normalize = validate_flag("normalize", normalize)
        if restarts is not None:
            restarts = validate_integer("restarts", restarts, 0, MAX_RESTARTS)
        if not is_integer(seed):
            raise ParameterError("seed", "an integer", seed)
        self.restarts = restarts
        self.seed = int(seed)
        rows = convert_table(factors, check_shape=check_factor_count).rows
        self.scaled, self.exponent = scale_to_floats(rows, target_exponent=0)
        self._thresholds = None
        if deviations is not None:
            deviations = validate_vector(deviations, "deviations")
            if len(deviations) != len(rows[0]) or min(deviations) < 0:
                raise ParameterError(
                    "deviations", f"{len(rows[0])} values of at least 0", deviations
                )
            self._thresholds = [  # A constant variable has no direction at any length.
                ldexp(sqrt(EPS) * s, -self.exponent) if s else INFINITY for s in deviations
            ]
        self.loadings = self.normalize_loadings() if normalize else self.scaled
        self.loading_exponent = 0 if normalize else self.exponent

    def normalize_loadings(self) -> Matrix:
        """Return the Kaiser normalization of the factors."""
        return normalize_variables(self.scaled, self._thresholds)

    def transform_factors(self, rotation: Matrix) -> Matrix:
        """Return the k x k `rotation` times the factors, in the caller's units."""
        rotated = multiply_matrices(rotation, self.scaled)
        return [[scale_by_power_of_two(x, self.exponent) for x in factor] for factor in rotated]


def check_factor_count(factor_count: int, variable_count: int) -> None:
    """Limit the number of factors, since the work grows with its square at least."""
    remedy = "give each factor as a row, and rotate only the leading ones"
    check_size_limit(factor_count, "the number of factors", MAX_FACTORS, remedy)


def normalize_variables(factors: Matrix, thresholds: Vector | None = None) -> Matrix:
    """Return the factors with each variable scaled to unit length (Kaiser normalization).

    A variable no longer than its threshold becomes zero, because its direction is arbitrary. By
    default, every threshold is NEGLIGIBLE_LENGTH times the largest length.

    >>> normalize_variables([[3.0, 1e-17], [4.0, 2e-17]])
    [[0.6, 0.0], [0.8, 0.0]]
    """
    lengths = [hypot(*variable) for variable in zip(*factors)]
    thresholds = thresholds or [NEGLIGIBLE_LENGTH * max(lengths)] * len(lengths)
    lengths = [h if h > threshold else 0.0 for h, threshold in zip(lengths, thresholds)]
    return [[x / h if h else 0.0 for x, h in zip(factor, lengths)] for factor in factors]
