"""Reading and validating what `model_format` writes."""

from math import isfinite, ldexp, sqrt

from ..core.compat import MICROPYTHON, TYPE_CHECKING, dot, hypot
from ..core.errors import FormatError
from ..core.floats import MAX_EXPONENT
from ..core.formats import parse_ratio
from ..decomposition.axes import ComponentSet, Rotation, Standardization
from ..decomposition.model import PCAModel
from ..decomposition.monitoring import ControlLimits
from ..exact.rounding import round_ratio

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.types import JSONValue, Matrix, Ratio, Vector

UNIT_TOLERANCE = 1e-3  # On a squared length. The file may come from a single-precision board.
MIN_NORMAL = ldexp(1.0, 2 - MAX_EXPONENT)  # A smaller float has fewer digits.


class FieldReader:
    """Validating access to the fields of a JSON object."""

    def __init__(self, document: dict[str, JSONValue], location: str) -> None:
        self.document = document
        self.location = location

    def read_value(
        self, key: str, parse: Callable[[JSONValue], JSONValue], optional: bool = False
    ) -> JSONValue:
        """Return parse(value), which raises if it is invalid. An optional value may be null."""
        if optional and self.document.get(key) is None:
            return None
        try:
            return parse(self.document[key])
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):  # fmt: skip
            self.reject_field(key)

    def reject_field(self, key: str) -> None:
        """Raise the FormatError for this field."""
        raise FormatError(self.location, f"the model is damaged: '{key}' is missing or invalid")

    def check_field(self, key: str, is_valid: bool) -> None:
        """Raise the FormatError for this field, unless it is valid."""
        if not is_valid:
            self.reject_field(key)

    def read_list(
        self, key: str, length: int, parse: Callable[[JSONValue], JSONValue], optional: bool = False
    ) -> JSONValue:
        """Return a list of `length` parsed entries, or of any number for -1."""
        return self.read_value(key, lambda value: parse_list(value, length, parse), optional)


def require_valid(value: JSONValue, is_valid: bool) -> JSONValue:
    if not is_valid:
        raise ValueError
    return value


def parse_list(value: JSONValue, length: int, parse: Callable[[JSONValue], JSONValue]) -> JSONValue:
    require_valid(value, type(value) is list and length in (-1, len(value)))
    for index, entry in enumerate(value):
        value[index] = parse(entry)
    return value


def parse_finite(value: JSONValue) -> JSONValue:
    return require_valid(value, isfinite(value))


def parse_nonnegative(value: JSONValue) -> JSONValue:
    return require_valid(value, isfinite(value) and value >= 0)


def parse_positive(value: JSONValue) -> JSONValue:
    return require_valid(value, isfinite(value) and value > 0)


def parse_share(value: JSONValue) -> JSONValue:
    return require_valid(value, 0 <= value < 1 + UNIT_TOLERANCE)


def _parse_deviation(value: JSONValue) -> JSONValue:
    return require_valid(value, isfinite(value * value) and value >= 0)


def parse_exact_mean(value: JSONValue) -> JSONValue:
    ratio = parse_ratio(value)
    return require_valid(ratio, isfinite(round_ratio(*ratio)))


def parse_index(value: JSONValue, count: int) -> JSONValue:
    return require_valid(value, type(value) is int and 0 <= value < count)


def parse_flag(value: JSONValue) -> JSONValue:
    return require_valid(value, type(value) is bool)


def parse_text(value: JSONValue) -> JSONValue:
    return require_valid(value, type(value) is str)


def parse_label(value: JSONValue) -> JSONValue:
    return require_valid(value, type(value) in (str, int))


def deserialize_model(document: dict[str, JSONValue], location: str) -> PCAModel:
    """Return the model that `serialize_model` wrote, or raise FormatError at `location`."""
    fields = FieldReader(document, location)
    width = len(fields.read_list("mean", -1, parse_finite))
    axes = read_axes(fields, width)
    count = len(axes.components)
    spectrum = fields.read_list("spectrum", -1, parse_share)
    fields.check_field("components", _is_dual_basis(axes.components, axes.components))
    fields.check_field("spectrum", count <= len(spectrum) <= width)
    limits = fields.read_list("control_limits", 3, parse_nonnegative, optional=True)
    fields.check_field("control_limits", not limits or 0 < limits[0] < 1)
    has_deviations = document.get("variable_deviations") is not None
    if count and not has_deviations:  # A file from release 0.1.0.
        bounds = _bound_deviations(axes, spectrum, fields.read_list("scale", width, parse_positive))
        for j in fields.read_list("constant_columns", -1, lambda j: range(width)[j]):
            bounds[j] = 0.0
        document["variable_deviations"] = bounds
    model = PCAModel(
        read_standardization(fields, width),
        axes,
        spectrum,
        fields.read_value("n_samples", parse_positive, optional=True),
        fields.read_value("whiten", parse_flag),
        read_rotation(fields, count),
        ControlLimits(*limits) if limits else None,
    )
    model.training_kind = fields.read_value("training_kind", parse_text, optional=True)
    model.calibration = document.get("calibration")
    if not MICROPYTHON and count:  # A board has no memory for these checks.
        _check_redundant_fields(fields, model, has_deviations)
    return model


