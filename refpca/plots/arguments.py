"""Conversion and validation of the arguments that several figures share, and texts on a model."""

__lazy_modules__ = [  # `explain` needs only `convert_names`.
    "refpca.decomposition.model",
    "refpca.decomposition.pca.estimator",
    "refpca.plots.svg",
]

from collections.abc import Sequence
from itertools import islice

from ..core.containers import open_container
from ..core.conversion import convert_series
from ..core.errors import DataError, ParameterError
from ..core.parameters import validate_indices
from ..core.types import Label, LabelsLike, Parameter, Vector, VectorLike
from ..decomposition.model import PCAModel
from ..decomposition.pca.estimator import PCA
from ..reporting.formatting import OVERLAP_NOTE, has_negative_share, make_numbered_names
from .svg import Figure


def convert_texts(texts: LabelsLike, name: str, count: int) -> list[str]:
    """Return `count` names or labels as strings. A string stands for its characters."""
    container = open_container(list(texts) if isinstance(texts, str) else texts, name)
    if len(container.shape) > 1:
        raise DataError(name, f"expected 1 dimension, but the shape is {container.shape}")
    entries = list(islice(container.items, count + 1))
    if len(entries) != count:
        actual_count = len(entries) if len(entries) < count else "more"
        raise DataError(name, f"expected {count} entries; got {actual_count}")
    return list(map(str, entries))


def convert_names(
    names: LabelsLike,
    count: int,
    default_names: Sequence[Label] | None = None,
    prefix: str = "V",
    name: str = "names",
) -> list[str]:
    """Return `names`, or else the data's own labels, or else prefix1, prefix2, ..."""
    if names is not None:
        return convert_texts(names, name, count)
    if default_names and list(default_names) != list(range(count)):  # Not pandas's placeholders.
        return list(map(str, default_names))
    return make_numbered_names(prefix, count)


def get_model(model: PCA | PCAModel) -> PCAModel:
    """Return the fitted model of a PCA, or the model itself."""
    if not isinstance(model, PCA | PCAModel):
        raise ParameterError("model", "a PCA, or a rotated or loaded model", type(model))
    return model.model_ if isinstance(model, PCA) else model


def convert_variable_names(model: PCAModel, names: LabelsLike) -> list[str]:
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
