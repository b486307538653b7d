# What `__init__.py` imports on first use, for type checkers and editors.

from . import embedded as embedded
from . import oracle as oracle
from . import plots as plots
from . import sklearn as sklearn
from . import teaching as teaching
from . import textbook as textbook
from . import verify_certificate as verify_certificate
from .core.errors import ConvergenceError as ConvergenceError
from .core.errors import DataError as DataError
from .core.errors import FormatError as FormatError
from .core.errors import IndefiniteMatrixError as IndefiniteMatrixError
from .core.errors import IndefiniteMatrixWarning as IndefiniteMatrixWarning
from .core.errors import MissingValueError as MissingValueError
from .core.errors import NotFittedError as NotFittedError
from .core.errors import ParameterError as ParameterError
from .core.errors import SizeLimitError as SizeLimitError
from .decomposition.factors.estimator import FactorAnalysis as _FactorAnalysis
from .decomposition.factors.factorability import SamplingAdequacy as SamplingAdequacy
from .decomposition.factors.factorability import SphericityTest as SphericityTest
from .decomposition.factors.factorability import compute_kmo as compute_kmo
from .decomposition.factors.factorability import run_bartlett_test as run_bartlett_test
from .decomposition.factors.model import FactorModel as FactorModel
from .decomposition.factors.parallel_analysis import ParallelAnalysis as ParallelAnalysis
from .decomposition.factors.parallel_analysis import run_parallel_analysis as run_parallel_analysis
from .decomposition.fields.bands import Decorrelation as Decorrelation
from .decomposition.fields.bands import Levels as Levels
from .decomposition.fields.bands import decorrelate as decorrelate
from .decomposition.fields.eof import EOF as _EOF
from .decomposition.fields.eof_model import EOFModel as EOFModel
from .decomposition.fields.grids import latitude_weights as latitude_weights
from .decomposition.mixtures.end_members import ternary as ternary
from .decomposition.mixtures.factorization import EndMemberFactorization as EndMemberFactorization
from .decomposition.mixtures.factorization import Factorization as Factorization
from .decomposition.mixtures.factorization import GivenFactorization as GivenFactorization
from .decomposition.mixtures.factorization import factorize as factorize
from .decomposition.mixtures.nonnegative import NonnegativeFactorization as NonnegativeFactorization
from .decomposition.mixtures.nonnegative import factorize_nonnegative as factorize_nonnegative
from .decomposition.mixtures.unmixing import Unmixing as Unmixing
from .decomposition.mixtures.unmixing import unmix_samples as unmix_samples
from .decomposition.model import PCAModel as PCAModel
from .decomposition.monitoring import Contributions as Contributions
from .decomposition.monitoring import ControlLimits as ControlLimits
from .decomposition.pca.cross_validation import CrossValidation as CrossValidation
from .decomposition.pca.cross_validation import cross_validate_pca as cross_validate_pca
from .decomposition.pca.estimator import PCA as _PCA
from .decomposition.pca.imputation import impute_missing as impute_missing
from .decomposition.resampling.bootstrap import run_bootstrap as run_bootstrap
from .decomposition.resampling.result import Bootstrap as Bootstrap
from .decomposition.resampling.result import ConfidenceIntervals as ConfidenceIntervals
from .exact.berkowitz import charpoly as charpoly
from .io.models import load as load
from .io.models import save as save
from .linalg.eigen import eigen as eigen
from .linalg.svd import svd as svd
from .monitoring.monitor import Monitor as Monitor
from .monitoring.scoring import RowScore as RowScore
from .rotation.driver import rotate_factors as rotate_factors
from .rotation.result import RotationResult as RotationResult
from .rotation.varimax import varimax as varimax
from .stats.descriptive import correlation as correlation
from .stats.descriptive import correlation_matrix as correlation_matrix
from .stats.descriptive import covariance as covariance
from .stats.descriptive import covariance_matrix as covariance_matrix
from .stats.descriptive import mean as mean
from .stats.descriptive import std as std
from .stats.descriptive import variance as variance
from .stats.moments import Moments as Moments
from .stats.polychoric import compute_polychoric_matrix as compute_polychoric_matrix

__version__: str

# `forward_to_model` gives each estimator the members of its model.
class PCA(_PCA, PCAModel): ...
class EOF(_EOF, EOFModel): ...
class FactorAnalysis(_FactorAnalysis, FactorModel): ...
