"""The worked solutions of Menke's lecture: S = C F with a transformation, and EOFs."""

from itertools import chain

from .. import textbook
from ..core.arrays import Layout
from ..core.types import Matrix, Vector
from ..linalg.svd import svd
from ..linalg.vectors import multiply_matrices
from ..reporting.document import Document
from ..reporting.formatting import format_count
from .formulas import add_column_product, add_matrix, describe_variables, start_step
from .steps import add_svd_factors, explain_varimax
from .truncation import explain_error, explain_shares

MAX_IMAGES_SHOWN = 3


def explain_factors(samples: Matrix, names: list[str], k: int | None, t: Matrix | None) -> Document:
    """Return the worked solution of S = C F, transformed by `t` or else by Varimax."""
    document = Document().add_heading("The samples")
    document.add_paragraph(
        f"S has {format_count(len(samples), 'sample')} as rows, and "
        f"{describe_variables(len(samples[0]), names)}. It is not centered."
    )
    add_matrix(document, "S", samples)
    squares = _explain_decomposition(document, "The singular value decomposition", samples)

    start_step(document, "The shares of the sum of squares", textbook.compute_shares)
    k = explain_shares(document, "σ²", squares, len(t) if t else k, min(2, len(squares)))
    start_step(document, "Coefficients and factors", textbook.factorize_samples)
    document.add_paragraph(
        f"S ≈ C F, where F is the first {format_count(k, 'row')} of Vᵀ, and C is as many columns "
        "of U Λ. Each sample mixes the factors, the rows of F, in the amounts in its row of C."
    )
    coefficients, factors = textbook.factorize_samples(samples, k)
    add_matrix(document, "F", factors)
    add_matrix(document, "C", coefficients)

    transform_name = "T" if t else "T = R"
    t = t or explain_varimax(document, factors, normalize=False).rotation
    start_step(document, "The transformation", textbook.transform_factors)
    document.add_paragraph(
        "For any invertible T, C F = (C T⁻¹) (T F), so other factors fit the samples as well."
    )
    coefficients, factors = textbook.transform_factors(coefficients, factors, t)
    add_matrix(document, transform_name, t)
    add_column_product(document, "F' = T F", factors)
    add_column_product(document, "C' = C T⁻¹", coefficients)

    start_step(document, f"The reconstruction from {format_count(k, 'factor')}", multiply_matrices)
    approximation = multiply_matrices(coefficients, factors)
    add_column_product(document, "Sₖ = C' F'", approximation)
    _explain_sample_error(document, samples, approximation)
    return document


def explain_eofs(images: list[Matrix], k: int | None) -> Document:
    """Return the six steps of Menke's slide 40."""
    layout = Layout((len(images[0]), len(images[0][0])))
    document = Document().add_heading("1. Load the images")
    document.add_paragraph(
        f"The sequence has {format_count(len(images), 'image')} of {layout.describe_shape()} "
        "cells. It is not centered."
    )
    _add_images(document, "D", images)

    start_step(document, "2. Reorganize the images into S", textbook.compute_eofs)
    document.add_paragraph("Each image becomes one row of S: its first row, its second, and so on.")
    samples = [list(chain.from_iterable(image)) for image in images]
    add_matrix(document, "S", samples)
    squares = _explain_decomposition(document, "3. Take the SVD of S", samples)

    start_step(document, "4. Examine Λ for the significant patterns", textbook.compute_shares)
    k = explain_shares(document, "σ²", squares, k)

    title = f"5. Build S from {format_count(k, 'pattern')}"
    start_step(document, title, textbook.compute_eofs, multiply_matrices)
    document.add_paragraph(
        "F has the kept rows of Vᵀ, which are the patterns. C has the kept columns of U Λ, which "
        "are their amplitudes in each image."
    )
    amplitudes, patterns = textbook.compute_eofs(images, k)
    factors = [list(chain.from_iterable(pattern)) for pattern in patterns]
    approximation = multiply_matrices(amplitudes, factors)
    add_matrix(document, "F", factors)
    add_matrix(document, "C", amplitudes)
    add_column_product(document, "Sₖ = C F", approximation)

    start_step(document, "6. Reorganize S back into images", Layout.fold_values)
    document.add_paragraph("The rows of F, as images:")
    _add_images(document, "P", patterns)
    document.add_paragraph("The reconstructed images, which lack what the dropped patterns held:")
    _add_images(document, "E", [layout.fold_values(row) for row in approximation])
    _explain_sample_error(document, samples, approximation)
    return document


def _explain_decomposition(document: Document, title: str, samples: Matrix) -> Vector:
    """Show S = U Λ Vᵀ, and return the squared singular values."""
    start_step(document, title, svd)
    u, singular_values, vt = svd(samples)
    add_svd_factors(document, "S", "Λ", (u, singular_values, vt))
    return [s * s for s in singular_values]


def _explain_sample_error(document: Document, samples: Matrix, result: Matrix) -> None:
    explain_error(document, "S - Sₖ", samples, result, "the sum of the dropped σ²")


def _add_images(document: Document, symbol: str, images: list[Matrix]) -> None:
    for number, image in enumerate(images[:MAX_IMAGES_SHOWN], 1):
        add_matrix(document, f"{symbol}{number}", image)
    if len(images) > MAX_IMAGES_SHOWN:
        document.add_paragraph(f"The first {MAX_IMAGES_SHOWN} of {len(images)} are shown.")
