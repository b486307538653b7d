"""Principal component analysis as the lectures teach it, on plain lists. Read this file first.

A table X has n samples as rows and p variables as columns. Picture the samples as a cloud of
points. PCA turns the axes so that the first lies along the direction in which the cloud varies
most, the second along the most variable direction at right angles to it, and so on. The new axes
are the *components*, and a sample's coordinates along them are its *scores*. If the last
components have little variance, dropping them loses little.

These five samples lie close to a line, so one score describes each of them well:

>>> rows = [[1, 2], [2, 3], [4, 4], [3, 4], [6, 5]]
>>> pca = compute_pca(rows, 1, ddof=0)
>>> pca.variances, pca.components, pca.scores[0]
([3.9349...], [[0.8649..., 0.5019...]], [-2.7058...])
>>> reconstruct_rows(pca.scores, pca.components, pca.mean)[0]  # It was [1, 2].
[0.8596..., 2.2418...]

Values may be floats or Fractions. With Fractions, the means and covariances are exact. The library
is tested against this file, and the last section shows what it adds. docs/theory.md has the proofs.
"""

from collections.abc import Sequence
from itertools import batched, chain, combinations
from math import cos, sin, sqrt, sumprod
from typing import NamedTuple

from .core.errors import ConvergenceError
from .core.parameters import validate_choice, validate_integer
from .core.types import Matrix, Real, StepObserver, Vector
from .linalg.eigen import eigen
from .linalg.givens import rotate_vectors
from .linalg.pseudoinverse import compute_right_inverse
from .linalg.svd import svd
from .linalg.vectors import multiply_matrices
from .rotation.varimax import MAX_SWEEPS, compute_best_angle

type Rows = Sequence[Sequence[Real]]  # A matrix. A set of vectors has one vector in each row.


# ---- PCA in five steps (the lectures of Diamantidis and Mobasher) ----


class PCAResult(NamedTuple):
    """The k leading components of n samples of p variables."""

    mean: list[Real]  # μ: p values.
    variances: Vector  # λ: k values, largest first.
    components: Matrix  # G: k x p. Each row has length 1, and its largest entry is positive.
    scores: Matrix  # Y: n x k.


def compute_pca(rows: Rows, n_components: int, method: str = "jacobi", ddof: int = 1) -> PCAResult:
    """Return the PCA of n x p rows. The methods "charpoly", "jacobi" and "svd" agree.

    Variances have the divisor n - ddof. Diamantidis divides by n, and Mobasher by n - 1.
    """
    validate_choice("method", method, ("charpoly", "jacobi", "svd"))
    validate_integer("the number of rows", len(rows), ddof + 1)
    k = validate_integer("n_components", n_components, 1, min(len(rows), len(rows[0])))
    divisor = len(rows) - ddof

    mean = compute_column_means(rows)
    z = center_rows(rows, mean)  # 1. Center.
    if method == "svd":
        variances, components = solve_by_svd(z, divisor)  # 2 and 3 at once.
    else:
        covariance = compute_covariance_matrix(z, divisor)  # 2. Form Σ.
        solve = solve_by_charpoly if method == "charpoly" else solve_by_jacobi
        variances, components = solve(covariance)  # 3. Solve Σ v = λ v.
    variances, components = variances[:k], components[:k]  # 4. Keep the k largest.
    return PCAResult(mean, variances, components, compute_scores(z, components))  # 5. Project.


def compute_mean(values: Sequence[Real]) -> Real:
    """Return μ = (x₁ + ... + xₙ) / n."""
    return sum(values) / len(values)


def compute_column_means(rows: Rows) -> list[Real]:
    """Return each variable's mean. Together they are the center of the cloud."""
    return [compute_mean(column) for column in zip(*rows, strict=True)]


def center_rows(rows: Rows, mean: Sequence[Real]) -> Rows:
    """Step 1: return Z = X - μ, which moves the center of the cloud to the origin."""
    return [[x - mu for x, mu in zip(row, mean, strict=True)] for row in rows]


def compute_dot_product(x: Sequence[Real], y: Sequence[Real]) -> Real:
    """Return x·y = x₁y₁ + ... + xₙyₙ. If y has length 1, that is the coordinate of x along y."""
    return sumprod(x, y)  # type: ignore[arg-type]


