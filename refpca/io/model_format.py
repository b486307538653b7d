"""The format "refpca-model". docs/files.md describes its keys."""

from math import isfinite, ldexp, sqrt

from ..core.compat import TYPE_CHECKING, dot, hypot
from ..core.errors import FormatError
from ..core.floats import MAX_EXPONENT
from ..core.formats import MODEL_FORMAT, format_ratio, parse_ratio
from ..decomposition.axes import ComponentSet, Rotation, Standardization
from ..decomposition.model import PCAModel
from ..decomposition.monitoring import ControlLimits
from ..exact.rounding import round_ratio

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..core.types import JSONValue, Matrix, Ratio, Vector

UNIT_TOLERANCE = 1e-3  # On a squared length. The file may come from a single-precision board.
MIN_NORMAL = ldexp(1.0, 2 - MAX_EXPONENT)  # A smaller float has fewer digits.


def serialize_model(model: PCAModel, limits: ControlLimits | None) -> dict[str, JSONValue]:
    """Return the model as a JSON object. Only an oblique rotation needs version 2."""
    axes, variables, rotation = model.principal_axes, model.standardization, model.rotation
    correlation = rotation.correlation if rotation else None
    return {
        "format": MODEL_FORMAT,
        "version": 2 if correlation else 1,
        "components": axes.components,
        "explained_variance": axes.variances,
        "explained_variance_ratio": axes.variance_ratios,
        "deviations": axes.deviations,
        "singular_values": axes.singular_values,
        "bounds": axes.bounds and [list(map(format_ratio, bound)) for bound in axes.bounds],
        "multiplicities": axes.multiplicities,
        "spectrum": model.spectrum_,
        "n_samples": model.n_samples_,
        "whiten": model.whiten,
        "center": variables.center,
        "mean": variables.means,
        "mean_remainder": variables.mean_remainders,
        "exact_mean": list(map(format_ratio, variables.exact_means)),
        "scale": variables.scales,
        "variable_deviations": variables.deviations,
        "constant_columns": model.constant_columns_,
        "feature_names_in": model.feature_names_in_,
        "labels": variables.labels,
        "rotation": model.rotation_,
        "rotation_method": rotation and rotation.method,
        "factor_correlation": correlation,
        "control_limits": limits
        and [limits.false_alarm_rate, limits.hotelling_t2, limits.reconstruction_error],
    }


class _FieldReader:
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
        return self.read_value(key, lambda value: _parse_list(value, length, parse), optional)


def _require_valid(value: JSONValue, is_valid: bool) -> JSONValue:
    if not is_valid:
        raise ValueError
    return value


def _parse_list(
    value: JSONValue, length: int, parse: Callable[[JSONValue], JSONValue]
) -> JSONValue:
    _require_valid(value, type(value) is list and length in (-1, len(value)))
    for index, entry in enumerate(value):
        value[index] = parse(entry)
    return value


def _parse_finite(value: JSONValue) -> JSONValue:
    return _require_valid(value, isfinite(value))


def _parse_nonnegative(value: JSONValue) -> JSONValue:
    return _require_valid(value, isfinite(value) and value >= 0)


def _parse_positive(value: JSONValue) -> JSONValue:
    return _require_valid(value, isfinite(value) and value > 0)


def _parse_share(value: JSONValue) -> JSONValue:
    return _require_valid(value, 0 <= value < 1 + UNIT_TOLERANCE)


def _parse_deviation(value: JSONValue) -> JSONValue:
    return _require_valid(value, isfinite(value * value) and value >= 0)


def _parse_exact_mean(value: JSONValue) -> JSONValue:
    ratio = parse_ratio(value)
    return _require_valid(ratio, isfinite(round_ratio(*ratio)))


def _parse_flag(value: JSONValue) -> JSONValue:
    return _require_valid(value, type(value) is bool)


def _parse_text(value: JSONValue) -> JSONValue:
    return _require_valid(value, type(value) is str)


def _parse_label(value: JSONValue) -> JSONValue:
    return _require_valid(value, type(value) in (str, int))


def deserialize_model(document: dict[str, JSONValue], location: str) -> PCAModel:
    """Return the model that `serialize_model` wrote, or raise FormatError at `location`."""
    fields = _FieldReader(document, location)
    width = len(fields.read_list("mean", -1, _parse_finite))
    count = fields.read_value("components", lambda x: _require_valid(len(x), len(x) <= width))
    axes = _read_axes(fields, count, width)
    spectrum = fields.read_list("spectrum", -1, _parse_share)
    fields.check_field("components", _is_dual_basis(axes.components, axes.components))
    fields.check_field("spectrum", count <= len(spectrum) <= width)
    limits = fields.read_list("control_limits", 3, _parse_nonnegative, optional=True)
    fields.check_field("control_limits", not limits or 0 < limits[0] < 1)
    model = PCAModel(
        _read_standardization(fields, width, axes, spectrum),
        axes,
        spectrum,
        fields.read_value("n_samples", _parse_positive, optional=True),
        fields.read_value("whiten", _parse_flag),
        _read_rotation(fields, count),
        ControlLimits(*limits) if limits else None,
    )
    _check_redundant_fields(fields, model)
    return model


