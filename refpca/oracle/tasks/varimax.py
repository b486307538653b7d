"""The task "varimax". It is "rotation" with a looser verdict: a local maximum passes."""

__lazy_modules__ = ["refpca.rotation.problem", "refpca.rotation.varimax"]

from collections.abc import Iterator

from ...core.parameters import validate_flag
from ...core.precision import get_precision
from ...core.types import NumberRows, TableLike
from ...rotation.continuation import Convention, measure_restart_gain
from ...rotation.varimax import varimax
from ..generators import CaseInput, MatrixGenerator, scale_matrix
from ..lecture_data import MENKE_1, MENKE_2, MENKE_2_ROUNDED
from ..measures.rotation_candidate import RotationCandidate
from ..report import Measure, Report
from ..results import make_assertion, reject_malformed_result
from .rotation import RESTARTS, draw_simple_structure, validate_tolerance
from .task import Reply, Request, Task


@reject_malformed_result
def check_varimax(
    before: TableLike,
    after: TableLike,
    *,
    normalize: bool = True,
    tolerance: float = 1e-4,
    precision: str = "double",
) -> Report:
    """Judge whether `after` is an orthogonal rotation of `before` that Varimax cannot improve.

    Args:
        before, after: k x p, with a factor in each row.
        normalize: whether the program uses Kaiser normalization.
        tolerance: the fraction of the criterion that further sweeps may gain.
        precision: that of the program under test, as for `check_eigen`.

    Raises:
        ValueError: if `before` or a parameter is invalid. An invalid result is a failed report.
    """
    convention = Convention("varimax", validate_flag("normalize", normalize))
    tolerance = validate_tolerance(tolerance)
    candidate = RotationCandidate(before, after, get_precision(precision))
    report = candidate.check_constraints(convention)
    if not report.ok:
        return report
    nearest = candidate.continue_rotation(convention)
    tolerance += candidate.storage_error**2 / 2  # At a maximum, a change is of second order.
    report.measures.append(Measure("criterion", nearest.gain, tolerance))
    if not report.ok:
        report.measures[-1].explanation = candidate.describe_worst_loading(nearest.factors)
        distance = candidate.measure_distance(nearest.factors)
        report.causes = [candidate.explain_distance(convention, distance)]
        return report
    gain = measure_restart_gain(candidate.factors, nearest.optimum, convention, None)
    if gain > tolerance:
        report.notes = [f"this is a local maximum: another start gains {gain:.2%}"]
    return report


assert_varimax = make_assertion(check_varimax)


def compute_reference(request: Request) -> Reply:
    """Return the best rotation that several starts reach."""
    result = varimax(request["factors"], request.get("normalize", True), RESTARTS)
    return {"factors": result.factors, "proved": False}


def generate_cases(generator: MatrixGenerator) -> Iterator[CaseInput]:
    """Yield the gallery's factors, with and without Kaiser normalization."""

    def make_case(name: str, probes: str, factors: NumberRows, normalize: bool = True) -> CaseInput:
        return CaseInput(name, probes, factors, {"normalize": normalize})

    yield make_case("menke-1", "a start at the minimum", MENKE_1)
    yield make_case("menke-2", "an iteration that oscillates", MENKE_2)
    yield make_case("menke-2-rounded", "an iteration that oscillates", MENKE_2_ROUNDED)
    yield make_case("turned-axes", "an iteration that oscillates", [[0.8, 0.6], [-0.6, 0.8]])
    yield make_case("already-simple", "a start at the maximum", [[1, 1, 0, 0], [0, 0, 1, 1]])
    yield make_case(
        "zero-variable", "0/0 in the normalization", [[0.7, 0.6, 0, 0.3], [0.4, -0.5, 0, 0.6]]
    )
    for count in 2, 3, 5:
        mixed = draw_simple_structure(generator, count)
        name = f"{count}-factors"
        yield make_case(name, "recovering a simple structure", mixed)
        yield make_case(f"{name}-raw", "the same without normalization", mixed, normalize=False)
        small = scale_matrix(mixed, 0.01)
        yield make_case(f"{name}-small-raw", "absolute tolerances", small, normalize=False)


TASK = Task(
    name="varimax",
    input_key="factors",
    reply_keys=("factors",),
    option_keys=("precision", "normalize", "tolerance"),
    generate_cases=generate_cases,
    compute_reference=compute_reference,
    check=check_varimax,
)
