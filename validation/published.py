"""Public data sets, through the command, against what NIST, R, eofs and NumPy give.

The printed values are from R 4.2.2, GPArotation 2022.10, eofs 2.0.0 and NumPy 2.4.6. Their errors
are in units of the last printed digit, which the peer's own rounding errors can also move.
"""

import json
import subprocess
import sys
from decimal import Decimal

import refpca

from . import inputs, reference
from .metrics import (
    Measurement,
    compute_max_difference,
    compute_printed_error,
    compute_relative_error,
    find_max_error,
)


def run_command(*arguments):
    command_line = [sys.executable, "-m", "refpca", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command_line, check=True, stdout=subprocess.PIPE).stdout)


def check_nist(data):
    header, *rows = inputs.read_csv(data / "nist/certified.csv")
    for row in [dict(zip(header, row)) for row in rows]:
        lines = (data / f"nist/{row['dataset']}.txt").read_text().splitlines()
        xs = [Decimal(x) for x in lines[int(row["first_data_line"]) - 1 :] if x.strip()]
        error = compute_relative_error([refpca.mean(xs), refpca.std(xs)], [row["mean"], row["sd"]])
        yield Measurement(f"relative error of mean and deviation: {row['dataset']}", error, 2.5e-15)
    lines = (data / "nist/Longley.dat").read_text().splitlines()[60:76]
    rows = [list(map(Decimal, line.split())) for line in lines]
    error = compute_relative_error(
        refpca.PCA().fit(rows).explained_variance_, reference.compute_pca(rows)[0]
    )
    yield Measurement("worst relative error of a variance: Longley, against mpmath", error, 1e-13)


def check_classic(data):
    for file, options, key, text in (
        ("iris", [], "explained_variance",
         "4.2282417060349 0.2426707479286 0.0782095000429 0.0238350929734"),
        ("usarrests", ["--scale"], "deviations",
         "1.574878274391 0.994869414818 0.597129115503 0.416449381954"),
        ("airquality", ["--scale"], "explained_variance",
         "2.468840616204 1.113125835647 0.998388169319"),
        ("harman74_cor", ["--covariance"], "explained_variance",
         "8.13544408298 2.09604075370 1.69260488323 1.50183429744"),
    ):  # fmt: skip
        actual = run_command("fit", data / f"classic/{file}.csv", *options)[key]
        yield Measurement(f"R on {file}", compute_printed_error(actual, text), 1)
    actual = run_command(
        "fit", data / "classic/harman74_cor.csv", "--covariance", "-k", 4, "--varimax"
    )
    error = compute_printed_error(
        actual["rotated"]["explained_variance"], "4.158979 3.311574 3.219429 2.735942"
    )
    yield Measurement("GPArotation on harman74_cor", error, 1)


def check_weights_and_gaps(data):
    _, *records = inputs.read_csv(data / "classic/usarrests.csv")
    rows = [list(map(float, record[1:])) for record in records]
    pca = refpca.PCA(1).fit(rows, sample_weight=[1 + i % 5 for i in range(len(rows))])
    error = compute_printed_error(pca.explained_variance_, "7591.50812752775")
    yield Measurement("R on usarrests with repeated rows", error, 1)
    actual = run_command("fit", data / "classic/bfi.csv", "--pairwise", "--scale")
    expected = "5.036902542696 2.744085480440 2.107632194667"
    error = compute_printed_error(actual["explained_variance"], expected)
    yield Measurement("R on bfi, pairwise", error, 1)
    actual = run_command("fit", data / "classic/gasoline_nir.csv", "-k", 3)["explained_variance"]
    error = compute_printed_error(actual, "0.04415574 0.00689916 0.00423165")
    yield Measurement("NumPy on gasoline_nir", error, 1)


