"""The lectures' examples, rerun: what each lecture printed, beside what refpca computes."""

from collections.abc import Callable, Sequence
from math import atan, degrees, dist, sumprod, tan
from typing import NamedTuple

from .. import plots
from ..core.types import Matrix, Real, Vector
from ..decomposition.fields.bands import decorrelate
from ..decomposition.fields.eof import EOF
from ..decomposition.mixtures.factorization import factorize
from ..decomposition.pca.estimator import PCA
from ..exact.berkowitz import charpoly
from ..linalg.vectors import multiply_matrices, transpose_matrix
from ..oracle import lecture_data
from ..plots.geometry import Box, Interval
from ..plots.raster import compute_color_limit, draw_color_bar, draw_raster
from ..plots.svg import Figure
from ..reporting.document import Document
from ..rotation.varimax import compute_best_angle, varimax
from ..stats.descriptive import correlation, covariance_matrix, variance
from ..textbook import factorize_samples
from .explain import explain
from .factor_solution import explain_varimax
from .worksheet import Worksheet

# A quantity, as the lecture printed it and as it is computed here.
type Comparison = tuple[str, str, Real | Sequence[Real]]

ILLEGIBLE = "-"
THUMBNAIL_SIDE = 80
THUMBNAILS_PER_ROW = 5


def add_diamantidis_lecture(document: Document) -> None:
    """Add two data sets, their characteristic equation, and the Hotelling transform."""
    document.add_heading("Diamantidis, Principal Components Analysis")
    document.add_paragraph(
        "X1 = 1, 2, 4, 3, 6 and X2 = 2, 3, 4, 4, 5. The divisor is N, and Y = G X is not centered."
    )
    x1, x2 = zip(*lecture_data.DIAMANTIDIS)
    result = decorrelate([x1, x2], ddof=0)
    pca = PCA(ddof=0, solver="charpoly").fit(lecture_data.DIAMANTIDIS).model_
    first, second = pca.components_
    comparisons: list[Comparison] = [
        ("means", ILLEGIBLE, pca.mean_),
        ("covariance, row 1", "2.96, 1.68", result.covariance[0]),
        ("covariance, row 2", "1.68, 1.04", result.covariance[1]),
        ("correlation", "98%", correlation(x1, x2)),
        ("coefficients of λ², λ, 1", f"1, -4, {ILLEGIBLE}", charpoly(result.covariance)),
        ("first eigenvalue", ILLEGIBLE, pca.explained_variance_[0]),
        ("second eigenvalue", "0.065", pca.explained_variance_[1]),
        ("first vector, v1 / v2", "1.7232", first[0] / first[1]),
        ("first vector", ILLEGIBLE, first),
        ("second vector", ILLEGIBLE, second),
        ("Y1", ILLEGIBLE, _round_values(result.bands[0])),
        ("Y2", ILLEGIBLE, _round_values(result.bands[1])),
        ("G Σ Gᵀ off the diagonal", "0", result.covariance_after[0][1]),
    ]
    remarks = [
        f'Misprint: the text says "98% correlated", but the data give {correlation(x1, x2):.2%}.',
        f'Misprint: the second variance is {result.shares[1]:.2%} of the total, not "null".',
        'Misprint: the mean is not "the most frequent value". No X1 equals its mean, 3.2.',
        "The data of the Greek appendix's example are lost, so it cannot be rerun.",
    ]
    _add_comparisons(document, comparisons, remarks)


def draw_diamantidis_figures() -> dict[str, Figure]:
    """Draw the five points with their rotated axes."""
    return {"axes": plots.principal_axes(lecture_data.DIAMANTIDIS, ["X1", "X2"])}


def add_diamantidis_solution(document: Document) -> None:
    """Add the worked solution of the two data sets."""
    rows = lecture_data.DIAMANTIDIS
    document.add_paragraph("The scores below are centered, so they differ from Y1 and Y2 by G μ.")
    document.blocks += explain(rows, names=["X1", "X2"], ddof=0).blocks


