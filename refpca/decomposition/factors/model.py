"""A fitted common-factor model: immutable results, their rotation, and the scoring of rows."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import log, sumprod

from ...core.containers import get_names
from ...core.floats import check_overflow
from ...core.formats import FACTORS_FORMAT
from ...core.immutable import Immutable, copy_on_read
from ...core.types import Matrix, Parameter, TableLike, Vector
from ...linalg.vectors import make_identity, multiply_matrices
from ...reporting.document import Document
from ...reporting.formatting import format_count, format_list, make_numbered_names
from ...reporting.tables import add_overlap_note, format_shares
from ...stats.distributions import compute_chi_square_survival
from ..axes import ComponentSet, Rotation, Standardization
from ..estimator import Model
from ..rotation_search import find_rotation
from . import fit_indices
from .extraction import EXTRACTION_METHODS


@copy_on_read("loadings_", "structure_", "factor_correlation_", "rotation_", "heywood_variables_")
@copy_on_read("uniquenesses_", "communalities_", "explained_variance_", "explained_variance_ratio_")
@copy_on_read("objective_", "chi_square_", "degrees_of_freedom_", "p_value_", "mean_", "scale_")
@copy_on_read("feature_names_in_", "n_factors_", "n_features_in_", "n_samples_")
@copy_on_read("rmsea_", "tli_", "bic_", "rmsr_", "residual_correlations_")
@dataclass(eq=False, repr=False)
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
        method: as for `FactorAnalysis`.
    """

    _format_name = FACTORS_FORMAT

    method: str
    n_samples_: float | None
    objective_: float
    uniquenesses_: Vector
    heywood_variables_: list[int]
    residual_correlations_: Matrix
    _null_objective: float | None  # -log det R, the misfit of no factors, for maximum likelihood.
    _standardization: Standardization
    _axes: ComponentSet  # The unrotated loadings L.
    _score_weights: Matrix  # L R⁻¹
    rotation: Rotation | None

    def __post_init__(self) -> None:
        rotation = self.rotation
        axes = rotation.rotate_axes(self._axes) if rotation else self._axes
        self.n_factors_ = k = len(axes.components)
        self.n_features_in_ = p = len(self.uniquenesses_)
        self.loadings_ = axes.compute_loadings()
        self.rotation_ = rotation.matrix if rotation else None
        self.factor_correlation_ = (rotation.correlation if rotation else None) or make_identity(k)
        self.structure_ = multiply_matrices(self.factor_correlation_, self.loadings_)
        self.explained_variance_ = axes.variances
        self.explained_variance_ratio_ = axes.variance_ratios
        self.communalities_ = [1 - psi for psi in self.uniquenesses_]
        self.mean_ = self._standardization.means
        self.scale_ = self._standardization.scales
        self.feature_names_in_ = get_names(self._standardization.labels)

        self.rmsr_ = fit_indices.compute_rmsr(self.residual_correlations_)
        self.degrees_of_freedom_ = df = fit_indices.count_degrees_of_freedom(p, k)
        chi_square = p_value = rmsea = tli = bic = None
        if (n := self.n_samples_) and self._null_objective is not None:
            chi_square = fit_indices.compute_chi_square(self.objective_, n, p, k)
            bic = chi_square - df * log(n)
            if df:
                p_value = compute_chi_square_survival(chi_square, df)
                rmsea = fit_indices.compute_rmsea(chi_square - df, df, n)
                tli = fit_indices.compute_tli(chi_square / df, self._null_objective, n, p)
        self.chi_square_ = chi_square
        self.p_value_ = p_value
        self.rmsea_ = rmsea
        self.tli_ = tli
        self.bic_ = bic

    @property
    def rmsea_interval_(self) -> tuple[float, float] | None:
        """The 90% confidence interval of `rmsea_`, or None if that is None."""
        chi_square, df, n = self.chi_square_, self.degrees_of_freedom_, self.n_samples_
        if chi_square is None or not df or not n:
            return None
        return fit_indices.compute_rmsea_interval(chi_square, df, n)

    @property
    def unrotated_(self) -> FactorModel:
        """The model before its rotation."""
        return replace(self, rotation=None)

    def transform(self, rows: TableLike) -> Matrix:
        """Return the n x k regression scores of n x p rows: the structure times R⁻¹ z (Thomson).

        Labeled columns are matched by name. Invalid rows raise ValueError.
        """
        weights = self._score_weights
        if self.rotation:
            weights = multiply_matrices(self.rotation.score_matrix, weights)
        standardized_rows = self._standardization.standardize_rows(rows)
        return [check_overflow([sumprod(w, z) for w in weights]) for z in standardized_rows]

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
        axes, deviations = self._axes, self._standardization.deviations
        active = list(range(self.n_factors_))
        rotation = find_rotation(axes, active, deviations, method, normalize, restarts, options)
        return replace(self, rotation=rotation)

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
        text += f"{EXTRACTION_METHODS[self.method].title}, with {rotation}."
        if self.chi_square_ is not None and self.p_value_ is not None:
            test = format_test(self.chi_square_, self.degrees_of_freedom_, self.p_value_)
            text += f" Test that they suffice: {test}."
        return text

    def _describe_indices(self) -> str:
        indices = []
        if self.rmsea_ is not None and (interval := self.rmsea_interval_):
            low, high = interval
            level = f"{fit_indices.RMSEA_CONFIDENCE:.0%}"
            indices.append(f"RMSEA = {self.rmsea_:.3f} ({level} interval {low:.3f} to {high:.3f})")
        for name, value in ("TLI", self.tli_), ("BIC", self.bic_), ("RMSR", self.rmsr_):
            if value is not None:
                indices.append(f"{name} = {value:z.3f}")
        text = ", ".join(indices) + "."
        residuals, names = self.residual_correlations_, self.get_variable_names()
        pairs = combinations(range(len(names)), 2)
        i, j = max(pairs, key=lambda pair: abs(residuals[pair[0]][pair[1]]))
        if largest := round(residuals[i][j], 3):
            text += f" The largest residual correlation is {largest:.3f}, "
            text += f"of {names[i]} and {names[j]}."
        return text


def format_test(chi_square: float, degrees_of_freedom: int, p_value: float) -> str:
    """Return a χ² test as a paper reports it."""
    probability = f"p = {p_value:.3g}" if p_value >= 0.001 else "p < 0.001"
    return f"χ²({degrees_of_freedom}) = {chi_square:.2f}, {probability}"


def _format_decimals(values: Vector) -> list[str]:
    return [f"{x:z.3f}" for x in values]
