"""Proved answers, and verdicts on other implementations' results.

docs/proof.md gives the argument for the answers, and docs/verdict_proof.md that for the verdicts.
To read the source, start at a task such as tasks/eigen.py. Each directory imports only later ones:

    fuzzing/      random cases, and the shrinking of those that fail
    conformance/  running a program on cases
    tasks/        each task's check, reference answer and fixed cases
    diagnosis/    the verdict, and the cause of a failure
    measures/     errors and pass marks
    bounds/       proved bounds on those errors
"""

__lazy_modules__ = [
    "refpca.proof.answers",
    "refpca.oracle.conformance.gallery",
    "refpca.oracle.conformance.runner",
    "refpca.oracle.fuzzing.search",
    "refpca.oracle.report",
    "refpca.oracle.tasks.covariance",
    "refpca.oracle.tasks.eigen",
    "refpca.oracle.tasks.pca",
    "refpca.oracle.tasks.rotation",
    "refpca.oracle.tasks.svd",
    "refpca.oracle.tasks.varimax",
]

from ..proof.answers import ProvedEigen, ProvedSVD, eigen, svd
from .conformance.gallery import generate_cases
from .conformance.runner import run_conformance
from .fuzzing.search import run_fuzzer
from .report import Report
from .tasks.covariance import assert_covariance, check_covariance
from .tasks.eigen import assert_eigen, check_eigen
from .tasks.pca import assert_pca, check_pca
from .tasks.rotation import assert_rotation, check_rotation
from .tasks.svd import assert_svd, check_svd
from .tasks.varimax import assert_varimax, check_varimax

__all__ = [
    "ProvedEigen",
    "ProvedSVD",
    "Report",
    "assert_covariance",
    "assert_eigen",
    "assert_pca",
    "assert_rotation",
    "assert_svd",
    "assert_varimax",
    "check_covariance",
    "check_eigen",
    "check_pca",
    "check_rotation",
    "check_svd",
    "check_varimax",
    "eigen",
    "generate_cases",
    "run_conformance",
    "run_fuzzer",
    "svd",
]
