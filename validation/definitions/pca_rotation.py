"""Check that the rotation of a PCA model is a local optimum of its method's criterion."""

import numpy as np

import refpca

from .comparison import compare, compute_signs

STEP = 1e-4  # The size of the perturbations of the rotation.
OBLIQUE_METHODS = ("promax", "oblimin", "geomin")


def compute_loss(loadings, method):
    """Return the criterion of docs/rotation.md, with the sign that is minimized."""
    squares = loadings**2
    k, p = squares.shape
    if method == "oblimin":
        return np.triu(squares @ squares.T, 1).sum()
    if method == "geomin":
        return np.exp(np.log(squares + 0.01).mean(axis=0)).sum()
    gammas = {"varimax": 1, "quartimax": 0, "equamax": k / 2, "parsimax": p * (k - 1) / (p + k - 2)}
    return -np.sum((squares**2).mean(axis=1) - gammas[method] * squares.mean(axis=1) ** 2)


def compute_promax(loadings, normalize):
    """Return the sorted promax pattern, from refpca's Varimax loadings, which other cases check."""
    varimax = np.array(refpca.varimax(loadings, normalize).factors)
    normalized = varimax / np.linalg.norm(varimax, axis=0)
    matrix = normalized * abs(normalized) ** 3 @ np.linalg.pinv(normalized)
    pattern = np.sqrt(np.diag(np.linalg.inv(matrix @ matrix.T)))[:, None] * matrix @ varimax
    pattern *= compute_signs(pattern)[:, None]
    return pattern[np.argsort(-np.linalg.norm(pattern, axis=1))]


def compare_rotation(reference, case):
    """Yield a message if the rotation, which refpca chose, is inadmissible or can be improved."""
    method, k = case["rotation"], reference.rank
    is_oblique = method in OBLIQUE_METHODS
    correlation = reference.correlation[:k, :k]
    if is_oblique:
        yield from compare(np.diag(correlation), np.ones(k), "diag(Φ)")
    else:
        yield from compare(correlation, np.eye(k), "Φ")
    if method == "promax":
        expected = compute_promax(reference.unrotated_loadings[:k], case["normalize"])
        yield from compare(reference.loadings[:k], expected, "promax loadings")
        return
    loadings = reference.loadings[:k]
    if case["normalize"]:
        loadings = loadings / np.linalg.norm(reference.unrotated_loadings, axis=0)
    loss = compute_loss(loadings, method)
    for i, j in zip(*np.nonzero(1 - np.eye(k))):
        for step in (STEP, -STEP):
            mixing = np.eye(k)  # Takes the scores to perturbed ones.
            mixing[i, j], mixing[j, i] = step, 0 if is_oblique else -step
            mixing /= np.sqrt(np.diag(mixing @ correlation @ mixing.T))[:, None]
            perturbed_loss = compute_loss(np.linalg.solve(mixing.T, loadings), method)
            if perturbed_loss < loss - 1e-12 * max(1, abs(loss)):
                yield f"rotation: mixing the factors {i} and {j} improves the {method} criterion"
