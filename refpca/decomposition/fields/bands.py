"""The Hotelling (Karhunen-Loève) transform of a multispectral image, as in Diamantidis's lecture.

The pixels are the samples, and the m bands X are the variables. If the rows of G are the principal
components, the new bands Y = G X are uncorrelated, and the first few hold most of the variance.
"""

from array import array
from math import floor

from ...core.arrays import ArrayStream
from ...core.compat import NAN, TYPE_CHECKING, dot
from ...core.errors import DataError
from ...core.floats import check_overflow
from ...core.immutable import Immutable, copy_on_read
from ...core.limits import MAX_PIXELS, check_size_limit
from ...core.parameters import validate_ddof, validate_flag, validate_integer
from ...exact.integers import convert_to_integer_matrix
from ...exact.products import compute_inner_products
from ...exact.rounding import round_ratio
from ...linalg.vectors import transpose_matrix
from ...reporting.document import Document, Summarized
from ...reporting.formatting import format_count, make_numbered_names
from ...reporting.tables import add_variance_table, add_vector_tables
from ...stats.scatter import SumScatter
from ...stats.sums import add_sums, build_symmetric_matrix, compute_sums, round_correlation
from ..pca.estimator import PCAOptions, fit_pca_model
from .grids import find_mask, pack_values

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ...core.arrays import NestedList
    from ...core.types import ArrayLike, IntegerRows, Matrix, Number, Vector
    from ...exact.integers import IntegerMatrix
    from ..model import PCAModel
    from .grids import Mask

PIXELS_PER_BLOCK = 2048  # Only so many are held as Python numbers at a time.
# A last axis this short, and this many times shorter than the others, may be the bands' axis.
MAX_CHANNEL_COUNT = 16
MIN_AXIS_RATIO = 4


def decorrelate(bands: ArrayLike, ddof: int = 1, *, mask_missing: bool = False) -> Decorrelation:
    """Return the Hotelling transform of m co-registered bands.

    Args:
        bands: m arrays of one shape, such as grids or flat lists of pixels. A pixel that is None,
            NaN or masked in every band is left out, and is NaN in the results.
        ddof: the divisor is the number of unmasked pixels minus ddof.
        mask_missing: also leave out the pixels that are missing in only some bands.

    Raises:
        ValueError: if a parameter or a value is invalid, or the bands are too large.
        OverflowError: if a variance is too large for a float.

    >>> d = decorrelate([[1, 2, 4, 3, 6], [2, 3, 4, 4, 5]], ddof=0)
    >>> [round(y, 4) for y in d.bands[0]]
    [1.8688, 3.2356, 5.4673, 4.6024, 7.6991]
    """
    ddof = validate_ddof(ddof)
    image = _read_bands(bands, "mask" if validate_flag("mask_missing", mask_missing) else "refuse")
    band_count = len(image.pixels)
    if image.pixel_count < band_count:
        reason = f"{band_count} bands need at least as many pixels, not {image.pixel_count}"
        raise DataError("", reason)
    blocks = map(compute_sums, image.iterate_blocks())
    sums = next(blocks)
    for block in blocks:
        sums = add_sums(sums, block)
    scatter = SumScatter(sums, True, False, ddof)
    return Decorrelation(image, scatter.build_matrix(), fit_pca_model(scatter, PCAOptions()))


class BandStack(Immutable):
    """m bands, stored as compact sequences of the `pixels` that their `mask` keeps."""

    def __init__(self, pixels: Sequence[Sequence[Number]], mask: Mask) -> None:
        self.pixels = pixels
        self.mask = mask
        self.pixel_count = len(pixels[0])

    def iterate_blocks(self) -> Iterator[list[list[Number]]]:
        """Yield the same few pixels of each band, until all have been yielded."""
        for start in range(0, self.pixel_count, PIXELS_PER_BLOCK):
            yield [list(band[start : start + PIXELS_PER_BLOCK]) for band in self.pixels]

    def multiply_bands(self, matrix: Matrix, origin: Sequence[Number]) -> BandStack:
        """Return the bands in which each pixel x has become matrix·(x - origin)."""
        products = [array("d") for _ in matrix]
        for block in self.iterate_blocks():
            vectors = list(zip(*[[x - x0 for x in xs] for xs, x0 in zip(block, origin)]))
            for band, row in zip(products, matrix):
                values = list(map(dot, [row] * len(vectors), vectors))
                band.extend(array("d", check_overflow(values)))
        return BandStack(products, self.mask)

    def add_offsets(self, offsets: Vector) -> BandStack:
        """Return the bands with offsets[k] added to band k."""
        pairs = zip(self.pixels, offsets)
        return BandStack([array("d", [y + c for y in band]) for band, c in pairs], self.mask)

    def build_grids(self) -> list[NestedList]:
        """Return the bands as nested lists, with NaN for a masked pixel."""
        return list(map(self.mask.build_grid, self.pixels))