def add_mobasher_lecture(document: Document) -> None:
    """Add three variables, reduced to one."""
    rows = lecture_data.MOBASHER
    document.add_heading("Mobasher, Principal Component Analysis")
    document.add_paragraph(f"The rows are {rows}. The divisor is n - 1.")
    pca = PCA().fit(rows).model_
    scores = [row[0] for row in pca.transform(rows)]
    comparisons: list[Comparison] = [
        (f"covariance, row {number}", ILLEGIBLE, row)
        for number, row in enumerate(covariance_matrix(rows), 1)
    ]
    comparisons += [
        ("eigenvalues", "73.718, 0.384, 0.298", pca.explained_variance_),
        ("trace", "74.4", sum(pca.explained_variance_)),
        ("first vector", ILLEGIBLE, pca.components_[0]),
        ("scores, k = 1", ILLEGIBLE, _round_values(scores)),
        ("variance of the scores", "73.718", variance(scores)),
    ]
    remark = (
        "Misprint: slide 9 divides by n, but the example by n - 1. With n the first eigenvalue "
        f"is {PCA(ddof=0).fit(rows).model_.explained_variance_[0]:.3f}."
    )
    _add_comparisons(document, comparisons, [remark])


def draw_mobasher_figures() -> dict[str, Figure]:
    """Draw the scree plot."""
    return {"scree": plots.scree(PCA(1).fit(lecture_data.MOBASHER))}


def add_mobasher_solution(document: Document) -> None:
    """Add the worked solution of the three variables."""
    document.blocks += explain(lecture_data.MOBASHER, n_components=1).blocks


def add_menke_lecture(document: Document) -> None:
    """Add Varimax, a noisy image sequence, and a mixing line."""
    document.add_heading("Menke, Empirical Orthogonal Functions and Factor Analysis")
    printed_1 = "45", "1/√2, 0, 1/√2, 0", "0, -1/√2, 0, -1/√2"
    printed_2 = "26.56", "0.71, 0, 0.71, 0", "0, -0.71, 0, -0.71"
    end_members = factorize(lecture_data.generate_mixtures(), 2).end_members().factors
    comparisons: list[Comparison] = [
        *_compare_varimax("Example 1", lecture_data.MENKE_1, *printed_1),
        *_compare_varimax("Example 2", lecture_data.MENKE_2, *printed_2),
        *_compare_varimax(
            "Example 2, from its rounded input", lecture_data.MENKE_2_ROUNDED, *printed_2
        ),
        *_compare_image_sequence(),
        ("mixing line: first end member", "f1", end_members[0]),
        ("  second end member", "f2", end_members[1]),
    ]
    product = sumprod(lecture_data.MENKE_1[0], [0.5, -0.5, -0.5, -0.5])
    angle_1, angle_2 = map(_compute_arctangent_angle, (lecture_data.MENKE_1, lecture_data.MENKE_2))
    remarks = [
        "The images and the ternary diagram were pictures. Ours are generated, and the mixtures "
        f"are of {lecture_data.END_MEMBERS}.",
        f"Misprint: Example 1 prints t = (½, -½, -½, -½). Then s·t = {product}, not 0: it must be "
        "(½, -½, ½, -½).",
        "Misprint: slide 55 prints v with squares. It is v = 2 s t.",
        f"Misprint: its plain arctangent gives {angle_1:zg}° and {angle_2:zg}°, which are both "
        "minima. It must be atan2.",
    ]
    _add_comparisons(document, comparisons, remarks)


def draw_menke_figures() -> dict[str, Figure]:
    """Draw the EOFs of a noisy image sequence, the mixing line, and both Varimax curves."""
    _, images = lecture_data.generate_image_sequence()
    eof = EOF(3, center=False).fit(images)
    mixtures = lecture_data.generate_mixtures()
    return {
        "images": _draw_image_sequence(images),
        "scree": plots.scree(eof),
        "patterns": plots.patterns(eof),
        "amplitudes": plots.amplitudes(eof),
        "denoising": plots.reconstruction(eof, images),
        "mixing-line": plots.ternary(mixtures, factorize(mixtures, 2).end_members().factors),
        "varimax-1": plots.criterion(lecture_data.MENKE_1, normalize=False),
        "varimax-2": plots.criterion(lecture_data.MENKE_2, normalize=False),
    }


