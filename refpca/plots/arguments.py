"""Conversion and validation of the arguments that several figures share."""

from ..core.conversion import convert_series
from ..core.errors import DataError, ParameterError
from ..core.parameters import validate_indices
from ..core.types import Parameter, Vector, VectorLike
from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..reporting.formatting import OVERLAP_NOTE, has_negative_share
from .names import convert_names
from .svg import Figure


def get_model(model: PCA | PCAModel) -> PCAModel:
    """Return the fitted model of a PCA, or the model itself."""
    match model:
        case PCAModel():
            return model
        case PCA():
            return model.model_
    raise ParameterError("model", "a PCA, or a rotated or loaded model", type(model))


def convert_variable_names(model: PCAModel, names: VectorLike) -> list[str]:
    """Return a name for each of the model's variables."""
    return convert_names(names, model.n_features_in_, model.standardization.labels)


def convert_floats(values: VectorLike, name: str, count: int | None = None) -> Vector:
    """Return finite floats: `count` of them if that is given, and otherwise at least one."""
    numbers = convert_series(values, name).values
    if not numbers or count not in (None, len(numbers)):
        raise DataError(name, f"expected {count or 'one or more'} values; got {len(numbers)}")
    return list(map(float, numbers))


def validate_index_pair(name: str, value: Parameter, count: int) -> tuple[int, int]:
    """Accept two different indices of `count` components."""
    if count < 2:
        raise DataError("", f"this figure needs 2 components, but there is only {count}")
    match validate_indices(name, value, count):
        case [first, second]:
            return first, second
    raise ParameterError(name, "a pair of indices", value)


def format_component_label(model: PCAModel, index: int, name: str | None = None) -> str:
    """Return a component's name with its variance ratio, such as "PC1 (72.8%)"."""
    name = name or model.get_feature_names_out()[index]
    ratios = model.explained_variance_ratio_
    return name if has_negative_share(ratios) else f"{name} ({ratios[index]:.1%})"


def add_overlap_caption(figure: Figure, model: PCAModel) -> Figure:
    """Say why the labels have no shares, if that is so, and return the figure."""
    if has_negative_share(model.explained_variance_ratio_):
        figure.draw_caption(OVERLAP_NOTE)
    return figure


def format_model_title(title: str, model: PCAModel) -> str:
    """Return the title, followed by the model's rotation method if it has one."""
    return f"{title} after {model.rotation.method} rotation" if model.rotation else title


def format_loadings_title(model: PCAModel) -> str:
    """Return the title of a figure of the model's loadings."""
    return format_model_title("Pattern loadings" if is_oblique(model) else "Loadings", model)


def is_oblique(model: PCAModel) -> bool:
    """Return whether the model's scores may be correlated."""
    return bool(model.rotation and model.rotation.correlation)