def compute_covariance(x: Sequence[Real], y: Sequence[Real], divisor: Real) -> Real:
    """Return x·y / divisor, for two centered columns. It is positive if they rise together."""
    return compute_dot_product(x, y) / divisor


def compute_variance(x: Sequence[Real], divisor: Real) -> Real:
    """Return σ², the spread of a centered column. Its root σ is the standard deviation."""
    return compute_covariance(x, x, divisor)


def compute_correlation(covariance: Real, x_variance: Real, y_variance: Real) -> float:
    """Return r = covariance / (σx σy), between -1 and 1. Neither variance may be 0."""
    r = sqrt(covariance**2 / (x_variance * y_variance))  # With Fractions, r² is exact.
    return -r if covariance < 0 else r


def compute_covariance_matrix(z: Rows, divisor: Real) -> Rows:
    """Step 2: return Σ = ZᵀZ / divisor, the covariance of each pair of columns.

    >>> compute_covariance_matrix([[-1, -2], [0, 0], [1, 2]], 2)  # The diagonal has the variances.
    [[1.0, 2.0], [2.0, 4.0]]
    """
    columns = list(zip(*z, strict=True))
    return [[compute_covariance(x, y, divisor) for y in columns] for x in columns]


# Step 3. Along a direction v of length 1, the cloud has the variance vᵀΣ v. That is largest where
# Σ v = λ v: the components are the *eigenvectors* of Σ, and their variances are its *eigenvalues*.
# Each of the three solvers returns (variances, components), largest first. `watch`, if given, is
# called after each of a solver's steps, which is how `refpca explain` shows them.


def solve_by_charpoly(covariance: Rows, watch: StepObserver = None) -> tuple[Vector, Matrix]:
    """Solve as by hand: find the roots λ of det(Σ - λI) = 0, then each v from (Σ - λI) v = 0.

    The kernel is linalg/characteristic.py. In this example, (5 - λ)(2 - λ) - 4 = 0:

    >>> solve_by_charpoly([[5, 2], [2, 2]])  # The vectors are (2, 1) / √5 and (-1, 2) / √5.
    ([6.0, 1.0], [[0.8944..., 0.4472...], [-0.4472..., 0.8944...]])
    """
    return eigen(covariance, "charpoly", watch=watch)


def solve_by_jacobi(covariance: Rows, watch: StepObserver = None) -> tuple[Vector, Matrix]:
    """Rotate two axes at a time, so that their covariance becomes zero, until Σ is diagonal.

    The diagonal is then λ, and the rotated axes are the components. The kernel is linalg/jacobi.py.
    """
    return eigen(covariance, "jacobi", watch=watch)


def solve_by_svd(z: Rows, divisor: int, watch: StepObserver = None) -> tuple[Vector, Matrix]:
    """Avoid forming Σ, by the singular value decomposition Z = U diag(s) Vᵀ.

    U and V have orthonormal columns, so ZᵀZ = V diag(s²) Vᵀ: the rows of Vᵀ are the components,
    and λ = s² / divisor. The kernel is linalg/golub_kahan.py.
    """
    u, singular_values, vt = svd(z, watch=watch)
    if watch:
        watch("factors", u, singular_values, vt)
    return [s * s / divisor for s in singular_values], vt


def compute_shares(variances: Vector) -> Vector:
    """Return λ / total for all p eigenvalues. In step 4, a common k is the least to reach 90%."""
    total = sum(variances)  # It equals the total variance of the p variables.
    return [max(variance, 0) / total for variance in variances]  # Rounding can make a λ negative.


def compute_scores(z: Rows, components: Rows) -> Matrix:
    """Step 5: return Y = Z Gᵀ. Its columns are uncorrelated, and have the variances λ."""
    return [[float(compute_dot_product(row, v)) for v in components] for row in z]


def reconstruct_rows(scores: Matrix, components: Matrix, mean: Sequence[Real]) -> Matrix:
    """Return Y G + μ ≈ X. No other k directions leave a smaller sum of squared errors."""
    z = multiply_matrices(scores, components)
    return [[x + mu for x, mu in zip(row, mean, strict=True)] for row in z]


def compute_loadings(variances: Vector, components: Matrix) -> Matrix:
    """Return each component times √λ, in the data's units. A λ below 0 is a rounding error."""
    return [[sqrt(max(variance, 0)) * x for x in v] for variance, v in zip(variances, components)]


# ---- Factors, EOFs and Varimax (the lecture of Menke, who does not center) ----


