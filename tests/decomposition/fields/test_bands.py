from math import isnan, nan
from random import Random

import pytest
from pytest import approx

from refpca import decorrelate
from refpca.core.errors import SizeLimitError
from refpca.decomposition.fields.bands import PIXELS_PER_BLOCK
from validation import reference
from validation.metrics import compute_max_difference, flatten_numbers


def generate_bands(seed=0, height=4, width=5):
    generator = Random(seed)
    scene = [[generator.randrange(200) for _ in range(width)] for _ in range(height)]
    return [[[s * x + generator.randrange(30) for x in row] for row in scene] for s in (1, -1, 2)]


BANDS = generate_bands()


def list_pixels(bands):
    return list(zip(*map(flatten_numbers, bands)))


@pytest.mark.parametrize("bands", [BANDS, generate_bands(1, 1, PIXELS_PER_BLOCK + 9)])
def test_the_new_bands_are_uncorrelated_and_invertible(bands):
    result = decorrelate(bands)
    variances = reference.compute_pca(list_pixels(bands))[0]
    diagonal = [[x if i == j else 0 for j in range(3)] for i, x in enumerate(variances)]
    assert result.variances == approx(variances, rel=1e-14)
    covariance_after = reference.compute_covariance_matrix(list_pixels(result.bands))
    assert compute_max_difference(covariance_after, diagonal) < 1e-10
    assert compute_max_difference(result.covariance_after, diagonal) < 1e-10
    covariance = reference.compute_covariance_matrix(list_pixels(bands))
    assert result.covariance == [list(map(float, row)) for row in covariance]
    correlation = reference.compute_correlations(covariance)
    assert compute_max_difference(result.correlation, correlation) < 1e-15
    assert compute_max_difference(result.inverse(), bands) < 1e-12
    assert compute_max_difference(result.inverse(result.bands), bands) < 1e-12


def test_the_origin_shift_removes_negative_values():
    result = decorrelate(BANDS)
    levels = result.shifted()
    assert min(flatten_numbers(result.bands)) < 0 == min(flatten_numbers(levels.bands))
    assert compute_max_difference(levels.restored(), result.bands) < 1e-12


@pytest.mark.parametrize(("bits", "min_level"), [(1, 0), (8, 0), (8, 1), (16, 0), (32, 0)])
def test_scaling_fills_the_range_and_clips_nothing(bits, min_level):
    result = decorrelate(BANDS)
    levels = result.scaled(bits, min_level=min_level)
    for k, band in enumerate(map(flatten_numbers, levels.bands)):
        assert (min(band), max(band)) == (min_level, 2**bits - 1)
        error = compute_max_difference(levels.restored()[k], result.bands[k])
        assert error <= 0.5001 / levels.scales[k]


@pytest.mark.parametrize("second", [[0.1, 0.2, 0.4, 0.3, 0.6], [3, 6, 12, 9, 18], [7] * 5])
def test_a_dependent_or_constant_band_becomes_flat(second):
    result = decorrelate([[1, 2, 4, 3, 6], second])
    assert list(map(isnan, flatten_numbers(result.correlation_after))) == [False, True, True, True]
    assert result.correlation_after[0][0] == 1
    assert result.scaled().bands == [[0, 51, 153, 102, 255], [0] * 5]
    assert compute_max_difference(result.inverse(), [[1, 2, 4, 3, 6], second]) < 1e-14


def test_a_faint_band_is_kept():
    result = decorrelate([[1, 2, 4, 3, 6], [1, 2, 4 + 1e-11, 3, 6]])
    assert max(result.scaled().bands[1]) == 255
    assert result.correlation_after[0][1] == result.correlation_after[1][0] == approx(0, abs=1e-3)


def test_missing_pixels_are_masked():
    expected = decorrelate([[1, 2, 4], [2, 3, 3]])
    result = decorrelate([[1, None, 2, 4], [2, nan, 3, 3]])
    assert (result.variances, result.masked_count) == (expected.variances, 1)
    for bands in result.bands, result.scaled().bands, result.shifted().restored(), result.inverse():
        assert list(map(isnan, bands[1])) == [False, True, False, False]
    partial = [[1, 9, 2, 4], [2, None, 3, 3]]
    assert decorrelate(partial, mask_missing=True).variances == expected.variances
    with pytest.raises(ValueError, match=r"band 1, cell 1: .* mask_missing"):
        decorrelate(partial)


