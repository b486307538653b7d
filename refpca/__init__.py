"""Reference PCA, empirical orthogonal functions and factor analysis in pure Python.

>>> import refpca
>>> pca = refpca.PCA(ddof=0).fit([[1, 2], [2, 3], [4, 4], [3, 4], [6, 5]])
>>> [round(v, 8) for v in pca.explained_variance_]
[3.93494186, 0.06505814]

To learn the method, read `refpca.textbook`. Each name is imported on first use, so a program loads
only what it calls.
"""

__lazy_modules__ = ["refpca.core.compat"]

from .core.compat import import_module

__version__ = "0.3.0.dev0"

# Each public name, and the module that defines it.
_MODULES = {
    "ConvergenceError": "core.errors",
    "charpoly": "exact.berkowitz",
    "correlation": "stats.descriptive",
    "correlation_matrix": "stats.descriptive",
    "covariance": "stats.descriptive",
    "covariance_matrix": "stats.descriptive",
    "mean": "stats.descriptive",
    "std": "stats.descriptive",
    "variance": "stats.descriptive",
    "Moments": "stats.moments",
    "eigen": "linalg.eigen",
    "svd": "linalg.svd",
    "rotate_factors": "rotation.driver",
    "varimax": "rotation.varimax",
    "decorrelate": "decomposition.fields.bands",
    "ternary": "decomposition.mixtures.end_members",
    "EOF": "decomposition.fields.eof",
    "factorize": "decomposition.mixtures.factorization",
    "latitude_weights": "decomposition.fields.grids",
    "PCA": "decomposition.pca.estimator",
    "FactorAnalysis": "decomposition.factors.estimator",
    "compute_kmo": "decomposition.factors.factorability",
    "compute_polychoric_matrix": "stats.polychoric",
    "run_bartlett_test": "decomposition.factors.factorability",
    "run_parallel_analysis": "decomposition.factors.parallel_analysis",
    "impute_missing": "decomposition.pca.imputation",
    "factorize_nonnegative": "decomposition.mixtures.nonnegative",
    "unmix_samples": "decomposition.mixtures.unmixing",
    "Monitor": "monitoring.monitor",
    "cross_validate_pca": "decomposition.pca.cross_validation",
    "CrossValidation": "decomposition.pca.cross_validation",
    "run_bootstrap": "decomposition.resampling.bootstrap",
    "Bootstrap": "decomposition.resampling.result",
    "ConfidenceIntervals": "decomposition.resampling.result",
    "load": "io.models",
    "save": "io.models",
    "DataError": "core.errors",
    "FormatError": "core.errors",
    "IndefiniteMatrixError": "core.errors",
    "IndefiniteMatrixWarning": "core.errors",
    "MissingValueError": "core.errors",
    "NotFittedError": "core.errors",
    "ParameterError": "core.errors",
    "SizeLimitError": "core.errors",
    "PCAModel": "decomposition.model",
    "Contributions": "decomposition.monitoring",
    "ControlLimits": "decomposition.monitoring",
    "RowScore": "monitoring.scoring",
    "EOFModel": "decomposition.fields.eof_model",
    "Decorrelation": "decomposition.fields.bands",
    "Levels": "decomposition.fields.bands",
    "FactorModel": "decomposition.factors.model",
    "SamplingAdequacy": "decomposition.factors.factorability",
    "SphericityTest": "decomposition.factors.factorability",
    "ParallelAnalysis": "decomposition.factors.parallel_analysis",
    "EndMemberFactorization": "decomposition.mixtures.factorization",
    "Factorization": "decomposition.mixtures.factorization",
    "GivenFactorization": "decomposition.mixtures.factorization",
    "NonnegativeFactorization": "decomposition.mixtures.nonnegative",
    "Unmixing": "decomposition.mixtures.unmixing",
    "RotationResult": "rotation.result",
}
_SUBMODULES = (
    "embedded",
    "oracle",
    "plots",
    "sklearn",
    "teaching",
    "textbook",
    "verify_certificate",
)
__all__ = list(_MODULES)


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return import_module("refpca." + name)
    if name not in _MODULES:
        raise AttributeError(f"module 'refpca' has no attribute '{name}'")
    module = import_module("refpca." + _MODULES[name])
    globals()[name] = getattr(module, name)
    return globals()[name]
