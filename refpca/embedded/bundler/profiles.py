"""What each bundle contains.

A profile names parts of the source by the end of their symbols: "load", "PCA.fit", or
"PCA.fit.sample_weight". If a name matches no symbol, or several, bundling fails.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Profile:
    """A subset of the library.

    Attributes:
        advice: what the error for an absent feature tells the user to do.
        exports: the public names.
        interface: the attributes that users may use, by class. If it is empty they may use all,
            except those of the `private_classes`.
        excluded: functions whose calls are replaced by that error.
        default_only: parameters for which any value but the default raises that error.
        shortcuts: functions that only save time. An `if` that leads to one is taken as false.
        assumed: the value of a variable, or the result of a function, in this profile.
        identities: functions that may as well return their argument, in this profile.
        discarded_lists: lists whose entries the interface never shows. Zeros are appended instead.
        collecting: functions that collect garbage early, so that the heap does not fragment.
        omitted_methods: special methods that are left to Python's defaults.
        abbreviates_messages: whether error messages become numbers, which the header lists.
    """

    name: str
    advice: str
    exports: tuple[str, ...]
    interface: dict[str, tuple[str, ...]] = field(default_factory=dict)
    private_classes: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    default_only: tuple[str, ...] = ()
    shortcuts: tuple[str, ...] = ()
    assumed: dict[str, object] = field(default_factory=dict)
    identities: tuple[str, ...] = ()
    discarded_lists: tuple[str, ...] = ()
    collecting: tuple[str, ...] = ()
    omitted_methods: tuple[str, ...] = ()
    abbreviates_messages: bool = False


_HOST_PROTOCOLS = (
    *("__reduce__", "__copy__", "__getstate__", "__setstate__"),
    *("__sklearn_tags__", "__sklearn_is_fitted__"),
)
_SCORING = ("transform", "hotelling_t2", "reconstruction_error")
_DESCRIPTION = ("mean_", "n_components_", "feature_names_in_")

# Data are floats and ints in lists, tuples, arrays or iterators. Anything else is refused.
_PLAIN_DATA: dict[str, object] = {
    "_open_library_container": None,
    "get_labels": None,
    "_convert_number": None,
}
_EXACT_SHORTCUTS = ("_compute_packed_products", "_has_null_vectors")
_SOLVER_STAGES = (
    *("PCA.fit", "build_matrix", "_factor_in_fixed_point", "orthogonalize_columns"),
    *("count_pivots", "remove_common_factor", "normalize_vector", "round_sqrt_ratio"),
)

SCORE = Profile(
    name="score",
    advice="use --profile stream to fit, or --profile full",
    exports=("load",),
    interface={
        "PCAModel": (*_SCORING, *_DESCRIPTION, "compute_contributions", "compute_control_limits")
    },
    excluded=("deserialize_moments", "PCAModel._estimate_limits"),
    assumed={
        **_PLAIN_DATA,
        "_check_redundant_fields": None,
        "RowStream._check_size": None,  # The model fixes the width.
    },
    identities=("_unwrap_scalar",),
    discarded_lists=(
        "apply_rotation.components",
        "apply_rotation.variances",
        "apply_rotation.ratios",
    ),
    omitted_methods=(*_HOST_PROTOCOLS, "__repr__", "__setattr__"),
    abbreviates_messages=True,
)

STREAM = Profile(
    name="stream",
    advice="use --profile full",
    exports=("PCA", "Moments", "load", "save"),
    interface={
        "PCA": (
            *("n_components", "center", "scale", "ddof", "whiten", "solver", "min_variance"),
            *("fit", "partial_fit", "fit_moments", "get_moments", *_SCORING, *_DESCRIPTION),
            *("components_", "explained_variance_", "explained_variance_ratio_", "spectrum_"),
            *("constant_columns_", "n_samples_"),
        ),
        "Moments": ("add", "extend", "remove_rows", "count"),
    },
    excluded=(
        *("solvers:solve_by_jacobi", "solve_by_charpoly", "solve_by_svd", "solve_with_proof"),
        *("deserialize_model", "_reorder_rows"),
    ),
    default_only=(
        "PCA.__init__.solver",
        "PCA.fit.sample_weight",
        "PCA.partial_fit.sample_weight",
        "Moments.extend.sample_weight",
        "save.false_alarm_rate",
    ),
    shortcuts=(*_EXACT_SHORTCUTS, "solve_wide_table"),
    assumed={
        **_PLAIN_DATA,
        "has_only_rows": False,  # The sums serve for any number of rows.
        "_solve_for_leading": None,
        "rank:compute_rank.lower_bound": -1,  # Only a shortcut needs a better bound.
        "_add_block.is_weighted": False,
        "select_limits": None,
        "Axes.__init__.bounds": None,
        "Axes.__init__.multiplicities": None,
    },
    identities=("_unwrap_scalar", "reduce_denominators"),
    collecting=_SOLVER_STAGES,
    omitted_methods=SCORE.omitted_methods,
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
    private_classes=(
        *("Container", "RowStream", "Table", "Series", "AtomicFile", "IntegerMatrix"),
        *("Accumulator", "Sums", "Sample", "Scatter", "CholeskyFactor", "Eigenpairs"),
        *("PCAOptions", "Solver", "Standardization", "Axes", "axes:Rotation", "TrainingSize"),
        *("PairwiseSums", "StepHistory", "Optimum", "Iterate", "RotationProblem"),
        *("Layout", "Array", "ArrayStream", "Field", "Mask", "Simplex", "Subspace"),
        *("Heading", "Paragraph", "TableBlock", "Formula", "FigureBlock", "Levels"),
    ),
    excluded=("renderers:render_html", "render_markdown"),
    shortcuts=_EXACT_SHORTCUTS,
    assumed={
        "_check_redundant_fields": None,
        "_solve_for_leading": None,
        "_solve_rounded_table": None,
    },
    collecting=_SOLVER_STAGES,
    omitted_methods=_HOST_PROTOCOLS,
)

PROFILES = {profile.name: profile for profile in (SCORE, STREAM, FULL)}
