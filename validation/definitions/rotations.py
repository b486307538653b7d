"""`varimax` and `rotate_factors`, and the conditions that define the rotation of any model."""

import numpy as np
from scipy import optimize, stats

import refpca

from .comparison import Excluded, compare_results, compute_signs
from .topics import Topic

ORTHOGONAL_METHODS = ("varimax", "quartimax", "equamax", "parsimax")
OBLIQUE_METHODS = ("promax", "oblimin", "geomin")
METHODS = [*ORTHOGONAL_METHODS, *OBLIQUE_METHODS]
METHOD_OPTIONS = {  # Values other than the defaults.
    "promax": {"power": 2.5, "normalize_target": False},
    "oblimin": {"gamma": -0.5},
    "geomin": {"delta": 0.05},
}
START_COUNT = 3
OPTIMIZER_TOLERANCE = 1e-6  # BFGS locates a minimum to about the square root of the precision.
COMPLEX_STEP = 1e-30


def compute_loss(loadings, method, gamma=0, delta=0.01):
    """Return the criterion of docs/rotation.md, negated if it is maximized, over the last axes."""
    squares = loadings**2
    k, p = squares.shape[-2:]
    if method == "oblimin":
        products = squares @ (np.eye(p) - gamma / p) @ squares.mT
        return np.triu(products, 1).sum(axis=(-2, -1)) / 2
    if method == "geomin":
        return np.exp(np.log(squares + delta).mean(axis=-2)).sum(axis=-1)
    weight = dict(zip(ORTHOGONAL_METHODS, [1, 0, k / 2, p * (k - 1) / (p + k - 2)]))[method]
    return (weight * squares.mean(axis=-1) ** 2 - (squares**2).mean(axis=-1)).sum(axis=-1)


def perturb_rotation(rotation, steps, method):
    """Return a matrix that meets the constraint of `method`. Zero `steps` give `rotation`."""
    identity = np.eye(len(rotation))
    if method in ORTHOGONAL_METHODS:
        skew = steps - steps.mT
        return np.linalg.solve(identity - skew, (identity + skew) @ rotation)
    mixing = (identity + steps) @ np.linalg.inv(
        rotation
    )  # Each column is the direction of a score.
    return np.linalg.inv(mixing / np.sqrt((mixing**2).sum(axis=-2, keepdims=True)))


def evaluate_loss(steps, rotation, loadings, method, options):
    """Return the loss after `steps`, and its gradient by complex-step differentiation."""
    k = len(rotation)
    probes = (steps + 1j * COMPLEX_STEP * np.eye(k * k)).reshape(-1, k, k)
    losses = compute_loss(perturb_rotation(rotation, probes, method) @ loadings, method, **options)
    return losses[0].real, losses.imag / COMPLEX_STEP


def optimize_rotation(loadings, method, options):
    """Return the best rotation that BFGS reaches from START_COUNT random ones."""
    k = len(loadings)
    rotations = []
    for seed in range(START_COUNT):
        rotation = stats.ortho_group.rvs(k, random_state=seed)
        for tolerance in (1e-2, 1e-9):  # The parameters are well conditioned only near zero.
            arguments = rotation, loadings, method, options
            result = optimize.minimize(
                evaluate_loss, np.zeros(k * k), arguments, "BFGS", jac=True, tol=tolerance
            )
            rotation = perturb_rotation(rotation, result.x.reshape(k, k), method)
        rotations.append((result.fun, rotation))
    return min(rotations, key=lambda pair: pair[0])[1]


def normalize_loadings(loadings, normalize):
    """Return the loadings with each nonzero variable scaled to length 1, if `normalize`."""
    lengths = np.linalg.norm(loadings, axis=0)
    return (
        loadings / np.where(lengths > 1e-12 * lengths.max(), lengths, 1) if normalize else loadings
    )


def sort_factors(loadings):
    """Return the factors by descending sum of squares, each with its largest entry positive."""
    signed = loadings * compute_signs(loadings)[:, None]
    return signed[np.argsort(-np.linalg.norm(signed, axis=1))]


def compute_promax(loadings, normalize, power=4, normalize_target=True):
    """Return the promax pattern, and the criterion of its Varimax stage."""
    normalized = normalize_loadings(loadings, normalize)
    rotation = optimize_rotation(normalized, "varimax", {})
    varimax = rotation @ normalize_loadings(loadings, normalize_target)
    matrix = np.sign(varimax) * abs(varimax) ** power @ np.linalg.pinv(varimax)
    matrix *= np.sqrt(np.diag(np.linalg.inv(matrix @ matrix.T)))[:, None]
    return matrix @ rotation @ loadings, -compute_loss(rotation @ normalized, "varimax")