def test_bands_from_a_generator_that_reuses_one_list_are_copied():
    def yield_bands():
        buffer = []
        for band in BANDS:
            buffer[:] = band
            yield buffer

    assert decorrelate(yield_bands()).variances == decorrelate(BANDS).variances


def test_data_frames_give_their_values_matched_by_label():
    pandas = pytest.importorskip("pandas")
    first, second, third = map(pandas.DataFrame, BANDS)
    assert decorrelate([first, second.iloc[::-1], third]).bands == decorrelate(BANDS).bands


@pytest.mark.parametrize("seed", range(5))
class TestInvariance:
    @pytest.fixture
    def bands(self, seed):
        return list(map(flatten_numbers, generate_bands(seed)))

    def test_order_of_bands_and_pixels(self, bands):
        expected, actual = decorrelate(bands), decorrelate([band[::-1] for band in bands[::-1]])
        assert actual.variances == approx(expected.variances, rel=1e-14)
        assert compute_max_difference([y[::-1] for y in actual.bands], expected.bands) < 1e-11

    def test_offset(self, bands):
        expected, actual = decorrelate(bands), decorrelate([[x + 2**70 for x in b] for b in bands])
        assert actual.covariance == expected.covariance
        assert actual.scaled().bands == expected.scaled().bands

    @pytest.mark.parametrize("factor", [2.0**-400, 2.0**400])
    def test_power_of_two_scale(self, bands, factor):
        expected, actual = decorrelate(bands), decorrelate([[x * factor for x in b] for b in bands])
        assert actual.correlation == expected.correlation
        assert actual.scaled().bands == expected.scaled().bands

    def test_added_constant_band(self, bands):
        actual = decorrelate([*bands, [0.1] * 20])
        assert actual.scaled().bands == [*decorrelate(bands).scaled().bands, [0] * 20]

    def test_added_dependent_band(self, bands):
        actual = decorrelate([*bands, [0.1 * x + 0.7 * y for x, y in zip(*bands[:2])]])
        assert actual.scaled().bands[3] == [0] * 20
        correlations = [row[:3] for row in actual.correlation_after[:3]]
        assert compute_max_difference(correlations, [[1, 0, 0], [0, 1, 0], [0, 0, 1]]) < 1e-13


def test_a_large_image_is_refused_before_a_value_is_read():
    with pytest.raises(SizeLimitError, match="crop or reduce"):
        decorrelate([[["x"] * 5001] * 5001] * 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: decorrelate([BANDS[0], [[1, 2]]]), "band 1: the shape is 1 x 2"),
        (lambda: decorrelate([[[1], [2]], [[1], [nan]]]), "band 1, row 1, column 0"),
        (lambda: decorrelate([[1, 2]] * 3), "3 bands need"),
        (lambda: decorrelate(BANDS, ddof=-1), "ddof must be"),
        (lambda: decorrelate(BANDS).scaled(0), "bits must be"),
        (lambda: decorrelate(BANDS).scaled(1, min_level=1), "min_level must be"),
        (lambda: decorrelate(BANDS).inverse(BANDS[:2]), "needs 3 bands, not 2"),
    ],
)
def test_invalid_input_raises_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("shape", [(20, 30, 3), (40, 32, 7)])
def test_an_array_with_its_bands_last_is_refused(shape):
    numpy = pytest.importorskip("numpy")
    image = numpy.random.default_rng(0).integers(0, 256, shape)
    with pytest.raises(ValueError, match="the bands are the last axis"):
        decorrelate(image)
    expected = numpy.linalg.eigvalsh(numpy.cov(image.reshape(-1, shape[-1]).T))[::-1]
    assert decorrelate(numpy.moveaxis(image, -1, 0)).variances == approx(list(expected), rel=1e-12)
    assert len(decorrelate(list(image)).variances) == shape[0]