def add_menke_solutions(document: Document) -> None:
    """Add the worked solutions of the images, the mixtures and both Varimax examples."""
    _, images = lecture_data.generate_image_sequence()
    document.blocks += explain(images, analysis="eof", n_components=3).blocks
    mixtures = lecture_data.generate_mixtures()
    # The rows of F are orthonormal, so this T makes T F the end members.
    factors = transpose_matrix(factorize_samples(mixtures, 2)[1])
    t = multiply_matrices(lecture_data.END_MEMBERS, factors)
    document.blocks += explain(mixtures, analysis="factors", names="ABC", transform=t).blocks
    sheet = Worksheet()
    for number, example in enumerate([lecture_data.MENKE_1, lecture_data.MENKE_2], 1):
        explain_varimax(sheet, example, normalize=False, title=f"Varimax, Example {number}")
    document.blocks += sheet.blocks


class Lecture(NamedTuple):
    """The three parts of a lecture's handout."""

    add_comparisons: Callable[[Document], None]
    draw_figures: Callable[[], dict[str, Figure]]
    add_solutions: Callable[[Document], None]


LECTURES = {
    "diamantidis": Lecture(
        add_diamantidis_lecture, draw_diamantidis_figures, add_diamantidis_solution
    ),
    "mobasher": Lecture(add_mobasher_lecture, draw_mobasher_figures, add_mobasher_solution),
    "menke": Lecture(add_menke_lecture, draw_menke_figures, add_menke_solutions),
}


def _compare_varimax(
    name: str, factors: Matrix, printed_angle: str, printed_s: str, printed_t: str
) -> list[Comparison]:
    s, t = varimax(factors, normalize=False).factors
    return [
        (f"{name}: θ", printed_angle, degrees(compute_best_angle(factors[0], factors[1]))),
        ("  s'", printed_s, _round_values(s)),
        ("  t'", printed_t, _round_values(t)),
    ]


def _compare_image_sequence() -> list[Comparison]:
    clean, noisy = lecture_data.generate_image_sequence()
    eof = EOF(3).fit(noisy).model_
    clean_cells = _flatten_frames(clean)
    noise_before = dist(_flatten_frames(noisy), clean_cells)
    noise_after = dist(_flatten_frames(eof.reconstruct()), clean_cells)
    return [
        ("images: important patterns", "3", eof.n_significant_),
        ("  noise left by 3 patterns", "reduced", round(noise_after / noise_before, 2)),
    ]


def _compute_arctangent_angle(factors: Matrix) -> float:
    """Return the degrees that the slide's formula gives, with atan in place of atan2."""
    return round(degrees(atan(tan(4 * compute_best_angle(factors[0], factors[1])))) / 4, 1)


def _add_comparisons(document: Document, comparisons: list[Comparison], remarks: list[str]) -> None:
    rows = []
    for quantity, printed, computed in comparisons:
        values = computed if isinstance(computed, Sequence) else [computed]
        rows.append([quantity, printed, ", ".join(f"{round(float(x), 12):z.9g}" for x in values)])
    document.add_paragraph("A dash marks a value that is not legible in the text of the slides.")
    document.add_table(["", "lecture", "refpca"], rows)
    for remark in remarks:
        document.add_paragraph(remark)


def _round_values(values: Vector) -> Vector:
    return [round(value, 4) for value in values]


def _flatten_frames(frames: list[Matrix]) -> Vector:
    return [cell for frame in frames for row in frame for cell in row]


def _draw_image_sequence(images: list[Matrix]) -> Figure:
    figure = Figure("The image sequence")
    limit = compute_color_limit([_flatten_frames(images)])
    for index, image in enumerate(images):
        row, column = divmod(index, THUMBNAILS_PER_ROW)
        left, top = 14 + column * (THUMBNAIL_SIDE + 12), 56 + row * (THUMBNAIL_SIDE + 26)
        box = Box(left, top, THUMBNAIL_SIDE, THUMBNAIL_SIDE)
        draw_raster(figure, box, image, Interval(-limit, limit))
        figure.draw_box(box)
        figure.draw_text((left + THUMBNAIL_SIDE / 2, top - 5), f"frame {index}")
    draw_color_bar(figure, Box(figure.width + 8, 56, 12, 186), limit, "value")
    return figure
