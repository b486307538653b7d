"""The worked solutions of Menke's lecture: S = C F with a transformation, EOFs, and Varimax."""

from itertools import chain
from math import degrees, isclose, ldexp

from .. import textbook
from ..core.arrays import Layout
from ..core.types import Matrix, Vector
from ..linalg.givens import rotate_vectors
from ..linalg.svd import svd
from ..linalg.vectors import multiply_matrices
from ..reporting.formatting import format_count
from ..rotation.result import RotationResult
from ..rotation.varimax import compute_best_angle, compute_criterion, varimax
from .steps import FULL_STEP_COUNT, StepRecorder, add_svd_factors
from .worksheet import Worksheet, describe_variables, format_number

MAX_IMAGES_SHOWN = 3


def explain_factors(
    samples: Matrix, names: list[str], k: int | None, t: Matrix | None
) -> Worksheet:
    """Return the worked solution of S = C F, transformed by `t` or else by Varimax."""
    sheet = Worksheet().start_step("The samples")
    sheet.add_paragraph(
        f"S has {format_count(len(samples), 'sample')} as rows, and "
        f"{describe_variables(len(samples[0]), names)}. It is not centered."
    )
    sheet.add_matrix("S", samples)
    squares = _explain_decomposition(sheet, "The singular value decomposition", samples)

    title = "The shares of the sum of squares"
    k = sheet.add_shares(title, "σ²", squares, len(t) if t else k, min(2, len(squares)))
    sheet.start_step("Coefficients and factors", textbook.factorize_samples)
    sheet.add_paragraph(
        f"S ≈ C F, where F is the first {format_count(k, 'row')} of Vᵀ, and C is as many columns "
        "of U Λ. Each sample mixes the factors, the rows of F, in the amounts in its row of C."
    )
    coefficients, factors = textbook.factorize_samples(samples, k)
    sheet.add_matrix("F", factors)
    sheet.add_matrix("C", coefficients)

    transform_name = "T" if t else "T = R"
    t = t or explain_varimax(sheet, factors, normalize=False).rotation
    sheet.start_step("The transformation", textbook.transform_factors)
    sheet.add_paragraph(
        "For any invertible T, C F = (C T⁻¹) (T F), so other factors fit the samples as well."
    )
    coefficients, factors = textbook.transform_factors(coefficients, factors, t)
    sheet.add_matrix(transform_name, t)
    sheet.add_column_product("F' = T F", factors)
    sheet.add_column_product("C' = C T⁻¹", coefficients)

    sheet.start_step(f"The reconstruction from {format_count(k, 'factor')}", multiply_matrices)
    approximation = multiply_matrices(coefficients, factors)
    sheet.add_column_product("Sₖ = C' F'", approximation)
    sheet.add_error("S", samples, approximation, "the sum of the dropped σ²")
    return sheet


def explain_eofs(images: list[Matrix], k: int | None) -> Worksheet:
    """Return the six steps of Menke's slide 40."""
    layout = Layout((len(images[0]), len(images[0][0])))
    sheet = Worksheet().start_step("1. Load the images")
    sheet.add_paragraph(
        f"The sequence has {format_count(len(images), 'image')} of {layout.describe_shape()} "
        "cells. It is not centered."
    )
    _add_images(sheet, "D", images)

    sheet.start_step("2. Reorganize the images into S", textbook.compute_eofs)
    sheet.add_paragraph("Each image becomes one row of S: its first row, its second, and so on.")
    samples = [list(chain.from_iterable(image)) for image in images]
    sheet.add_matrix("S", samples)
    squares = _explain_decomposition(sheet, "3. Take the SVD of S", samples)

    k = sheet.add_shares("4. Examine Λ for the significant patterns", "σ²", squares, k)

    title = f"5. Build S from {format_count(k, 'pattern')}"
    sheet.start_step(title, textbook.compute_eofs, multiply_matrices)
    sheet.add_paragraph(
        "F has the kept rows of Vᵀ, which are the patterns. C has the kept columns of U Λ, which "
        "are their amplitudes in each image."
    )
    amplitudes, patterns = textbook.compute_eofs(images, k)
    factors = [list(chain.from_iterable(pattern)) for pattern in patterns]
    approximation = multiply_matrices(amplitudes, factors)
    sheet.add_matrix("F", factors)
    sheet.add_matrix("C", amplitudes)
    sheet.add_column_product("Sₖ = C F", approximation)

    sheet.start_step("6. Reorganize S back into images", Layout.fold_values)
    sheet.add_paragraph("The rows of F, as images:")
    _add_images(sheet, "P", patterns)
    sheet.add_paragraph("The reconstructed images, which lack what the dropped patterns held:")
    _add_images(sheet, "E", [layout.fold_values(row) for row in approximation])
    sheet.add_error("S", samples, approximation, "the sum of the dropped σ²")
    return sheet


