"""A fitted common-factor model: immutable results, their rotation, and the scoring of rows."""

from dataclasses import dataclass
from itertools import combinations
from math import log

from ...core.compat import TYPE_CHECKING, dot, hypot
from ...core.floats import check_overflow
from ...core.formats import FACTORS_FORMAT
from ...core.immutable import Immutable, copy_on_read
from ...core.labels import get_names
from ...linalg.conventions import argsort_descending, normalize_vector
from ...linalg.inversion import invert_matrix
from ...linalg.vectors import make_identity, multiply_matrices
from ...reporting.document import Document
from ...reporting.formatting import format_count, format_list, make_numbered_names
from ...reporting.tables import add_overlap_note, format_shares
from ...stats.distributions import compute_chi_square_survival
from ..axes import ComponentSet, apply_rotation
from ..estimator import Model
from ..rotation_search import find_rotation
from .extraction import MIN_LIKELIHOOD_UNIQUENESS
from .fit_indices import (
    RMSEA_CONFIDENCE,
    compute_chi_square,
    compute_residual_correlations,
    compute_rmsea,
    compute_rmsea_interval,
    compute_rmsr,
    compute_tli,
    count_degrees_of_freedom,
)

if TYPE_CHECKING:
    from ...core.types import Matrix, Parameter, TableLike, Vector
    from ..axes import Rotation, Standardization
    from .correlation_input import Correlations
    from .extraction import Misfit

METHOD_TITLES = {"maximum_likelihood": "maximum likelihood", "principal_axis": "principal axes"}


@dataclass(frozen=True, eq=False)
class FactorFit:
    """The part of a fit that no rotation changes. `FactorModel` documents it."""

    method: str
    standardization: Standardization
    n_samples: float | None
    axes: ComponentSet
    score_weights: Matrix
    objective: float
    uniquenesses: Vector
    heywood_variables: list[int]
    residual_correlations: Matrix
    null_objective: float | None  # -log det R, the misfit of no factors, for maximum likelihood.


def build_factor_fit(
    correlations: Correlations, inverse: Matrix | None, misfit: Misfit, method: str
) -> FactorFit:
    """Return the fit at the minimum of `misfit`. `inverse` is R⁻¹, or None for an indefinite R."""
    axes = _build_factor_axes(misfit.compute_loadings())
    loadings = axes.compute_loadings()
    # Regression on an indefinite R has no minimum, so the fitted matrix replaces it.
    inverse = inverse or invert_matrix(_build_fitted_matrix(loadings, misfit.uniquenesses))
    minimum = misfit.method.min_uniqueness
    bound = misfit.method.compute_parameter(minimum)
    null_objective = None
    if method == "maximum_likelihood":  # The misfit's eigenvalues are those of Ψ^-½ R Ψ^-½.
        null_objective = -sum(map(log, misfit.values + misfit.uniquenesses))
    return FactorFit(
        method,
        correlations.standardization,
        correlations.n_samples,
        axes,
        multiply_matrices(loadings, inverse),
        misfit.loss,
        [minimum if x == bound else min(psi, 1.0) for x, psi in zip(misfit.x, misfit.uniquenesses)],
        [j for j, x in enumerate(misfit.x) if x == bound],
        compute_residual_correlations(correlations.matrix, loadings),
        null_objective,
    )


