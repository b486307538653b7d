"""What `PCA`, `EOF` and `FactorAnalysis` share: an estimator holds parameters and fits a model."""

__lazy_modules__ = ["typing"]

from ..core.compat import TYPE_CHECKING, import_module, wraps
from ..core.errors import NotFittedError, ParameterError
from ..reporting.document import Document, Summarized

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Self

    from ..core.types import Parameter


class Model(Summarized):
    """The result of a fit. `refpca.save` and `pickle` store it in a versioned format."""

    _format_name = ""  # For a format whose module is imported only when it is needed.

    def __reduce__(self) -> Any:
        return _import_pickles().reduce_model(self)

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(vars(_import_pickles().migrate_model(state)))  # Only from release 0.2.0.


class Estimator(Summarized):
    """The constructor's arguments, named in `_parameter_names`, and the model of the last fit."""

    _parameter_names: tuple[str, ...] = ()
    _model: Any = None

    @property
    def model_(self) -> Any:
        """The fitted model. Before any fit, this raises NotFittedError."""
        if self._model is None:
            raise NotFittedError(f"this {type(self).__name__} has no results yet: call fit first")
        return self._model

    def summary(self) -> Document:
        """Return the summary of the model, if there is one."""
        text = f"{type(self).__name__}, not yet fitted"
        return self._model.summary() if self._model else Document().add_paragraph(text)

    def get_params(self, deep: bool = True) -> dict[str, Parameter]:
        """Return the constructor's arguments."""
        return {name: getattr(self, name) for name in self._parameter_names}

    def set_params(self, **params: object) -> Self:
        """Change constructor arguments for the next fit, and return self."""
        for name in params:
            if name not in self._parameter_names:
                raise ParameterError("each keyword", f"a parameter of {type(self).__name__}", name)
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __reduce__(self) -> Any:
        return _import_pickles().reduce_estimator(self)

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> object:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), TransformerTags())


def _import_pickles() -> Any:
    return import_module("refpca.io.pickles")  # The formats are in a higher layer.


def forward_to_model(model_type: type) -> Callable[[type], type]:
    """Return a class decorator that gives an estimator its model's properties and methods.

    `refpca/__init__.pyi` declares the same to type checkers.
    """

    def add_members(estimator_type: type[Estimator]) -> type:
        for name in dir(model_type):
            if name[0] != "_" and not (
                hasattr(estimator_type, name) or name in estimator_type._parameter_names
            ):
                setattr(estimator_type, name, _forward_member(name, getattr(model_type, name)))
        return estimator_type

    return add_members


def _forward_member(name: str, member: Any) -> object:
    if not callable(member):
        return property(lambda self: getattr(self.model_, name))
    return wraps(member)(lambda self, *args, **options: member(self.model_, *args, **options))