def factorize_samples(samples: Rows, n_factors: int) -> tuple[Matrix, Matrix]:
    """Return (C, F) with S ≈ C F: sample i mixes the *factors*, the rows of F, in the amounts C[i].

    From S = U diag(s) Vᵀ, F is the first rows of Vᵀ, and C = S Fᵀ: a PCA without step 1.

    >>> factorize_samples([[1, 2], [3, 6]], 1)  # √5 and 3√5 times the factor (1, 2) / √5.
    ([[2.2360...], [6.7082...]], [[0.4472..., 0.8944...]])
    """
    _, _, vt = svd(samples)
    factors = vt[: validate_integer("n_factors", n_factors, 1, len(vt))]
    return compute_scores(samples, factors), factors


def transform_factors(coefficients: Matrix, factors: Matrix, t: Matrix) -> tuple[Matrix, Matrix]:
    """Return (C T⁻¹, T F). The product is still C F, so the data alone do not fix the factors."""
    inverse = compute_right_inverse(t, "T")
    return multiply_matrices(coefficients, inverse), multiply_matrices(t, factors)


def compute_eofs(images: Sequence[Rows], n_patterns: int) -> tuple[Matrix, list[Matrix]]:
    """Return (amplitudes, patterns), with image t ≈ the sum of amplitudes[t][k] · patterns[k].

    The patterns, or *empirical orthogonal functions*, are the factors of a sequence of images.
    """
    samples = [list(chain.from_iterable(image)) for image in images]  # One row for each image.
    amplitudes, factors = factorize_samples(samples, n_patterns)
    width = len(images[0][0])
    return amplitudes, [list(map(list, batched(factor, width, strict=True))) for factor in factors]


def rotate_by_varimax(factors: Rows, angle_tolerance: float = 1e-12) -> Matrix:
    """Return the factors rotated until each has a few large entries, which is easier to interpret.

    Varimax maximizes the variance of the squared entries. For two factors the best angle has a
    closed form, so rotate each pair in turn until none moves. That reaches a local maximum.

    >>> rotate_by_varimax([[2, 1, 2, 1], [1, -2, 1, -2]])[0]  # (√5, 0, √5, 0)
    [2.2360..., 0.0, 2.2360..., 0.0]
    """
    rotated = [[float(x) for x in factor] for factor in factors]
    for _ in range(MAX_SWEEPS):
        largest_angle = 0.0
        for s, t in combinations(rotated, 2):
            angle = compute_best_angle(s, t)
            rotate_vectors(s, t, cos(angle), sin(angle))  # In place.
            largest_angle = max(largest_angle, abs(angle))
        if largest_angle <= angle_tolerance:
            return rotated
    raise ConvergenceError("Varimax", f"MAX_SWEEPS={MAX_SWEEPS} sweeps")


# ---- What the library adds. `refpca.PCA` takes the same steps, without these three faults ----

__test__ = {  # doctest runs these examples.
    "offsets": """
        Far from the origin, the mean may fall between two floats, and step 1 then misses it.
        The library does steps 1 and 2 in integers.

        >>> from refpca import PCA
        >>> rows = [[1e16], [1e16 + 2]]  # The mean is 1e16 + 1, and the variance is 2.
        >>> compute_pca(rows, 1).variances, PCA().fit(rows).explained_variance_
        ([4.0], [2.0])
    """,
    "graded data": """
        Beside a much larger variance, a small one is lost when step 2 rounds Σ to floats. The
        library keeps Σ in integers. Here the SVD, which never forms Σ, would do as well.

        >>> from refpca import PCA
        >>> rows = [[1, 1], [-1, -1], [1e-9, -1e-9], [-1e-9, 1e-9]]  # λ is 1 and 1e-18.
        >>> textbook_variance = compute_pca(rows, 2, ddof=0).variances[1]
        >>> library_variance = PCA(ddof=0).fit(rows).explained_variance_[1]
        >>> print(f"{textbook_variance:g} {library_variance:g}")
        0 1e-18
    """,
    "streams": """
        `compute_pca` needs all the rows in memory. Exact sums need each row only once.

        >>> from refpca import PCA
        >>> stream = ([i % 2] for i in range(100_000))  # A generator: 0, 1, 0, 1, ...
        >>> PCA(ddof=0).fit(stream).explained_variance_
        [0.25]
    """,
}