@copy_on_read("loadings_", "structure_", "factor_correlation_", "rotation_", "heywood_variables_")
@copy_on_read("uniquenesses_", "communalities_", "explained_variance_", "explained_variance_ratio_")
@copy_on_read("objective_", "chi_square_", "degrees_of_freedom_", "p_value_", "mean_", "scale_")
@copy_on_read("feature_names_in_", "n_factors_", "n_features_in_", "n_samples_")
@copy_on_read("rmsea_", "tli_", "bic_", "rmsr_", "residual_correlations_")
class FactorModel(Immutable, Model):
    """k common factors of p standardized variables. Fitting, loading and `rotated` construct it.

    Attributes:
        loadings_: k x p, sorted by their sums of squares. After an oblique rotation, the pattern.
        structure_: the k x p correlations of the factors with the variables.
        factor_correlation_: k x k; the identity, unless the rotation is oblique.
        uniquenesses_: the p variances that the factors leave unexplained.
        communalities_: 1 less each uniqueness.
        heywood_variables_: the indices of the variables whose uniqueness is at its lower bound,
            which is 0.005 for maximum likelihood and 0 for principal axes. Such a solution is
            improper: the factors would have to explain all of that variable's variance, or more.
        explained_variance_: the k sums of squared loadings.
        explained_variance_ratio_: each factor's share of the total variance p. Correlated factors
            divide what they have in common, so that the sum is the same for every rotation.
        objective_: the minimized misfit. See `extraction`.
        chi_square_, degrees_of_freedom_, p_value_: the test that k factors suffice. The statistic
            is None without maximum likelihood or n, and the p-value also at 0 degrees of freedom.
        rmsea_, tli_, bic_: see `fit_indices`. Each is None if `chi_square_` is, and the first two
            also at 0 degrees of freedom. BIC is χ² - df log n.
        residual_correlations_, rmsr_: the p x p correlations less the fitted ones, with 0 on the
            diagonal, and the root mean square of the other entries.
        rotation_: the k x k matrix that takes the unrotated loadings to `loadings_`, or None.
        mean_, scale_: p values each. A row is standardized as (row - mean_) / scale_.
        feature_names_in_: the p column names, or None.
        n_factors_, n_features_in_, n_samples_: k, p, and n or None.
    """

    _format_name = FACTORS_FORMAT

    def __init__(self, fit: FactorFit, rotation: Rotation | None = None) -> None:
        self._fit = fit
        self.rotation = rotation
        axes = apply_rotation(fit.axes, rotation) if rotation else fit.axes
        k, p = len(axes.components), len(fit.uniquenesses)
        self.loadings_ = axes.compute_loadings()
        self.rotation_ = rotation.matrix if rotation else None
        self.factor_correlation_ = (rotation.correlation if rotation else None) or make_identity(k)
        self.structure_ = multiply_matrices(self.factor_correlation_, self.loadings_)
        self.explained_variance_ = axes.variances
        self.explained_variance_ratio_ = axes.variance_ratios
        self.uniquenesses_ = fit.uniquenesses
        self.communalities_ = [1 - psi for psi in fit.uniquenesses]
        self.heywood_variables_ = fit.heywood_variables
        self.objective_ = fit.objective
        self.mean_ = fit.standardization.means
        self.scale_ = fit.standardization.scales
        self.feature_names_in_ = get_names(fit.standardization.labels)
        self.n_factors_ = k
        self.n_features_in_ = p
        self.n_samples_ = fit.n_samples

        self.residual_correlations_ = fit.residual_correlations
        self.rmsr_ = compute_rmsr(fit.residual_correlations)
        self.degrees_of_freedom_ = df = count_degrees_of_freedom(p, k)
        chi_square = p_value = rmsea = tli = bic = None
        if fit.null_objective is not None and fit.n_samples is not None:
            chi_square = compute_chi_square(fit.objective, fit.n_samples, p, k)
            bic = chi_square - df * log(fit.n_samples)
            if df:
                p_value = compute_chi_square_survival(chi_square, df)
                rmsea = compute_rmsea(chi_square - df, df, fit.n_samples)
                null_chi_square = compute_chi_square(fit.null_objective, fit.n_samples, p, 0)
                tli = compute_tli(chi_square, df, null_chi_square, count_degrees_of_freedom(p, 0))
        self.chi_square_ = chi_square
        self.p_value_ = p_value
        self.rmsea_ = rmsea
        self.tli_ = tli
        self.bic_ = bic

    @property
    def rmsea_interval_(self) -> tuple[float, float] | None:
        """The 90% confidence interval of `rmsea_`, or None if that is None."""
        if self.chi_square_ is None or not (self.degrees_of_freedom_ and self.n_samples_):
            return None
        return compute_rmsea_interval(self.chi_square_, self.degrees_of_freedom_, self.n_samples_)

    @property
    def unrotated_(self) -> FactorModel:
        """The model before its rotation."""
        return FactorModel(self._fit)

    def transform(self, rows: TableLike) -> Matrix:
        """Return the n x k regression scores of n x p rows: the structure times R⁻¹ z (Thomson).

        Labeled columns are matched by name. Invalid rows raise ValueError.
        """
        weights = self._fit.score_weights
        if self.rotation:
            weights = multiply_matrices(self.rotation.score_matrix, weights)
        standardized_rows = self._fit.standardization.standardize_rows(rows)
        return [check_overflow([dot(w, z) for w in weights]) for z in standardized_rows]

    def rotated(
        self,
        normalize: bool = True,
        restarts: int | None = None,
        *,
        method: str = "varimax",
        **options: Parameter,
    ) -> FactorModel:
        """Return the model after a rotation of its unrotated loadings, sorted and signed anew.

        The arguments and errors are those of `refpca.rotate_factors`.
        """
        deviations = self._fit.standardization.deviations
        active = list(range(self.n_factors_))
        rotation = find_rotation(
            self._fit.axes, active, deviations, method, normalize, restarts, options
        )
        return FactorModel(self._fit, rotation)

    def get_feature_names_out(self, input_features: object = None) -> list[str]:
        """Return the k names of the scores: F1, F2, ..."""
        return make_numbered_names("F", self.n_factors_)

    def get_variable_names(self) -> list[str]:
        """Return the p column names, or V1, V2, ..."""
        return self.feature_names_in_ or make_numbered_names("V", self.n_features_in_)

    def sort_variables(self) -> list[int]:
        """Return the variables' indices, grouped by their main factor, largest loading first."""
        keys = []
        for j, loadings in enumerate(zip(*self.loadings_)):
            magnitudes = list(map(abs, loadings))
            keys.append((magnitudes.index(max(magnitudes)), -max(magnitudes), j))
        return [j for _, _, j in sorted(keys)]

    def summary(self) -> Document:
        """Return the fit, the sorted loadings and the factors' variances, as a document."""
        variables, names = self.get_variable_names(), self.get_feature_names_out()
        document = Document().add_paragraph(self._describe_fit())
        document.add_paragraph(self._describe_indices())
        if self.heywood_variables_:
            listed = format_list([variables[j] for j in self.heywood_variables_])
            document.add_paragraph(
                f"Heywood case: the uniqueness of {listed} is at its lower bound, so the solution "
                + "is improper. There may be too many factors, or too few samples."
            )
        is_oblique = bool(self.rotation and self.rotation.correlation)
        columns = self.loadings_ + [self.communalities_, self.uniquenesses_]
        rows = [
            [variables[j]] + _format_decimals([column[j] for column in columns])
            for j in self.sort_variables()
        ]
        header = ["pattern" if is_oblique else "loadings"] + names + ["communality", "uniqueness"]
        document.add_table(header, rows, len(rows))

        ratios = self.explained_variance_ratio_
        rows = [["sum of squares"] + _format_decimals(self.explained_variance_)]
        rows += [[title] + cells for title, cells in format_shares(ratios, 1)]
        document.add_table(["variance"] + names, rows)
        add_overlap_note(document, ratios)
        if is_oblique:
            pairs = zip(names, self.factor_correlation_)
            rows = [[name] + _format_decimals(row) for name, row in pairs]
            document.add_table(["correlations"] + names, rows, len(rows))
        return document

    def _describe_fit(self) -> str:
        factors = format_count(self.n_factors_, "common factor")
        rotation = f"{self.rotation.method} rotation" if self.rotation else "no rotation"
        text = f"{factors} of {self.n_features_in_} variables, by "
        text += f"{METHOD_TITLES[self._fit.method]}, with {rotation}."
        if self.chi_square_ is not None and self.p_value_ is not None:
            test = format_test(self.chi_square_, self.degrees_of_freedom_, self.p_value_)
            text += f" Test that they suffice: {test}."
        return text

    def _describe_indices(self) -> str:
        indices = []
        if self.rmsea_ is not None and (interval := self.rmsea_interval_):
            rmsea, low, high = _format_decimals([self.rmsea_, *interval])
            indices.append(f"RMSEA = {rmsea} ({RMSEA_CONFIDENCE:.0%} interval {low} to {high})")
        for name, value in ("TLI", self.tli_), ("BIC", self.bic_), ("RMSR", self.rmsr_):
            if value is not None:
                indices.append(f"{name} = {value:z.3f}")
        text = ", ".join(indices) + "."
        residuals, names = self._fit.residual_correlations, self.get_variable_names()
        pairs = combinations(range(len(names)), 2)
        i, j = max(pairs, key=lambda pair: abs(residuals[pair[0]][pair[1]]))
        if largest := round(residuals[i][j], 3):
            text += f" The largest residual correlation is {largest:.3f}, "
            text += f"of {names[i]} and {names[j]}."
        return text


