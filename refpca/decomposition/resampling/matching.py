"""Making a resample's solution comparable with the full fit: in rotation, order and sign.

Unmatched, a component that changes its sign or its index would have an interval that spans two
different components.
"""

from math import sqrt, sumprod

from ...core.errors import ParameterError
from ...core.types import Matrix
from ...linalg.conventions import argsort_descending
from ...linalg.vectors import multiply_matrices, scale_to_unit_length, transpose_matrix
from ...rotation.continuation import Convention, continue_rotation, find_nearest_orthogonal
from ...rotation.driver import DEFAULT_OPTIONS
from ..factors.model import FactorModel
from ..model import PCAModel

MIN_COSINE = sqrt(0.5)  # Past 45°, a component lies more outside its match than along it.
ROTATION_TOLERANCE = 1e-6  # Far below any sampling error.

type FittedModel = PCAModel | FactorModel


class ReferenceFit:
    """The full fit. Its k x p `loadings`, k `variances` and k `names` follow any rotation."""

    def __init__(self, unrotated: FittedModel, rotation: str | None, normalize: bool) -> None:
        self.unrotated_loadings = unrotated.loadings_
        self.order = argsort_eigenvalues(unrotated, len(self.unrotated_loadings))
        self.convention = None
        model = unrotated
        if rotation:
            self.convention = Convention(rotation, normalize, DEFAULT_OPTIONS.get(rotation, {}))
            self.variable_indices = _find_rotated_variables(unrotated)
            model = unrotated.rotated(normalize, method=rotation)
            # The optimum that the search reached. Promax only refines that of Varimax.
            searched = unrotated.rotated(normalize) if rotation == "promax" else model
            self.optimum = searched.rotation_ or []
        self.loadings = model.loadings_
        self.variances = model.explained_variance_
        self.names = model.get_feature_names_out()

    def match_model(self, model: FittedModel) -> tuple[Matrix, list[bool]]:
        """Return a resample's k loadings that match the full fit's, and whether each has swapped.

        A component has swapped if it is more than 45° from its match. An unrotated one has also
        swapped if its eigenvalue has another rank, since near a tie eigenvectors mix freely.
        Components past the resample's number of different rows are zero.
        """
        loadings = model.loadings_
        loadings += [[0.0] * model.n_features_in_] * (len(self.loadings) - len(loadings))
        order = argsort_eigenvalues(model, len(loadings))
        if self.convention:
            loadings = self._rotate_loadings(loadings, self.convention)
        matched, swaps = [], []
        for k, (index, cosine) in enumerate(match_vectors(self.loadings, loadings)):
            matched.append([-x for x in loadings[index]] if cosine < 0 else loadings[index])
            has_other_rank = order.index(index) != self.order.index(k)
            swaps.append(abs(cosine) < MIN_COSINE or (has_other_rank and not self.convention))
        return matched, swaps

    def _rotate_loadings(self, loadings: Matrix, convention: Convention) -> Matrix:
        """Return the optimum of the criterion that is nearest to the full fit's."""
        # The orthogonal Procrustes rotation takes these loadings nearest to the full fit's.
        products = multiply_matrices(self.unrotated_loadings, transpose_matrix(loadings))
        start = multiply_matrices(self.optimum, find_nearest_orthogonal(products))
        factors = [[factor[j] for j in self.variable_indices] for factor in loadings]
        result = continue_rotation(factors, start, convention, ROTATION_TOLERANCE)
        return multiply_matrices(result.rotation, loadings)


def _find_rotated_variables(model: FittedModel) -> list[int]:
    """Return the indices of the variables that vary. Raise if a component has no variance."""
    if isinstance(model, FactorModel):
        return list(range(model.n_features_in_))
    if (rank := len(model.get_measurable_basis())) < model.n_components_:
        requirement = f"at most {rank}, the rank of the data, for a rotated bootstrap"
        raise ParameterError("n_components", requirement, model.n_components_)
    return sorted(set(range(model.n_features_in_)) - set(model.constant_columns_))


def argsort_eigenvalues(model: FittedModel, count: int) -> list[int]:
    """Return the indices of `count` unrotated loadings, in descending order of their eigenvalues.

    Only maximum likelihood sorts its loadings otherwise. Its eigenvalues are 1 + Σ loading² / ψ.
    """
    if isinstance(model, PCAModel) or model.method == "principal_axis":
        return list(range(count))
    precisions = [1 / psi for psi in model.uniquenesses_]
    return argsort_descending([sumprod(precisions, [x * x for x in v]) for v in model.loadings_])


def match_vectors(references: Matrix, vectors: Matrix) -> list[tuple[int, float]]:
    """Return for each reference the index of a vector, and their cosine. Closest pairs go first.

    >>> match_vectors([[1.0, 0.0], [0.0, 1.0]], [[0.0, -2.0], [4.0, 3.0]])
    [(1, 0.8), (0, -1.0)]
    """
    directions = list(map(scale_to_unit_length, vectors))
    pairs = [
        (sumprod(reference, direction), k, index)
        for k, reference in enumerate(map(scale_to_unit_length, references))
        for index, direction in enumerate(directions)
    ]
    matches: dict[int, tuple[int, float]] = {}
    unused_indices = set(range(len(vectors)))
    for cosine, k, index in sorted(pairs, key=lambda pair: -abs(pair[0])):
        if k not in matches and index in unused_indices:
            matches[k] = index, cosine
            unused_indices.remove(index)
    return [matches[k] for k in range(len(references))]