def explain_varimax(
    sheet: Worksheet, factors: Matrix, normalize: bool, title: str = "Varimax"
) -> RotationResult:
    """Work through Varimax's rotations, up to their product R."""
    sheet.start_step(title, compute_best_angle, rotate_vectors)
    sheet.add_paragraph(
        "The criterion is the variance of a row's squared entries, summed over the rows. Each step "
        f"rotates two rows s and t, of N = {len(factors[0])} entries, by the angle that raises it "
        "most. Products of rows are taken entry by entry, and ∑ adds up the entries."
    )
    recorder = VarimaxRecorder(sheet)
    first_start = varimax(factors, normalize, restarts=0, watch=recorder)
    recorder.add_step_table(["step", "pair", "angle (degrees)", "criterion"])
    result = varimax(factors, normalize)
    if isclose(result.criterion, first_start.criterion, rel_tol=1e-7, abs_tol=1e-15):
        result = first_start  # Another start may reach it with other signs, or in another order.
        sheet.add_paragraph("R is the product of the rotations.")
    else:
        sheet.add_paragraph(
            f"That is a local maximum. Another start reaches {result.criterion:.7g}, with this R."
        )
    sheet.add_product("R", result.rotation)
    return result


class VarimaxRecorder(StepRecorder):
    """Writes Varimax's rotations, with the sums of Menke's slide 55."""

    factors: Matrix  # After the last rotation that was written out.

    def record_start(self, factors: Matrix, exponent: int) -> None:
        """Varimax begins. The true criterion is 2^exponent times that of these factors."""
        self.exponent = exponent
        self.factors = self._unscale_factors(factors)
        criterion = self._unscale_value(compute_criterion(factors))
        self.sheet.add_paragraph(f"At the start the criterion is {criterion:.7g}.")

    def record_turn(self, i: int, j: int, angle: float, factors: Matrix) -> None:
        """The factors i and j have been rotated."""
        cells = [f"({i + 1}, {j + 1})", degrees(angle)]
        self._add_step(lambda: [*cells, self._unscale_value(compute_criterion(factors))])
        if self.step_count > FULL_STEP_COUNT:
            return
        sheet = self.sheet
        sheet.add_paragraph(f"Step {self.step_count} rotates the rows {i + 1} and {j + 1}.")
        sheet.add_product("s", [self.factors[i]])
        sheet.add_product("t", [self.factors[j]])
        compute_best_angle(self.factors[i], self.factors[j], watch=self)
        sheet.add_formula(f"θ = ¼ atan2(y, x) = {format_number(degrees(angle))}°")
        self.factors = self._unscale_factors(factors)
        sheet.add_product("s' = s cos θ + t sin θ", [self.factors[i]])
        sheet.add_product("t' = t cos θ - s sin θ", [self.factors[j]])

    def record_sums(self, u: Vector, v: Vector, sums: Vector, y: float, x: float) -> None:
        """The angle's terms are known. `sums` has those of u, v, u v and u² - v²."""
        self.sheet.add_product("u = s² - t²", [u])
        self.sheet.add_product("v = 2 s t", [v])
        self.sheet.add_values(dict(zip(["∑ u", "∑ v"], sums[:2])))
        self.sheet.add_values(dict(zip(["∑ u v", "∑ (u² - v²)"], sums[2:])))
        self.sheet.add_values({"y = 2 (N ∑ u v - ∑ u ∑ v)": y})
        self.sheet.add_values({"x = N ∑ (u² - v²) - ((∑ u)² - (∑ v)²)": x})

    def _unscale_factors(self, factors: Matrix) -> Matrix:
        return [[ldexp(x, self.exponent // 4) for x in row] for row in factors]  # Of degree 4.


def _explain_decomposition(sheet: Worksheet, title: str, samples: Matrix) -> Vector:
    """Show S = U Λ Vᵀ, and return the squared singular values."""
    sheet.start_step(title, svd)
    u, singular_values, vt = svd(samples)
    add_svd_factors(sheet, "S", "Λ", (u, singular_values, vt))
    return [s * s for s in singular_values]


def _add_images(sheet: Worksheet, symbol: str, images: list[Matrix]) -> None:
    for number, image in enumerate(images[:MAX_IMAGES_SHOWN], 1):
        sheet.add_matrix(f"{symbol}{number}", image)
    if len(images) > MAX_IMAGES_SHOWN:
        sheet.add_paragraph(f"The first {MAX_IMAGES_SHOWN} of {len(images)} are shown.")