def _build_fitted_matrix(loadings: Matrix, uniquenesses: Vector) -> Matrix:
    """Return LᵀL + Ψ, with a lower bound on Ψ that keeps it invertible in a Heywood case."""
    variables = list(zip(*loadings))
    matrix = [[dot(a, b) for b in variables] for a in variables]
    for j, psi in enumerate(uniquenesses):
        matrix[j][j] += max(psi, MIN_LIKELIHOOD_UNIQUENESS)
    return matrix


def _build_factor_axes(loadings: Matrix) -> ComponentSet:
    """Return the loadings as unit vectors with their lengths, longest first."""
    order = argsort_descending([hypot(*factor) for factor in loadings])
    loadings = [loadings[k] for k in order]
    variances = [dot(factor, factor) for factor in loadings]
    lengths = [hypot(*factor) for factor in loadings]
    ratios = [variance / len(loadings[0]) for variance in variances]
    return ComponentSet(list(map(normalize_vector, loadings)), variances, lengths, ratios)


def format_test(chi_square: float, degrees_of_freedom: int, p_value: float) -> str:
    """Return a χ² test as a paper reports it."""
    probability = f"p = {p_value:.3g}" if p_value >= 0.001 else "p < 0.001"
    return f"χ²({degrees_of_freedom}) = {chi_square:.2f}, {probability}"


def _format_decimals(values: Vector) -> list[str]:
    return [f"{round(x, 3) + 0.0:.3f}" for x in values]
