"""Making a resample's solution comparable with the full fit: in rotation, order and sign.

Unmatched, a component that changes its sign or its index would have an interval that spans two
different components.
"""

from dataclasses import dataclass
from math import sqrt, sumprod

from ...core.types import Matrix
from ...linalg.vectors import multiply_matrices, scale_to_unit_length, transpose_matrix
from ...rotation.continuation import Convention, continue_rotation, find_nearest_orthogonal
from .refits import Solution

MIN_COSINE = sqrt(0.5)  # Past 45°, a component lies more outside its match than along it.
ROTATION_TOLERANCE = 1e-6  # Far below any sampling error.


@dataclass
class ReferenceRotation:
    """The full fit's rotation: its `convention`, and the k x k `matrix` that its search reached.

    `variable_indices` are those of the variables that vary. No other takes part in a rotation.
    """

    convention: Convention
    matrix: Matrix
    variable_indices: list[int]


@dataclass
class ReferenceFit:
    """The full fit: its `unrotated` solution, any `rotation`, and the final k x p `loadings`."""

    unrotated: Solution
    rotation: ReferenceRotation | None
    loadings: Matrix

    def match_solution(self, solution: Solution) -> tuple[Matrix, list[bool]]:
        """Return the k loadings that match the full fit's, and whether each has swapped.

        A component has swapped if it is more than 45° from its match. An unrotated one has also
        swapped if its eigenvalue has another rank, since near a tie eigenvectors mix freely.
        """
        loadings = solution.loadings
        if self.rotation:
            loadings = self._rotate_loadings(loadings, self.rotation)
        matched, swaps = [], []
        for k, (index, cosine) in enumerate(match_vectors(self.loadings, loadings)):
            matched.append([-x for x in loadings[index]] if cosine < 0 else loadings[index])
            has_other_rank = solution.order.index(index) != self.unrotated.order.index(k)
            swaps.append(abs(cosine) < MIN_COSINE or (has_other_rank and not self.rotation))
        return matched, swaps

    def _rotate_loadings(self, loadings: Matrix, rotation: ReferenceRotation) -> Matrix:
        """Return the optimum of the criterion that is nearest to the full fit's."""
        indices = rotation.variable_indices
        # The orthogonal Procrustes rotation takes these loadings nearest to the full fit's.
        products = multiply_matrices(self.unrotated.loadings, transpose_matrix(loadings))
        start = multiply_matrices(rotation.matrix, find_nearest_orthogonal(products))
        factors = [[factor[j] for j in indices] for factor in loadings]
        result = continue_rotation(factors, start, rotation.convention, ROTATION_TOLERANCE)
        columns = dict(zip(indices, zip(*result.factors)))
        zeros = (0.0,) * len(loadings)
        return transpose_matrix(columns.get(j, zeros) for j in range(len(loadings[0])))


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
