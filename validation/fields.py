"""EOFs from NetCDF, imputation on public data, and the memory of `refpca bands`."""

from importlib.resources import files
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import refpca

from . import inputs
from .metrics import Measurement, compute_printed_error
from .published import run_command
from .scale import measure_peak_megabytes

LANDSAT_WIDTH, LANDSAT_HEIGHT = 349, 352


def check_netcdf():
    """Run the command on the SST file that eofs ships, as it is and with time as its last axis."""
    import numpy as np
    import xarray
    from eofs.standard import Eof

    source = files("eofs") / "examples/example_data/sst_ndjfm_anom.nc"
    sst = xarray.load_dataset(source).sst
    weights = np.sqrt(np.cos(np.radians(sst.latitude.to_numpy().astype(float))))
    peer = Eof(sst.to_numpy(), weights=weights[:, None])
    with TemporaryDirectory() as directory:
        transposed, output = Path(directory, "transposed.nc"), Path(directory, "eofs.nc")
        sst.transpose("longitude", "latitude", "time").to_netcdf(transposed)
        for name, path in ("sst.nc", source), ("transposed sst.nc", transposed):
            printed = run_command("eof", path, "--variable", "sst", "-k", 3, "--output", output)
            expected_text = "58.193698926 15.346942982 8.471451884"
            error = compute_printed_error(printed["explained_variance"], expected_text)
            yield Measurement(f"eofs on {name}: printed variances", error, 1)
            result = xarray.load_dataset(output)
            signs = np.sign(np.sum(result.amplitudes.to_numpy() * peer.pcs(npcs=3), axis=0))
            # eofs takes the frames as independent.
            inflation = np.sqrt(len(sst) / result.n_effective_frames.to_numpy())
            for key, expected in (
                ("explained_variance_ratio", peer.varianceFraction(3)),
                ("sampling_errors", peer.northTest(3) * inflation),
                ("patterns", signs[:, None, None] * peer.eofs(neofs=3)),
                ("amplitudes", signs * peer.pcs(npcs=3)),
                ("reconstruction", peer.reconstructedField(3) + sst.to_numpy().mean(0)),
            ):
                actual = result[key].to_numpy()  # A mask in only one of them is a large error.
                difference = np.nan_to_num(actual, nan=999) - np.nan_to_num(expected, nan=999)
                yield Measurement(f"eofs on {name}: {key}", abs(difference).max(), 1e-9)
            changed_count = int((result.time.to_numpy() != sst.time.to_numpy()).sum())
            yield Measurement(f"dates changed in the output of {name}", changed_count, 0)


def check_imputation(data):
    """Hide a tenth of the SST values, and compare their estimates with the cells' means."""
    frames, _ = inputs.read_sst(data)
    rows = [[x for row in frame for x in row if x is not None] for frame in frames]
    generator = Random(0)
    incomplete = [[None if generator.random() < 0.1 else x for x in row] for row in rows]
    imputed = refpca.impute_missing(incomplete, 5, scale=False)
    means = [refpca.mean(x for x in cell if x is not None) for cell in zip(*incomplete)]
    gaps = [(i, j) for i, row in enumerate(incomplete) for j, x in enumerate(row) if x is None]
    error = sum((imputed[i][j] - rows[i][j]) ** 2 for i, j in gaps)
    baseline = sum((means[j] - rows[i][j]) ** 2 for i, j in gaps)
    yield Measurement(
        "squared error of imputed SST at rank 5, over the means'", error / baseline, 0.5
    )


def check_band_memory(data):
    """Stack three Landsat bands ten times. The peak memory includes the interpreter's own."""
    pixel_count = LANDSAT_WIDTH * LANDSAT_HEIGHT
    header = f"P5 {LANDSAT_WIDTH} {10 * LANDSAT_HEIGHT} 255\n".encode()
    with TemporaryDirectory() as directory:
        paths = []
        for source in sorted(data.glob("landsat/*.pgm"))[:3]:
            paths.append(Path(directory, source.name))
            paths[-1].write_bytes(header + 10 * source.read_bytes()[-pixel_count:])
        megabytes = measure_peak_megabytes("-m", "refpca", "bands", *paths, "--output", directory)
    peak_bytes = 1e6 * megabytes
    yield Measurement("bytes a pixel for `bands --output`", peak_bytes / (10 * pixel_count), 100)