@copy_on_read("shifts", "scales")
class Levels(Immutable):
    """Bands without negative values: bands[k] = (Y[k] + shifts[k])·scales[k], rounded if scaled."""

    def __init__(self, stack: BandStack, shifts: Vector, scales: Vector) -> None:
        self.stack = stack
        self.shifts = shifts
        self.scales = scales

    @property
    def bands(self) -> list[NestedList]:
        """The m bands, in the shape of the input. They are built on first use."""
        if not hasattr(self, "_grids"):
            self._grids = self.stack.build_grids()
        return self._grids

    def restored(self) -> list[NestedList]:
        """Return Y again, to within half a level."""
        return [
            self.stack.mask.build_grid([level / scale - shift for level in band])
            for band, shift, scale in zip(self.stack.pixels, self.shifts, self.scales)
        ]


@copy_on_read("transform", "variances", "shares", "covariance", "correlation")
@copy_on_read("covariance_after", "correlation_after")
class Decorrelation(Immutable, Summarized):
    """The new bands Y = G X. As in the lecture, X is not centered.

    Attributes:
        transform: the m x m matrix G.
        masked_count: the number of pixels that were left out.
        variances, shares: the variance of each new band, and its ratio to the total.
        covariance, correlation: the m x m matrices of X.
        covariance_after, correlation_after: those of Y, from G Σ Gᵀ.

    A new band whose variation would be only rounding errors is constant. The correlations of a
    constant band are NaN.
    """

    def __init__(self, image: BandStack, covariance: IntegerMatrix, model: PCAModel) -> None:
        self.masked_count = image.mask.masked_count
        self.transform = model.components_
        self.variances = model.explained_variance_
        self.shares = model.explained_variance_ratio_
        self.covariance = _round_covariances(covariance.numerators, covariance.denominator)
        self.correlation = _round_correlations(covariance.numerators)

        self._varying_rows = [
            row if deviation else [0.0] * len(row)
            for row, deviation in zip(self.transform, model.measurable_deviations)
        ]
        g = convert_to_integer_matrix(self._varying_rows)
        g_sigma = compute_inner_products(g.numerators, covariance.numerators)
        after = compute_inner_products(g_sigma, g.numerators)
        self.covariance_after = _round_covariances(after, covariance.denominator * g.denominator**2)
        self.correlation_after = _round_correlations(after)

        # Y = G x₀ + G (X - x₀) for the first pixel x₀. An offset costs the second term no digits.
        self._image = image
        self._origin = [band[0] for band in image.pixels]
        self._offsets = [dot(map(float, self._origin), row) for row in self.transform]
        check_overflow(self._offsets)

    @property
    def bands(self) -> list[NestedList]:
        """The m new bands, in the shape of the input. They are built on first use."""
        if not hasattr(self, "_grids"):
            self._grids = self._compute_bands().build_grids()
        return self._grids

    def _compute_bands(self) -> BandStack:
        return self._compute_variations().add_offsets(self._offsets)

    def _compute_variations(self) -> BandStack:
        return self._image.multiply_bands(self._varying_rows, self._origin)

    def inverse(self, bands: ArrayLike = None) -> list[NestedList]:
        """Return X = Gᵀ Y for the new bands, or for m other `bands`, such as quantized ones.

        Raises:
            ValueError: if `bands` is invalid, or has another number of bands.
        """
        stack = self._compute_bands() if bands is None else _read_bands(bands, "refuse")
        band_count = len(self.transform)
        if len(stack.pixels) != band_count:
            raise DataError("", f"the inverse needs {band_count} bands, not {len(stack.pixels)}")
        inverse = stack.multiply_bands(transpose_matrix(self.transform), [0] * band_count)
        return inverse.build_grids()

    def shifted(self) -> Levels:
        """Return the bands after the least origin shift that leaves no value negative."""
        stack = self._compute_bands()
        shifts = [max(0.0, -min(band)) for band in stack.pixels]
        return Levels(stack.add_offsets(shifts), shifts, [1.0] * len(shifts))

    def scaled(self, bits: int = 8, *, min_level: int = 0) -> Levels:
        """Return each band stretched over the integers `min_level` to 2^bits - 1, without clipping.

        With min_level=1, a file can use the level 0 for the masked pixels.

        Raises:
            ValueError: unless `bits` is from 1 to 32, and at least two levels remain.
        """
        max_level = 2 ** validate_integer("bits", bits, 1, 32) - 1
        min_level = validate_integer("min_level", min_level, 0, max_level - 1)
        typecode = "H" if bits <= 16 else "I"
        pixels, shifts, scales = [], [], []
        for band, offset in zip(self._compute_variations().pixels, self._offsets):
            low = min(band)
            span = max(band) - low
            scale = (max_level - min_level) / span if span else 1.0
            check_overflow([scale])
            levels = array(typecode)
            for start in range(0, len(band), PIXELS_PER_BLOCK):
                block = band[start : start + PIXELS_PER_BLOCK]
                rounded = [floor((y - low) * scale + 0.5) + min_level for y in block]
                levels.extend(array(typecode, rounded))
            pixels.append(levels)
            scales.append(scale)
            shifts.append(min_level / scale - (low + offset))
        return Levels(BandStack(pixels, self._image.mask), shifts, scales)

    def summary(self, sources: list[str] | None = None) -> Document:
        """Return the variances, G and the correlations as a document. `sources` names the bands."""
        band_count = len(self.transform)
        old_names = sources or make_numbered_names("X", band_count)
        new_names = make_numbered_names("Y", band_count)
        size = f"{format_count(band_count, 'band')} of {self._image.pixel_count} pixels"
        if self.masked_count:
            size += f", and {self.masked_count} masked"
        document = Document().add_paragraph(f"Hotelling transform of {size}.")
        add_variance_table(document, new_names, self.shares, [("variance", self.variances)])
        add_vector_tables(document, "G transposed", self.transform, new_names, old_names)
        for title, matrix, names in (
            ("correlation before", self.correlation, old_names),
            ("correlation after", self.correlation_after, new_names),
        ):
            rounded = [[round(x, 6) for x in row] for row in matrix]
            add_vector_tables(document, title, rounded, names, names)
        return document


