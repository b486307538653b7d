"""What each bundle contains: its public names, and all that they need outside a few modules."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    """A subset of the library.

    Attributes:
        advice: what the error for an absent feature tells the user to do.
        exports: the public names of the module.
        attributes: the public attributes and methods of its objects. If empty, all of them.
        omitted_modules: modules and packages whose functions and classes raise that error. Each
            is named by one or more consecutive parts of its path, so most moves need no change.
        abbreviates_messages: whether error messages become numbers, which the header lists.
    """

    name: str
    advice: str
    exports: tuple[str, ...]
    attributes: tuple[str, ...] = ()
    omitted_modules: tuple[str, ...] = ()
    abbreviates_messages: bool = False

    def omits_module(self, module_name: str) -> bool:
        """Return whether the module, or a package that contains it, is omitted."""
        return any(f".{name}." in f"{module_name}." for name in self.omitted_modules)


_SCORING_ATTRIBUTES = (
    *("transform", "hotelling_t2", "reconstruction_error"),
    *("mean_", "n_components_", "feature_names_in_"),
)
_OPTIONAL_MODULES = (
    *("adapters", "immutable", "reporting", "summary", "rotation", "rotation_search"),
    *("labels", "control_limits", "eof_format", "factor_format"),
)

SCORE = Profile(
    name="score",
    advice="use --profile stream to fit, or --profile full",
    exports=("load",),
    attributes=(
        *_SCORING_ATTRIBUTES,
        *("compute_contributions", "compute_control_limits", "false_alarm_rate"),
    ),
    omitted_modules=(*_OPTIONAL_MODULES, "monitor_format", "stats", "pca", "scalars", "limits"),
    abbreviates_messages=True,
)

STREAM = Profile(
    name="stream",
    advice="use --profile full",
    exports=("PCA", "Moments", "load", "save"),
    attributes=(
        *_SCORING_ATTRIBUTES,
        *("n_components", "center", "scale", "ddof", "whiten", "solver", "min_variance"),
        *("fit", "partial_fit", "fit_moments", "get_moments"),
        *("components_", "explained_variance_", "explained_variance_ratio_", "spectrum_"),
        *("constant_columns_", "n_samples_", "add", "extend", "remove_rows", "count"),
    ),
    omitted_modules=(
        *_OPTIONAL_MODULES,
        "alternative_solvers",
        "weights",
        "model_reader",
        "monitor_format",
    ),
    abbreviates_messages=True,
)

MONITOR = Profile(
    name="monitor",
    advice="use --profile stream or --profile full for a PCA, and CPython for Monitor.fit",
    exports=("Monitor", "load", "save"),
    attributes=(
        *("n_components", "false_alarm_rate", "scale", "persistence", "min_deviations"),
        *("learn_row", "calibrate_row", "score_row", "limits_"),
        *("alarm", "hotelling_t2", "reconstruction_error", "leading_variable"),
    ),
    omitted_modules=(
        *_OPTIONAL_MODULES,
        *("decomposition.model", "estimator", "model_format", "model_reader", "moments"),
    ),
    abbreviates_messages=True,
)

FULL = Profile(
    name="full",
    advice="install refpca on CPython",
    exports=(
        *("mean", "variance", "std", "covariance", "correlation"),
        *("covariance_matrix", "correlation_matrix", "Moments", "eigen", "svd", "ConvergenceError"),
        *("PCA", "load", "save", "varimax", "rotate_factors"),
        *("EOF", "latitude_weights", "factorize", "ternary", "decorrelate"),
    ),
    omitted_modules=("factor_format", "monitor_format"),
)

PROFILES = {profile.name: profile for profile in (SCORE, STREAM, MONITOR, FULL)}
