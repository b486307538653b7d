"""The rotation methods by name, with their options."""

__lazy_modules__ = [
    "refpca.linalg.definiteness",
    "refpca.rotation.criteria",
    "refpca.rotation.oblique",
    "refpca.rotation.promax",
]

from math import frexp, ldexp

from ..core.compat import TYPE_CHECKING, dot
from ..core.errors import DataError, ParameterError
from ..core.floats import EPS, PRECISION
from ..core.parameters import validate_choice, validate_flag, validate_real
from ..linalg.definiteness import has_eigenvalues_above
from ..linalg.vectors import make_identity, scale_to_unit_length
from .criteria import evaluate_geomin, evaluate_oblimin
from .oblique import SCREENING_STEP, minimize_criterion, scale_rotation
from .problem import RotationProblem
from .promax import fit_promax
from .result import RotationResult
from .starts import MIN_RESTARTS, find_best_optimum
from .varimax import SCREENING_ANGLE, maximize_criterion, rotate_orthomax

if TYPE_CHECKING:
    from ..core.types import Matrix, Parameter, TableLike, Vector
    from .oblique import Criterion

ORTHOGONAL_METHODS = ("varimax", "quartimax", "equamax", "parsimax")
ROTATION_METHODS = ORTHOGONAL_METHODS + ("promax", "oblimin", "geomin")
DEFAULT_OPTIONS: dict[str, dict[str, Parameter]] = {
    "promax": {"power": 4, "normalize_target": True},
    "oblimin": {"gamma": 0},
    "geomin": {"delta": 0.01},
}
MIN_GEOMIN_RESTARTS = 10  # Geomin has the most local minima.


def rotate_factors(
    factors: TableLike,
    method: str = "varimax",
    normalize: bool = True,
    restarts: int | None = None,
    seed: int = 0,
    *,
    deviations: Vector | None = None,
    **options: Parameter,
) -> RotationResult:
    """Return k factors of p entries, rotated towards simple structure.

    The result is not sorted. Its order and signs are those that the iteration leaves.

    Args:
        factors: k x p loadings of uncorrelated factors, with a factor in each row.
        method: "varimax", "quartimax", "equamax" or "parsimax", which are orthogonal, or
            "promax", "oblimin" or "geomin", which let the factors correlate.
        normalize: give every variable the same length while the rotation is chosen (Kaiser).
        restarts: the number of random starts after the first. By default there are 5, or 10 for
            geomin, and 20 if their results differ and k ≤ 20.
        seed: selects those starts.
        deviations: the p variables' standard deviations, if a model knows them. They tell a
            variable with small units from one whose loadings are only rounding errors.
        options: `power` (4) and `normalize_target` (True) for promax, `gamma` (0) for oblimin,
            and `delta` (0.01) for geomin.

    Raises:
        ValueError: if a value or a parameter is invalid, or if the method is oblique and the
            factors are linearly dependent.
        ConvergenceError: if the first start reaches no optimum.

    >>> result = rotate_factors([[0.9, 0.6, 0.8, 0.4], [0.45, 0.3, -0.4, -0.2]], "oblimin")
    >>> [round(abs(x), 4) for x in result.factors[0]], round(result.factor_correlation[0][1], 4)
    ([1.0062, 0.6708, 0.0, 0.0], -0.6)
    """
    options = validate_options(method, options)
    problem = RotationProblem(factors, normalize, restarts, seed, deviations)
    if method in ORTHOGONAL_METHODS:
        return rotate_orthomax(problem, get_orthomax_weight(method, problem.loadings))
    if len(problem.loadings) > 1:
        check_linear_independence(problem.loadings)
    if method == "promax":
        return rotate_promax(problem, options["power"], options["normalize_target"])
    criterion, degree = select_criterion(method, options, problem.loading_exponent)
    min_restarts = MIN_GEOMIN_RESTARTS if method == "geomin" else MIN_RESTARTS
    return rotate_oblique(problem, criterion, degree, min_restarts)


