"""`decorrelate`, its shifted and scaled bands, and `refpca bands`."""

import json

import numpy as np
from PIL import Image

import refpca

from .comparison import Excluded, compare_results, compute_signs, define_call
from .printed import run_command
from .reports import compare_reports, compare_scree_plot, define_summary
from .topics import Topic

IMAGE_SHAPE = (5, 6)
MISSING_VALUE = 255  # In a PNG file, it is declared transparent.


def generate_bands(case):
    """Return m x n correlated levels below MISSING_VALUE, with NaN in the gaps of `case`."""
    generator = np.random.default_rng(0)
    sources = generator.integers(0, 25, (case["band_count"], np.prod(IMAGE_SHAPE)))
    bands = generator.integers(0, 4, (len(sources), len(sources))) @ sources + sources * 1.0
    bands %= MISSING_VALUE
    if case["dependent"]:
        bands[-1] = MISSING_VALUE - 1 - bands[0]
    if case["gaps"]:
        bands[:, 3] = np.nan
    if case["gaps"] == "some bands":
        bands[1, 8] = np.nan
    return bands


class ReferenceBands:
    """The Hotelling transform of the pixels that no band lacks."""

    def __init__(self, bands, ddof):
        self.is_kept = ~np.isnan(bands).any(axis=0)
        self.pixels = bands[:, self.is_kept]
        self.covariance = np.cov(self.pixels, ddof=ddof)
        values, vectors = np.linalg.eigh(self.covariance)
        self.is_varying = values[::-1] > 1e-12 * values[-1]
        self.transform = vectors.T[::-1] * compute_signs(vectors.T[::-1])[:, None]
        self.new_pixels = self.transform @ self.pixels
        self.covariance_after = np.cov(self.new_pixels, ddof=ddof)

    def build_grids(self, pixels):
        grids = np.full((len(pixels), len(self.is_kept)), np.nan)
        grids[:, self.is_kept] = pixels
        return grids.reshape(-1, *IMAGE_SHAPE)

    def define_attributes(self):
        """Return the attributes that the command's JSON has too."""
        variances = np.diag(self.covariance_after)
        is_defined = np.outer(self.is_varying, self.is_varying)
        return {
            "variances": variances,
            "shares": variances / np.trace(self.covariance),
            "transform": self.transform,
            "covariance": self.covariance,
            "correlation": np.corrcoef(self.pixels),
            "covariance_after": self.covariance_after,
            "correlation_after": np.where(is_defined, np.eye(len(variances)), np.nan),
            "masked_count": np.sum(~self.is_kept),
        }

    def compute_scaling(self, bits, min_level):
        """Return the levels, shifts and scales that stretch each varying band over the range."""
        spans = np.where(self.is_varying, np.ptp(self.new_pixels, axis=1), 2**bits - 1 - min_level)
        scales = (2**bits - 1 - min_level) / spans
        shifts = min_level / scales - self.new_pixels.min(axis=1)
        return np.round((self.new_pixels + shifts[:, None]) * scales[:, None]), shifts, scales

    def define_levels(self, levels, shifts, scales):
        return {
            "bands": self.build_grids(levels),
            "shifts": shifts,
            "scales": scales,
            "restored": define_call(self.build_grids(levels / scales[:, None] - shifts[:, None])),
            "stack": Excluded("an undocumented helper"),
        }

    def list_table_rows(self):
        """Return the sequences of numbers in the summary."""
        values = self.define_attributes()
        variances = np.c_[values["variances"], values["shares"], np.cumsum(values["shares"])]
        tables = [variances, self.transform.T, values["correlation"], values["correlation_after"]]
        return [table[~np.isnan(table)] for table in tables]


def compare_decorrelation(case, directory):
    bands = generate_bands(case)
    reference = ReferenceBands(bands, case["ddof"])
    grids, mask_missing = bands.reshape(-1, *IMAGE_SHAPE), case["gaps"] == "some bands"
    result = refpca.decorrelate(grids, case["ddof"], mask_missing=mask_missing)
    pixels, bits, min_level = reference.new_pixels, case["bits"], case["min_level"]
    shifts = np.maximum(-pixels.min(axis=1), 0)
    shifted = reference.define_levels(pixels + shifts[:, None], shifts, np.ones(len(shifts)))
    levels, *scaling = reference.compute_scaling(bits, min_level)
    definitions = reference.define_attributes() | {
        "bands": reference.build_grids(pixels),
        "inverse": define_call(reference.build_grids(reference.pixels)),
        "shifted": define_call(shifted),
        "scaled": define_call(reference.define_levels(levels, *scaling), bits, min_level=min_level),
        "summary": define_summary(reference.list_table_rows()),
    }
    yield from compare_results(result, definitions, "decorrelate")
    expected = reference.build_grids(reference.transform.T @ levels)
    yield from compare_results(
        result.inverse(reference.build_grids(levels)), expected, "inverse(bands)"
    )


def compare_command(case, directory):
    bands = generate_bands(case)
    reference = ReferenceBands(bands, case["ddof"])
    names = [f"{letter}.png" for letter in "abcd"[: len(bands)]]
    for name, band in zip(names, np.nan_to_num(bands, nan=MISSING_VALUE)):
        image = Image.fromarray(band.reshape(IMAGE_SHAPE).astype(np.uint8))
        image.save(directory / name, transparency=MISSING_VALUE)
    arguments = ["bands", *(directory / name for name in names), "--ddof", case["ddof"]]
    arguments += ["--bits", case["bits"], "--output", directory, "--format", "png"]
    levels, shifts, scales = reference.compute_scaling(case["bits"], 1 if case["gaps"] else 0)
    fields = reference.define_attributes() | {"shifts": shifts, "scales": scales, "sources": names}
    fields |= {"bits": case["bits"], "nodata": 0 if case["gaps"] else None}
    document = json.loads(run_command(*arguments, "--json", "--figures", directory))
    yield from compare_results(document, fields | {"notes": Excluded("text")}, "bands --json")
    yield from compare_results(
        json.loads((directory / "bands.json").read_text()), fields, "bands.json"
    )
    for number, expected in enumerate(np.nan_to_num(reference.build_grids(levels)), 1):
        with Image.open(directory / f"Y{number}.png") as image:
            yield from compare_results(np.array(image), expected, f"Y{number}.png")
    yield from compare_scree_plot(directory, fields["variances"])
    table_rows = [*reference.list_table_rows(), np.c_[shifts, scales].ravel()]
    yield from compare_reports(arguments, directory, table_rows)


OPTIONS = {
    "band_count": [3, 4],
    "dependent": [False, True],
    "gaps": [None, "every band", "some bands"],
    "ddof": [1, 0],
    "bits": [8, 16],
}
TOPICS = [
    Topic("bands", OPTIONS | {"min_level": [0, 1]}, compare_decorrelation),
    Topic("bands_command", OPTIONS, compare_command),
]
