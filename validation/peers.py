"""The programs in the scorecard, and the commands that run their adapters."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from .metrics import MissingToolError

ADAPTER_DIRECTORY = Path(__file__).parent / "adapters"
BUILD_DIRECTORY = Path(__file__).parents[1] / "build" / "adapters"
REPLY_TIMEOUT = 60  # Seconds. The first reply includes the start of an interpreter.

INTERPRETERS = {".py": sys.executable, ".R": "Rscript", ".mjs": "node"}
# For each compiled adapter: the compiler, and the pkg-config packages that it needs.
COMPILED_ADAPTERS = {
    "with_eigen.cpp": ("g++", ["eigen3", "nlohmann_json"]),
    "with_gsl.c": ("gcc", ["gsl", "jansson"]),
}


def run_tool(*command):
    """Return the standard output of a command. Raise MissingToolError if it fails."""
    try:
        result = subprocess.run(
            command, cwd=ADAPTER_DIRECTORY, capture_output=True, text=True, check=True
        )
    except OSError, subprocess.CalledProcessError:
        raise MissingToolError(f"`{' '.join(command)}` to succeed")
    return result.stdout.strip()


def compile_adapter(source):
    """Return the path of the adapter's executable, which is built unless it is up to date."""
    executable = BUILD_DIRECTORY / source.stem
    if not executable.exists() or executable.stat().st_mtime < source.stat().st_mtime:
        compiler, packages = COMPILED_ADAPTERS[source.name]
        flags = run_tool("pkg-config", "--cflags", "--libs", *packages).split()
        BUILD_DIRECTORY.mkdir(parents=True, exist_ok=True)
        subprocess.run([compiler, "-O1", source, "-o", executable, *flags], check=True)
    return executable


class Library(NamedTuple):
    """A library, the file name of its adapter, and a command that prints its version."""

    name: str
    adapter: str
    version_command: tuple[str, ...]

    def get_version(self):
        """Return the installed version, or raise MissingToolError."""
        return run_tool(*self.version_command)

    def build_command(self, variant=""):
        """Return the command of the adapter, whose optional argument is `variant`."""
        source = ADAPTER_DIRECTORY / self.adapter
        arguments = [variant] if variant else []
        if self.adapter in COMPILED_ADAPTERS:
            return [str(compile_adapter(source)), *arguments]
        return [INTERPRETERS[source.suffix], str(source), *arguments]


def make_python_library(name, adapter):
    script = f"from importlib.metadata import version; print(version({name!r}))"
    return Library(name, adapter, (sys.executable, "-c", script))


REFPCA = make_python_library("refpca", "with_refpca.py")
NUMPY = make_python_library("NumPy", "with_numpy.py")
SKLEARN = make_python_library("scikit-learn", "with_sklearn.py")
R = Library("R", "with_r.R", ("Rscript", "-e", "library(jsonlite); cat(format(getRversion()))"))
PSYCH = Library(
    "psych",
    "with_psych.R",
    (
        "Rscript",
        "-e",
        "library(jsonlite); library(GPArotation); cat(format(packageVersion('psych')))",
    ),
)
STATSMODELS = make_python_library("statsmodels", "with_statsmodels.py")
FACTOR_ANALYZER = make_python_library("factor_analyzer", "with_factor_analyzer.py")
ML_PCA = Library(
    "ml-pca", "with_ml_pca.mjs", ("node", "-p", "require('ml-pca/package.json').version")
)
ML_MATRIX = Library(
    "ml-matrix",
    "with_ml_matrix.mjs",
    ("node", "-p", "require('../node_modules/ml-matrix/package.json').version"),
)
OPENCV = Library(
    "OpenCV", "with_opencv.py", (sys.executable, "-c", "import cv2; print(cv2.__version__)")
)
DGESVDX = Library("LAPACK", "with_dgesvdx.py", (sys.executable, "with_dgesvdx.py", "--version"))
EIGEN = Library("Eigen", "with_eigen.cpp", ("pkg-config", "--modversion", "eigen3"))
GSL = Library("GSL", "with_gsl.c", ("pkg-config", "--modversion", "gsl"))


class Peer(NamedTuple):
    """A row of the scorecard: a library, the argument of its adapter, and its tasks."""

    library: Library
    variant: str
    tasks: tuple[str, ...]


PEERS = [
    Peer(REFPCA, "", ("pca", "covariance", "eigen", "svd", "varimax", "rotation")),
    Peer(NUMPY, "", ("pca", "covariance", "eigen", "svd")),
    Peer(SKLEARN, "", ("pca",)),
    Peer(SKLEARN, "full", ("pca",)),
    Peer(R, "", ("pca", "covariance", "eigen", "svd", "varimax")),
    Peer(ML_PCA, "", ("pca",)),
    Peer(ML_PCA, "covarianceMatrix", ("pca",)),
    Peer(ML_MATRIX, "", ("eigen", "svd")),
    Peer(OPENCV, "SVDecomp", ("svd",)),
    Peer(DGESVDX, "dgesvdx", ("svd",)),
    Peer(EIGEN, "JacobiSVD", ("pca", "eigen", "svd")),
    Peer(EIGEN, "BDCSVD", ("pca", "svd")),
    Peer(GSL, "", ("covariance", "eigen", "svd")),
    Peer(GSL, "jacobi", ("svd",)),
    Peer(PSYCH, "", ("rotation",)),
    Peer(STATSMODELS, "", ("varimax", "rotation")),
    Peer(FACTOR_ANALYZER, "", ("varimax", "rotation")),
]
