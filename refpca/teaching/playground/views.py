"""What the playground shows. Each view takes a request of the page, and returns markup."""

import json
from collections.abc import Callable
from io import BufferedReader, BytesIO
from math import sqrt

from ... import textbook
from ...core.containers import Container
from ...core.limits import check_size_limit
from ...core.types import Matrix, Vector
from ...decomposition.mixtures.factorization import factorize
from ...decomposition.pca.estimator import PCA
from ...io.tables import TableError, TableOptions, TableReader
from ...plots.markup import render_markup
from ...plots.pca_figures import draw_pca_figures
from ...plots.spectra import scree
from ...plots.svg import Figure
from ...reporting.document import Document
from ..explain import explain
from ..lectures import LECTURES

MAX_VARIABLES = 12  # More would keep a phone busy for minutes.
MAX_ROWS = 2000
PLANE_SIZE = 10  # The page's plane is the square from 0 to this.


def answer_request(request: str) -> str:
    """Return, as JSON, the reply of the view that a JSON request names, or the error."""
    arguments = json.loads(request)
    try:
        return json.dumps(VIEWS[arguments.pop("view")](**arguments))
    except TableError as error:
        error.remedy = ""  # It would name options of the command.
        return json.dumps({"error": str(error)})
    except OverflowError:
        return json.dumps({"error": "The values are too large: divide them by a common factor."})
    except (ValueError, ArithmeticError) as error:
        return json.dumps({"error": str(error)})


def render_plane(points: Matrix) -> dict[str, str]:
    """Return SVG of the axes and of the projections on the first, and a table of the variances."""
    pca = textbook.compute_pca(points, 2)
    first_scores = [scores[:1] for scores in pca.scores]
    projections = textbook.reconstruct_rows(first_scores, pca.components[:1], pca.mean)
    mean = list(map(float, pca.mean))

    def draw_axis(direction: Vector, half_length: float, style: str) -> str:
        start, end = (
            [m + t * x for m, x in zip(mean, direction)] for t in (-half_length, half_length)
        )
        return _draw_segment(start, end, style)

    elements = [draw_axis(pca.components[0], 2 * PLANE_SIZE, "guide")]
    for point, (x, y) in zip(points, projections):
        elements.append(_draw_segment(point, [x, y], "residual"))
        elements.append(render_markup(t'<circle class="projection" cx="{x}" cy="{y}" r="0.1"/>'))
    variances = [max(variance, 0.0) for variance in pca.variances]
    rows = []
    for number, (variance, direction) in enumerate(zip(variances, pca.components), 1):
        elements.append(draw_axis(direction, 2 * sqrt(variance), f"axis{number}"))
        share = f"{variance / sum(variances):.1%}" if any(variances) else "-"
        rows.append(
            [f"PC{number}", f"{variance:.3f}", share, ", ".join(f"{x:z.3f}" for x in direction)]
        )
    table = Document().add_table(["", "variance", "share", "direction"], rows)
    return {"svg": "".join(elements), "html": table.render_html()}


def _draw_segment(start: Vector, end: Vector, style: str) -> str:
    (x1, y1), (x2, y2) = start, end
    return render_markup(t'<line class="{style}" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"/>')


def render_table(text: str, kind: str, solver: str, scale: bool, ddof: int) -> dict[str, str]:
    """Return the figures and worked solution for "samples", a "covariance" matrix or "mixtures"."""
    options = TableOptions(is_matrix=kind == "covariance")
    table = TableReader(BufferedReader(BytesIO(text.encode())), "The table", options)
    check_size_limit(len(table.names), "the number of variables", MAX_VARIABLES, "choose a few")
    if kind == "covariance":
        matrix = table.read_matrix()
        solution = explain(matrix, solver, covariance=True, scale=scale)
        figures = draw_pca_figures(PCA(scale=scale).fit_covariance(matrix))
    else:
        values = table.read_samples().rows
        check_size_limit(len(values), "the number of samples", MAX_ROWS, "choose a few")
        rows = Container(values, (len(values),), (None, table.names))
        if kind == "mixtures":
            solution = explain(rows, analysis="factors")
            figures = {"scree": scree(factorize(rows))}
        else:
            solution = explain(rows, solver, scale=scale, ddof=ddof)
            figures = draw_pca_figures(PCA(scale=scale, ddof=ddof).fit(rows), values)
    document = Document()
    for note in table.build_notes():
        document.add_paragraph(note)
    return _render_solution(Document(document.blocks + solution.blocks), figures)


def render_lecture(name: str) -> dict[str, str]:
    """Return a lecture's printed values beside ours, its worked solution and its figures."""
    lecture, document = LECTURES[name], Document()
    lecture.add_comparisons(document)
    lecture.add_solutions(document)
    return _render_solution(document, lecture.draw_figures())


def _render_solution(document: Document, figures: dict[str, Figure]) -> dict[str, str]:
    document.add_heading("Figures")
    for figure in figures.values():
        document.add_figure(str(figure))
    return {"html": document.render_html()}


VIEWS: dict[str, Callable[..., dict[str, str]]] = {
    "plane": render_plane,
    "table": render_table,
    "lecture": render_lecture,
}
