"""Continuing a given rotation to the nearest optimum, which is how the oracle judges one.

This module needs CPython.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import sqrt

from ..core.floats import EPS
from ..core.types import Matrix, NumberRows, Parameter
from ..linalg.svd import svd
from ..linalg.vectors import multiply_matrices
from .driver import ORTHOGONAL_METHODS, get_orthomax_weight, rotate_factors, select_criterion
from .oblique import Iterate, minimize_criterion
from .problem import RotationProblem
from .promax import fit_promax
from .starts import Optimum, generate_starts
from .varimax import compute_criterion, maximize_criterion

# An oblique start is perturbed by this much, so that the descent leaves a saddle point.
PERTURBATION = 1e-3


@dataclass(frozen=True)
class Convention:
    """A `method` of `rotate_factors` with all its `options`, or "orthomax" with a `gamma`."""

    method: str
    normalize: bool
    options: Mapping[str, Parameter] = field(default_factory=dict)

    @property
    def is_oblique(self) -> bool:
        """Whether the factors may correlate."""
        return self.method not in (*ORTHOGONAL_METHODS, "orthomax")


@dataclass(frozen=True)
class Continuation:
    """The k x p `factors` at the optimum that a start leads to, and their k x k `rotation`.

    Attributes:
        optimum: the rotation and the loss there. For promax, those of its Varimax stage.
        gain: how much lower that loss is than at the start, as a fraction of it.
    """

    factors: Matrix
    rotation: Matrix
    optimum: Optimum
    gain: float


def continue_rotation(
    factors: NumberRows,
    start: Matrix,
    convention: Convention,
    tolerance: float = 0.0,
    eps: float = EPS,
) -> Continuation:
    """Return the optimum nearest to the k x k rotation `start`, converged to `tolerance`.

    A direction is flat, and is not followed, if its slope and its curvature are rounding errors of
    relative size `eps`. They are relative to the factors that move, however small those are.
    """
    problem = RotationProblem(factors, convention.normalize, 0, 0)
    loadings = problem.loadings
    if convention.method in ("oblimin", "geomin"):
        options = dict(convention.options)
        criterion, _ = select_criterion(convention.method, options, problem.loading_exponent)
        initial_loss = Iterate(loadings, criterion, start).loss
        perturbation = multiply_matrices(next(generate_starts(loadings, 0)), start)
        moved = [[t + PERTURBATION * d for t, d in zip(*rows)] for rows in zip(start, perturbation)]
        optimum, other = [
            minimize_criterion(loadings, criterion, point, max(tolerance, 8 * eps))
            for point in (start, moved)
        ]
        if other.loss < optimum.loss - 16 * eps * optimum.magnitude:  # A saddle point.
            optimum = other
    else:
        gamma = _get_gamma(convention, loadings)
        start = find_nearest_orthogonal(start)
        initial_loss = -compute_criterion(multiply_matrices(start, loadings), gamma)
        optimum = maximize_criterion(loadings, gamma, start, tolerance, eps=eps)

    rotation = optimum.rotation
    if convention.method == "promax":
        rotation, _ = fit_promax(problem, rotation, **convention.options)
    gain = _compute_gain(initial_loss, optimum.loss, optimum.magnitude)
    return Continuation(problem.transform_factors(rotation), rotation, optimum, gain)


def measure_restart_gain(
    factors: NumberRows, optimum: Optimum, convention: Convention, restarts: int | None
) -> float:
    """Return the fraction by which `rotate_factors` improves on a local optimum, or 0."""
    method, normalize = convention.method, convention.normalize
    best = rotate_factors(factors, method, normalize, restarts, **convention.options)
    is_minimized = method in ("oblimin", "geomin")
    best_loss = best.scaled_criterion if is_minimized else -best.scaled_criterion
    if best_loss >= optimum.loss - sqrt(EPS) * optimum.magnitude:
        return 0.0
    return _compute_gain(optimum.loss, best_loss, optimum.magnitude)


def find_nearest_orthogonal(a: Matrix) -> Matrix:
    """Return U Vᵀ, for the singular value decomposition U S Vᵀ of a square matrix."""
    u, _, vt = svd(a)
    return multiply_matrices(u, vt)


def _get_gamma(convention: Convention, loadings: Matrix) -> float:
    if convention.method == "orthomax":
        return float(convention.options["gamma"])
    method = "varimax" if convention.method == "promax" else convention.method
    return get_orthomax_weight(method, loadings)


def _compute_gain(old_loss: float, new_loss: float, magnitude: float) -> float:
    # A criterion may be 0 at its optimum, or everywhere.
    scale = max(abs(old_loss), abs(new_loss), magnitude / 100)
    return max(old_loss - new_loss, 0.0) / scale if scale else 0.0