def validate_options(method: str, options: dict[str, Parameter]) -> dict[str, Parameter]:
    """Return all the options of `method`, with their defaults, or raise ParameterError."""
    validate_choice("method", method, ROTATION_METHODS)
    validated = dict(DEFAULT_OPTIONS.get(method, {}))
    for name, value in options.items():
        if name not in validated:
            names = ", ".join(sorted(validated)) or "it has none"
            raise ParameterError("each keyword", f"an option of {method} ({names})", name)
        validate = validate_flag if name == "normalize_target" else validate_real
        validated[name] = validate(name, value)
    if method == "promax" and validated["power"] < 1:
        raise ParameterError("power", "at least 1", options["power"])
    if method == "oblimin" and not -1e6 <= validated["gamma"] <= 1:
        raise ParameterError("gamma", "from -1e6 to 1", options["gamma"])
    if method == "geomin" and validated["delta"] <= 0:
        raise ParameterError("delta", "positive", options["delta"])
    return validated


def get_orthomax_weight(method: str, factors: Matrix) -> float:
    """Return γ. A larger one spreads the variance more evenly over the factors."""
    k, p = len(factors), len(factors[0])
    parsimax_weight = p * (k - 1) / max(p + k - 2, 1)
    return {"quartimax": 0.0, "varimax": 1.0, "equamax": k / 2, "parsimax": parsimax_weight}[method]


def select_criterion(
    method: str, options: dict[str, Parameter], exponent: int
) -> tuple[Criterion, int]:
    """Return the criterion for loadings that were divided by 2^exponent, and its degree."""
    if method == "oblimin":
        return lambda squares: evaluate_oblimin(squares, options["gamma"]), 4
    # δ has the units of a squared loading.
    if abs(frexp(options["delta"])[1] - 2 * exponent) > PRECISION // 2:
        requirement = "comparable to the squared loadings, which normalize=True scales to 1"
        raise ParameterError("delta", requirement, options["delta"])
    delta = ldexp(options["delta"], -2 * exponent)
    return lambda squares: evaluate_geomin(squares, delta), 2


def rotate_oblique(
    problem: RotationProblem, criterion: Criterion, degree: int, min_restarts: int
) -> RotationResult:
    """Return the oblique rotation with the smallest criterion that any start reaches."""
    loadings = problem.loadings
    # Unrotated factors can be a stationary point, which a gradient method would never leave.
    start = maximize_criterion(loadings, 1.0, make_identity(len(loadings)), SCREENING_ANGLE)
    best = find_best_optimum(
        minimize_criterion(loadings, criterion, start.rotation, 0.0),
        lambda start, tolerance: minimize_criterion(loadings, criterion, start, tolerance),
        SCREENING_STEP,
        problem,
        min_restarts,
        is_oblique=True,
    )
    rotation, correlation = scale_rotation(best.rotation)
    exponent = degree * problem.loading_exponent
    rotated = problem.transform_factors(rotation)
    return RotationResult(rotated, rotation, best.loss, exponent, correlation)


def rotate_promax(problem: RotationProblem, power: float, normalize_target: bool) -> RotationResult:
    """Return the Promax rotation. Its criterion is that of the Varimax rotation that it refines."""
    orthogonal = rotate_orthomax(problem, 1.0)
    rotation, correlation = fit_promax(problem, orthogonal.rotation, power, normalize_target)
    return RotationResult(
        problem.transform_factors(rotation),
        rotation,
        orthogonal.scaled_criterion,
        orthogonal.criterion_exponent,
        correlation,
    )


def check_linear_independence(factors: Matrix) -> None:
    """Raise DataError if the factors are dependent to working precision: then Φ is not unique."""
    directions = list(map(scale_to_unit_length, factors))
    cosines = [[dot(a, b) for b in directions] for a in directions]
    if not has_eigenvalues_above(cosines, 8 * len(factors) * EPS):
        reason = "an oblique rotation needs linearly independent factors, each given as a row"
        raise DataError("factors", reason)