def compare_rotation(loadings, rotation, method, normalize, **options):
    """Yield a message unless the matrix `rotation` is what `method` defines for `loadings`.

    It must meet the method's constraint. For promax it must then give the constructed pattern.
    For the others it must be stationary, and no worse than the result of `optimize_rotation`.
    """
    rotation, k = np.asarray(rotation), len(loadings)
    correlation = np.linalg.inv(rotation @ rotation.T)
    if method in ORTHOGONAL_METHODS:
        yield from compare_results(correlation, np.eye(k), "Φ")
    else:
        yield from compare_results(np.diag(correlation), np.ones(k), "diag(Φ)")
    if k == 1:
        return
    if method == "promax":
        expected = sort_factors(compute_promax(loadings, normalize, **options)[0])
        actual = sort_factors(rotation @ loadings)
        yield from compare_results(actual, expected, "promax pattern", OPTIMIZER_TOLERANCE)
        return
    normalized = normalize_loadings(loadings, normalize)
    loss, gradient = evaluate_loss(np.zeros(k * k), rotation, normalized, method, options)
    tolerance = 1e-9 * max(1, np.sum(normalized**4))
    yield from compare_results(gradient, np.zeros(k * k), f"{method} gradient", tolerance)
    other_rotation = optimize_rotation(normalized, method, options)
    other_loss = compute_loss(other_rotation @ normalized, method, **options)
    if loss > other_loss + tolerance:
        yield f"{method} loss: {loss} exceeds {other_loss}, which BFGS reaches"


def recover_rotation(rotated, unrotated):
    """Return T such that rotated ≈ T unrotated, for a result that does not report it."""
    return np.asarray(rotated) @ np.linalg.pinv(unrotated)


def generate_loadings(factor_count, variable_count=10):
    """Return noisy simple structure after a random rotation. Its factors are not orthogonal."""
    generator = np.random.default_rng(factor_count)
    loadings = np.eye(factor_count)[:, np.arange(variable_count) % factor_count]
    loadings += generator.normal(0.1, 0.15, loadings.shape)
    rotation = np.linalg.qr(generator.normal(size=(factor_count, factor_count)))[0]
    return rotation @ loadings * np.linspace(0.4, 1.2, variable_count)


def compare_rotation_result(case, directory):
    method, normalize = case["method"], case["normalize"]
    loadings = generate_loadings(case["factor_count"])
    if case["zero_variable"]:
        loadings[:, 4] = 0
    options = METHOD_OPTIONS[method] if case["has_options"] else {}
    arguments = normalize, case["restarts"], case["seed"]
    if case["function"] == "varimax":
        result = refpca.varimax(loadings, *arguments)
    else:
        deviations = [1.5] * loadings.shape[1] if case["has_deviations"] else None
        result = refpca.rotate_factors(
            loadings, method, *arguments, deviations=deviations, **options
        )
    rotation = np.array(result.rotation)
    yield from compare_rotation(loadings, rotation, method, normalize, **options)

    if method == "promax":
        criterion = compute_promax(loadings, normalize, **options)[1]
    else:
        loss = compute_loss(rotation @ normalize_loadings(loadings, normalize), method, **options)
        criterion = -loss if method in ORTHOGONAL_METHODS else loss
    definitions = {
        "rotation": Excluded("compared above"),
        "factors": rotation @ loadings,
        "factor_correlation": np.linalg.inv(rotation @ rotation.T),
        "structure": np.linalg.solve(rotation.T, loadings),
        "criterion": criterion,
        "is_oblique": method in OBLIQUE_METHODS,
    }
    helpers = ["scaled_criterion", "criterion_exponent"]
    yield from compare_results(
        result, definitions | dict.fromkeys(helpers, Excluded("undocumented"))
    )


def is_feasible(case):
    if case["function"] == "varimax" and (case["method"] != "varimax" or case["has_deviations"]):
        return False
    return case["method"] in METHOD_OPTIONS or not case["has_options"]


OPTIONS = {
    "function": ["rotate_factors", "varimax"],
    "method": METHODS,
    "factor_count": [1, 2, 4],
    "normalize": [True, False],
    "restarts": [None, 3],
    "seed": [0, 7],
    "has_options": [False, True],
    "has_deviations": [False, True],
    "zero_variable": [False, True],
}
TOPICS = [Topic("rotations", OPTIONS, compare_rotation_result, is_feasible)]
