"""Proved answers, and verdicts on other implementations' results.

docs/proof.md gives the argument for the answers, and docs/verdict_proof.md that for the verdicts.
To read the source, start at a check such as tasks/pca.py. Each directory imports only later ones:

    fuzzing/      random cases, and the shrinking of those that fail
    conformance/  the fixed cases, and running a program on cases
    tasks/        each task's check and reference answer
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
    "refpca.oracle.tasks.matrices",
    "refpca.oracle.tasks.pca",
    "refpca.oracle.tasks.rotation",
]

from ..proof.answers import ProvedEigen, ProvedSVD, eigen, svd
from .conformance.gallery import generate_cases
from .conformance.runner import run_conformance
from .fuzzing.search import run_fuzzer
from .report import Report
from .tasks.covariance import assert_covariance, check_covariance
from .tasks.matrices import assert_eigen, assert_svd, check_eigen, check_svd
from .tasks.pca import assert_pca, check_pca
from .tasks.rotation import assert_rotation, assert_varimax, check_rotation, check_varimax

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