def _check_redundant_fields(fields: _FieldReader, model: PCAModel) -> None:
    """Raise FormatError if two fields that hold the same fact contradict each other."""
    axes, spectrum = model.principal_axes, model.spectrum_
    deviations, singular_values = axes.deviations, axes.singular_values
    for key, actual, expected in (
        ("mean", fields.document["mean"], model.mean_),
        ("explained_variance", axes.variances, [s * s for s in deviations]),
        ("spectrum", spectrum, axes.variance_ratios),
    ):
        fields.check_field(key, all(map(_is_close, actual, expected)))
    fields.check_field("spectrum", sum(spectrum) < 1 + UNIT_TOLERANCE)
    if not deviations:  # `refpca.sklearn.PCA` may keep no component.
        return
    for key, values in (
        ("spectrum", list(map(sqrt, spectrum))),
        ("singular_values", singular_values),
    ):
        fields.check_field(key, not values or _is_proportional(values, deviations))
    if singular_values and model.n_samples_ and deviations[0] > MIN_NORMAL:
        root = singular_values[0] / deviations[0]  # √(n - ddof)
        is_valid = 0 < root * root <= model.n_samples_ * (1 + UNIT_TOLERANCE)
        fields.check_field("n_samples", is_valid)
    if fields.document.get("variable_deviations"):
        expected_deviation = hypot(
            *[s * sqrt(spectrum[0]) for s in model.standardization.deviations]
        )
        fields.check_field("variable_deviations", _is_close(deviations[0], expected_deviation))
    if axes.bounds:
        fields.read_value(
            "bounds", lambda _: list(map(_check_bound, axes.bounds or (), axes.variances))
        )


def _check_bound(bound: tuple[Ratio, Ratio], variance: float) -> None:
    for n, d in bound:
        _require_valid(bound, _is_close(variance, round_ratio(max(n, 0), d)))


def _is_close(x: float, y: float) -> bool:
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


def _read_axes(fields: _FieldReader, count: int, width: int) -> ComponentSet:
    def parse_component(v: JSONValue) -> JSONValue:
        return _require_valid(v, len(v) == width and abs(dot(v, v) - 1) < UNIT_TOLERANCE)

    return ComponentSet(
        fields.read_list("components", count, parse_component),
        fields.read_list("explained_variance", count, _parse_nonnegative),
        fields.read_list("deviations", count, _parse_deviation),
        fields.read_list("explained_variance_ratio", count, _parse_share),
        fields.read_list("singular_values", count, _parse_nonnegative, optional=True),
        fields.read_list("bounds", count, lambda x: _parse_list(x, 2, parse_ratio), optional=True),
        fields.read_list("multiplicities", count, _parse_positive, optional=True),
    )


def _read_standardization(
    fields: _FieldReader, width: int, axes: ComponentSet, spectrum: Vector
) -> Standardization:
    deviations = fields.read_list("variable_deviations", width, _parse_nonnegative, optional=True)
    scales = fields.read_list("scale", width, _parse_positive)
    if deviations is None:
        deviations = _bound_deviations(axes, spectrum, scales)
        for j in fields.read_list("constant_columns", -1, lambda j: range(width)[j]):
            deviations[j] = 0.0
    labels = fields.read_list("labels", width, _parse_label, optional=True)
    return Standardization(
        fields.read_list("exact_mean", width, _parse_exact_mean),
        scales,
        deviations,
        fields.read_list("feature_names_in", width, _parse_text, optional=True) or labels,
        fields.read_value("center", _parse_flag, optional=True) is not False,
    )


def _bound_deviations(axes: ComponentSet, spectrum: Vector, scales: Vector) -> Vector:
    """Return the variables' deviations, or upper bounds on them, for a file that has none."""
    if scales.count(1) < len(scales):
        return [1.0] * len(scales)
    # The discarded variance bounds the part of each variable that the loadings leave out.
    discarded = sum(spectrum[len(axes.components) :]) / (spectrum[0] or 1)
    residual = axes.deviations[0] * sqrt(discarded)
    return [hypot(residual, *loadings) for loadings in zip(*axes.compute_loadings())]


def _read_rotation(fields: _FieldReader, count: int) -> Rotation | None:
    def parse_row(row: JSONValue) -> JSONValue:
        return _parse_list(row, count, _parse_finite)

    matrix = fields.read_list("rotation", count, parse_row, optional=True)
    if matrix is None:
        return None
    method = fields.read_value("rotation_method", _parse_text, optional=True) or "varimax"
    correlation = fields.read_list("factor_correlation", count, parse_row, optional=True)
    rotation = Rotation(method, matrix, correlation)
    fields.check_field("rotation", _is_dual_basis(matrix, rotation.score_matrix))  # Φ T Tᵀ = I.
    return rotation