def _check_redundant_fields(fields: FieldReader, model: PCAModel, has_deviations: bool) -> None:
    """Raise FormatError if two fields that hold the same fact contradict each other."""
    axes, spectrum = model.principal_axes, model.spectrum_
    deviations, singular_values = axes.deviations, axes.singular_values
    for key, actual, expected in (
        ("mean", fields.document["mean"], model.mean_),
        ("explained_variance", axes.variances, [s * s for s in deviations]),
        ("spectrum", spectrum, axes.variance_ratios),
    ):
        fields.check_field(key, all(map(is_close, actual, expected)))
    fields.check_field("spectrum", sum(spectrum) < 1 + UNIT_TOLERANCE)
    for key, values in (
        ("spectrum", list(map(sqrt, spectrum))),
        ("singular_values", singular_values),
    ):
        fields.check_field(key, not values or _is_proportional(values, deviations))
    if singular_values and model.n_samples_ and deviations[0] > MIN_NORMAL:
        root = singular_values[0] / deviations[0]  # √(n - ddof)
        is_valid = 0 < root * root <= model.n_samples_ * (1 + UNIT_TOLERANCE)
        fields.check_field("n_samples", is_valid)
    if has_deviations:
        expected_deviation = hypot(
            *[s * sqrt(spectrum[0]) for s in model.standardization.deviations]
        )
        fields.check_field("variable_deviations", is_close(deviations[0], expected_deviation))
    if axes.bounds:
        fields.read_value(
            "bounds", lambda _: list(map(_check_bound, axes.bounds or (), axes.variances))
        )


def _check_bound(bound: tuple[Ratio, Ratio], variance: float) -> None:
    for n, d in bound:
        require_valid(bound, is_close(variance, round_ratio(max(n, 0), d)))


def is_close(x: float, y: float) -> bool:
    return abs(x - y) <= UNIT_TOLERANCE * min(abs(x), abs(y)) + MIN_NORMAL


def _is_proportional(xs: Vector, ys: Vector) -> bool:
    """Return whether two descending sequences are equal, each divided by its first entry."""
    if min(xs[0], ys[0]) <= MIN_NORMAL:
        return (xs[0] > 0) == (ys[0] > 0)
    return all(abs(x / xs[0] - y / ys[0]) < UNIT_TOLERANCE for x, y in zip(xs, ys))


def _is_dual_basis(left: Matrix, right: Matrix) -> bool:
    """Test left·rightᵀ = I on one generic vector, which takes far less time than the product."""
    probe = [1 / sqrt(k + 2) for k in range(len(left))]
    image = [dot(probe, column) for column in zip(*right)]
    return all(abs(dot(row, image) - x) < UNIT_TOLERANCE for row, x in zip(left, probe))


def read_axes(fields: FieldReader, width: int) -> ComponentSet:
    """Return the stored components. Only `refpca.sklearn.PCA(0)` has no components."""
    count = fields.read_value("components", lambda x: require_valid(len(x), len(x) <= width))

    def parse_component(v: JSONValue) -> JSONValue:
        return require_valid(v, len(v) == width and abs(dot(v, v) - 1) < UNIT_TOLERANCE)

    return ComponentSet(
        fields.read_list("components", count, parse_component),
        fields.read_list("explained_variance", count, parse_nonnegative),
        fields.read_list("deviations", count, _parse_deviation),
        fields.read_list("explained_variance_ratio", count, parse_share),
        fields.read_list("singular_values", count, parse_nonnegative, optional=True),
        fields.read_list("bounds", count, lambda x: parse_list(x, 2, parse_ratio), optional=True),
        fields.read_list("multiplicities", count, parse_positive, optional=True),
    )


def read_standardization(fields: FieldReader, width: int) -> Standardization:
    """Return what `serialize_standardization` wrote."""
    labels = fields.read_list("labels", width, parse_label, optional=True)
    return Standardization(
        fields.read_list("exact_mean", width, parse_exact_mean),
        fields.read_list("scale", width, parse_positive),
        fields.read_list("variable_deviations", width, parse_nonnegative),
        fields.read_list("feature_names_in", width, parse_text, optional=True) or labels,
        fields.read_value("center", parse_flag, optional=True) is not False,
    )


def _bound_deviations(axes: ComponentSet, spectrum: Vector, scales: Vector) -> Vector:
    """Return the variables' deviations, or upper bounds on them, for a file that has none."""
    if scales.count(1) < len(scales):
        return [1.0] * len(scales)
    # The discarded variance bounds the part of each variable that the loadings leave out.
    discarded = sum(spectrum[len(axes.components) :]) / (spectrum[0] or 1)
    residual = axes.deviations[0] * sqrt(discarded)
    return [hypot(residual, *loadings) for loadings in zip(*axes.compute_loadings())]


def read_rotation(fields: FieldReader, count: int) -> Rotation | None:
    """Return the stored rotation, if there is one."""

    def parse_row(row: JSONValue) -> JSONValue:
        return parse_list(row, count, parse_finite)

    matrix = fields.read_list("rotation", count, parse_row, optional=True)
    if matrix is None:
        return None
    method = fields.read_value("rotation_method", parse_text, optional=True) or "varimax"
    correlation = fields.read_list("factor_correlation", count, parse_row, optional=True)
    rotation = Rotation(method, matrix, correlation)
    fields.check_field("rotation", _is_dual_basis(matrix, rotation.score_matrix))  # Φ T Tᵀ = I.
    return rotation