def check_applications(data):
    grid = data / "sst/sst_ndjfm_anom.csv", "--latitudes", data / "sst/latitudes.csv"
    actual = run_command("eof", *grid, "-k", 3)
    error = int(actual["degenerate_groups"] != [[2, 3]] or actual["n_interpretable"] != 2)
    yield Measurement("sst: groups other than the third and fourth patterns", error, 0)
    pairs = zip(actual["sampling_errors"], actual["n_effective_frames"])  # eofs counts every frame.
    actual["sampling_errors"] = [x * (m / len(actual["amplitudes"])) ** 0.5 for x, m in pairs]
    for key, text in (
        ("explained_variance", "58.193698926 15.346942982 8.471451884"),
        ("explained_variance_ratio", "0.4898629386 0.1291875019 0.0713109906"),
        ("sampling_errors", "11.638739785 3.069388596 1.694290377"),
    ):
        yield Measurement(f"eofs on sst: {key}", compute_printed_error(actual[key], text), 1)
    actual = run_command("factors", data / "compositional/rocks.txt")["singular_values"]
    text = "4421.5184230234 281.8437953717 138.9575163329 77.605985868 60.0922178067"
    yield Measurement("NumPy on rocks", compute_printed_error(actual, text), 1)
    actual = run_command("bands", *sorted(data.glob("landsat/*.pgm")))
    text = "2859.758591474 1001.847832921 186.780449697 14.178013425 9.919160238 4.034710731"
    yield Measurement("NumPy on landsat", compute_printed_error(actual["variances"], text), 1)
    pixels = [path.read_bytes()[-349 * 352 :] for path in sorted(data.glob("landsat/*.pgm"))]
    after = refpca.correlation_matrix(zip(*refpca.decorrelate(map(list, pixels)).bands))
    identity = [[i == j for j in range(6)] for i in range(6)]
    yield Measurement(
        "largest correlation of two new landsat bands",
        compute_max_difference(after, identity),
        1e-13,
    )


def check_eofs(data):
    import numpy as np
    from eofs.standard import Eof

    frames, latitudes = inputs.read_sst(data)
    array, weights = np.array(frames, dtype=float), refpca.latitude_weights(latitudes)
    peer = Eof(array, weights=np.sqrt(np.cos(np.radians(latitudes)))[:, None])
    eof, k = refpca.EOF(weights=weights).fit(frames), 49
    signs = np.sign(np.nansum(peer.eofs(neofs=k) * np.array(eof.patterns_[:k]), axis=(1, 2)))
    map_signs = signs[:, None, None]
    for name, actual, expected in (
        ("variances", eof.explained_variance_[:k], peer.eigenvalues(k)),
        ("patterns", eof.patterns_[:k], map_signs * peer.eofs(neofs=k)),
        ("amplitudes", [a[:k] for a in eof.amplitudes_], signs * peer.pcs(npcs=k)),
        ("covariance maps", eof.covariance_maps()[:k], map_signs * peer.eofsAsCovariance(k)),
        ("correlation maps", eof.correlation_maps()[:k], map_signs * peer.eofsAsCorrelation(k)),
        ("reconstruction", eof.reconstruct(5), peer.reconstructedField(5) + array.mean(0)),
        ("projection", [a[:k] for a in eof.transform(frames[:3])],
         signs * peer.projectField(array[:3] - array.mean(0), k)),
    ):  # fmt: skip
        both = (
            np.nan_to_num(np.ma.filled(x, np.nan), nan=999.0).tolist()
            for x in (np.array(actual), expected)
        )
        yield Measurement(
            f"difference from eofs on sst: {name}", compute_max_difference(*both), 1e-9
        )


def check_stcollection(data):
    matrices = list(inputs.read_stcollection(data))
    symmetric = [a for bidiagonal, a in matrices if not bidiagonal]
    for method, max_order in ("jacobi", 64), ("qr", 64), ("charpoly", 20):
        ratios = (
            reference.compute_eigen_ratio(a, *refpca.eigen(a, method))
            for a in symmetric
            if len(a) <= max_order
        )
        yield Measurement(f"test ratio of {method}", find_max_error(ratios), 10)
    yield Measurement(
        "test ratio of svd",
        find_max_error(reference.compute_svd_ratio(a, *refpca.svd(a)) for _, a in matrices),
        10,
    )