def _check_image_shape(band_count: int, pixel_count: int) -> None:
    check_size_limit(pixel_count, "the number of pixels", MAX_PIXELS, "crop or reduce the image")
    check_size_limit(band_count, "the number of bands")


def _check_band_axis(shape: tuple[int, ...]) -> None:
    """Raise DataError if an array's shape suggests height x width x channels."""
    if len(shape) > 2 and 1 < shape[-1] <= min(MAX_CHANNEL_COUNT, min(shape[:-1]) / MIN_AXIS_RATIO):
        reason = f"the shape {shape} suggests that the bands are the last axis: move it first"
        raise DataError("bands", f"{reason}, or pass a list of the {shape[0]} bands")


def _read_bands(bands: ArrayLike, policy: str) -> BandStack:
    stream = ArrayStream(bands, "band", _check_image_shape)
    stream.check_first_axis("band")
    if "band" not in stream.axis_names:
        _check_band_axis(getattr(bands, "shape", ()))
    pixels = list(map(pack_values, stream))
    mask = find_mask(pixels, stream.layout, "band", policy)
    for k in range(len(pixels)):  # In place, so that only one band is ever held twice.
        pixels[k] = mask.select_values(pixels[k])
    return BandStack(pixels, mask)


def _round_covariances(s: IntegerRows, denominator: int) -> Matrix:
    return build_symmetric_matrix(lambda i, j: round_ratio(s[i][j], denominator), len(s))


def _round_correlations(s: IntegerRows) -> Matrix:
    """Return s_ij / √(s_ii s_jj) for an exact covariance matrix, and NaN without a variance."""

    def round_entry(i: int, j: int) -> float:
        return round_correlation(s[i][j], s[i][i], s[j][j]) if s[i][i] and s[j][j] else NAN

    return build_symmetric_matrix(round_entry, len(s))
