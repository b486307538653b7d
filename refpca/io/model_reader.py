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

    from ..core.types import JSONValue, Matrix, Vector

    Predicate = Callable[[JSONValue], bool]

ANY_LENGTH = -1  # In a shape.
UNIT_TOLERANCE = 1e-3  # On a squared length. The file may come from a single-precision board.
MIN_NORMAL = ldexp(1.0, 2 - MAX_EXPONENT)  # A smaller float has fewer digits.


class FieldReader:
    """Validating access to the fields of a JSON object."""

    def __init__(self, document: dict[str, JSONValue], location: str) -> None:
        self.document = document
        self.location = location

    def read_field(
        self, key: str, is_valid: Predicate, shape: tuple[int, ...] = (), optional: bool = False
    ) -> JSONValue:
        """Return a valid value, or nested lists of them. An optional field may be null."""
        value = self.document.get(key)
        if value is not None or not optional:
            self.check_field(key, are_valid(value, is_valid, shape))
        return value

    def check_field(self, key: str, is_valid: bool) -> None:
        """Raise the FormatError for this field, unless it is valid."""
        if not is_valid:
            raise FormatError(self.location, f"the model is damaged: '{key}' is missing or invalid")


def are_valid(value: JSONValue, is_valid: Predicate, shape: tuple[int, ...]) -> bool:
    """Return whether nested lists have the shape, and each entry is valid. An error means no."""
    try:
        if not shape:
            return is_valid(value)
        if type(value) is not list or shape[0] not in (ANY_LENGTH, len(value)):
            return False
        if len(shape) == 1:
            return all(map(is_valid, value))
        return all(are_valid(entry, is_valid, shape[1:]) for entry in value)
    except (TypeError, ValueError, AttributeError, ArithmeticError):  # fmt: skip
        return False


def is_nonnegative(value: float) -> bool:
    return isfinite(value) and value >= 0


def is_positive(value: float) -> bool:
    return isfinite(value) and value > 0


def is_proportion(value: float) -> bool:
    return 0 <= value < 1 + UNIT_TOLERANCE


def is_index(value: JSONValue, count: int) -> bool:
    return type(value) is int and 0 <= value < count


def is_flag(value: JSONValue) -> bool:
    return type(value) is bool


def is_text(value: JSONValue) -> bool:
    return type(value) is str


def is_label(value: JSONValue) -> bool:
    return type(value) in (str, int)


def _is_ratio(value: str) -> bool:
    return isfinite(round_ratio(*parse_ratio(value)))


def deserialize_model(document: dict[str, JSONValue], location: str) -> PCAModel:
    """Return the model that `serialize_model` wrote, or raise FormatError at `location`."""
    fields = FieldReader(document, location)
    width = len(fields.read_field("mean", isfinite, (ANY_LENGTH,)))
    axes = read_axes(fields, width)
    count = len(axes.components)
    spectrum = fields.read_field("spectrum", is_proportion, (ANY_LENGTH,))
    fields.check_field("components", _is_dual_basis(axes.components, axes.components))
    fields.check_field("spectrum", count <= len(spectrum) <= width)
    limits = fields.read_field("control_limits", is_nonnegative, (3,), optional=True)
    fields.check_field("control_limits", not limits or 0 < limits[0] < 1)
    has_deviations = document.get("variable_deviations") is not None
    if count and not has_deviations:  # A file from release 0.1.0.
        document["variable_deviations"] = _bound_deviations(fields, axes, spectrum)
    model = PCAModel(
        read_standardization(fields, width),
        axes,
        spectrum,
        fields.read_field("n_samples", is_positive, optional=True),
        fields.read_field("whiten", is_flag),
        read_rotation(fields, count),
        ControlLimits(*limits) if limits else None,
    )
    model.training_kind = fields.read_field("training_kind", is_text, optional=True)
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
    for bound, variance in zip(axes.bounds or (), axes.variances):
        for n, d in bound:
            fields.check_field("bounds", is_close(variance, round_ratio(max(n, 0), d)))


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

    def is_unit_vector(v: Vector) -> bool:
        return len(v) == width and abs(dot(v, v) - 1) < UNIT_TOLERANCE

    components = fields.read_field("components", is_unit_vector, (ANY_LENGTH,))
    count = len(components)
    fields.check_field("components", count <= width)
    bounds = fields.read_field("bounds", _is_ratio, (count, 2), optional=True)
    return ComponentSet(
        components,
        fields.read_field("explained_variance", is_nonnegative, (count,)),
        fields.read_field("deviations", lambda s: s >= 0 and isfinite(s * s), (count,)),
        fields.read_field("explained_variance_ratio", is_proportion, (count,)),
        fields.read_field("singular_values", is_nonnegative, (count,), optional=True),
        bounds and [(parse_ratio(low), parse_ratio(high)) for low, high in bounds],
        fields.read_field("multiplicities", is_positive, (count,), optional=True),
    )


def read_standardization(fields: FieldReader, width: int) -> Standardization:
    """Return what `serialize_standardization` wrote."""
    labels = fields.read_field("labels", is_label, (width,), optional=True)
    return Standardization(
        list(map(parse_ratio, fields.read_field("exact_mean", _is_ratio, (width,)))),
        fields.read_field("scale", is_positive, (width,)),
        fields.read_field("variable_deviations", is_nonnegative, (width,)),
        fields.read_field("feature_names_in", is_text, (width,), optional=True) or labels,
        fields.read_field("center", is_flag, optional=True) is not False,
    )


def _bound_deviations(fields: FieldReader, axes: ComponentSet, spectrum: Vector) -> Vector:
    """Return the variables' deviations, or upper bounds on them, for a file that has none."""
    width = len(axes.components[0])
    bounds = [1.0] * width
    if fields.read_field("scale", is_positive, (width,)).count(1) == width:
        # The discarded variance bounds the part of each variable that the loadings leave out.
        discarded = sum(spectrum[len(axes.components) :]) / (spectrum[0] or 1)
        residual = axes.deviations[0] * sqrt(discarded)
        bounds = [hypot(residual, *loadings) for loadings in zip(*axes.compute_loadings())]
    for j in fields.read_field("constant_columns", lambda j: is_index(j, width), (ANY_LENGTH,)):
        bounds[j] = 0.0
    return bounds


def read_rotation(fields: FieldReader, count: int) -> Rotation | None:
    """Return the stored rotation, if there is one."""
    matrix = fields.read_field("rotation", isfinite, (count, count), optional=True)
    if matrix is None:
        return None
    method = fields.read_field("rotation_method", is_text, optional=True) or "varimax"
    correlation = fields.read_field("factor_correlation", isfinite, (count, count), optional=True)
    rotation = Rotation(method, matrix, correlation)
    fields.check_field("rotation", _is_dual_basis(matrix, rotation.score_matrix))  # Φ T Tᵀ = I.
    return rotation
