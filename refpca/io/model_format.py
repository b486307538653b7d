"""Writing the format "refpca-model", and its parts. docs/files.md describes the keys."""

from ..core.compat import TYPE_CHECKING
from ..core.formats import MODEL_FORMAT, format_ratio

if TYPE_CHECKING:
    from ..core.types import JSONValue
    from ..decomposition.axes import ComponentSet, Rotation, Standardization
    from ..decomposition.model import PCAModel
    from ..decomposition.monitoring import ControlLimits


def serialize_model(model: PCAModel, limits: ControlLimits | None) -> dict[str, JSONValue]:
    """Return the model as a JSON object. Only an oblique rotation needs version 2."""
    variables, rotation = model.standardization, model.rotation
    document = {
        "format": MODEL_FORMAT,
        "version": 2 if rotation and rotation.correlation else 1,
        "spectrum": model.spectrum_,
        "n_samples": model.n_samples_,
        "whiten": model.whiten,
        "mean": variables.means,
        "mean_remainder": variables.mean_remainders,
        "constant_columns": model.constant_columns_,
        "feature_names_in": model.feature_names_in_,
        "control_limits": limits
        and [limits.false_alarm_rate, limits.hotelling_t2, limits.reconstruction_error],
        "training_kind": model.training_kind,
        "calibration": model.calibration,
    }
    document.update(serialize_axes(model.principal_axes, rotation))
    document.update(serialize_standardization(variables))
    return document


def serialize_axes(axes: ComponentSet, rotation: Rotation | None) -> dict[str, JSONValue]:
    """Return the keys for the unrotated components, and for their rotation."""
    return {
        "components": axes.components,
        "explained_variance": axes.variances,
        "explained_variance_ratio": axes.variance_ratios,
        "deviations": axes.deviations,
        "singular_values": axes.singular_values,
        "bounds": axes.bounds and [list(map(format_ratio, bound)) for bound in axes.bounds],
        "multiplicities": axes.multiplicities,
        "rotation": rotation and rotation.matrix,
        "rotation_method": rotation and rotation.method,
        "factor_correlation": rotation and rotation.correlation,
    }


def serialize_standardization(variables: Standardization) -> dict[str, JSONValue]:
    """Return the keys for the variables."""
    return {
        "center": variables.center,
        "exact_mean": list(map(format_ratio, variables.exact_means)),
        "scale": variables.scales,
        "variable_deviations": variables.deviations,
        "labels": variables.labels,
    }
