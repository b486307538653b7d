from fractions import Fraction
from math import dist, isnan, nan, sqrt
from random import Random

import pytest
from pytest import approx

from refpca import EOF, latitude_weights
from refpca.core.errors import SizeLimitError
from refpca.oracle.lecture_data import generate_image_sequence
from validation import reference
from validation.metrics import compute_max_difference, compute_relative_error, flatten_numbers

POLAR_WEIGHTS = latitude_weights([0, 45, 90])


def generate_frames(count=6, height=3, width=4, seed=3, offset=280):
    """Return white noise with so few bits that sums and power-of-two multiples are exact."""
    generator = Random(seed)
    return [
        [
            [offset + round(generator.gauss(0, 2**20)) / 2**20 for _ in range(width)]
            for _ in range(height)
        ]
        for _ in range(count)
    ]


def generate_low_rank_rows(count, width, sizes, noise=0.0, seed=0):
    generator = Random(seed)
    patterns = [[generator.gauss(0, size) for _ in range(width)] for size in sizes]
    rows = []
    for _ in range(count):
        amplitudes = [generator.gauss(0, 1) for _ in sizes]
        signal = [sum(a * x for a, x in zip(amplitudes, cell)) for cell in zip(*patterns)]
        rows.append([x + generator.gauss(0, noise) for x in signal])
    return rows


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_three_patterns_are_found_in_noise(seed):
    clean, noisy = generate_image_sequence(seed=seed)
    eof = EOF().fit(noisy)
    error_before = dist(flatten_numbers(clean), flatten_numbers(noisy))
    error_after = dist(flatten_numbers(clean), flatten_numbers(eof.reconstruct(3)))
    assert eof.n_significant_ == 3
    assert error_after < error_before / 2


@pytest.mark.parametrize("count", [6, 30])
@pytest.mark.parametrize("center", [True, False])
def test_weights_multiply_the_data(center, count):
    frames, weights = generate_frames(count), latitude_weights([0, 60, 89], 4)
    eof = EOF(weights=weights, center=center).fit(frames)
    factors = list(map(Fraction, flatten_numbers(weights)))
    rows = [[Fraction(x) * w for x, w in zip(flatten_numbers(f), factors)] for f in frames]
    expected = reference.compute_pca(rows, center)[0]
    assert compute_relative_error(eof.explained_variance_[:5], expected[:5]) < 1e-13
    assert eof.sampling_errors_[0] == approx(eof.explained_variance_[0] * sqrt(2 / count))
    assert compute_max_difference(eof.reconstruct(), frames) < 1e-11
    assert eof.transform(frames[2:4]) == eof.amplitudes_[2:4]


def test_small_variances_of_weighted_frames_keep_their_digits():
    rows = generate_low_rank_rows(7, 12, [10.0 ** (-2 * k) for k in range(6)])
    weights = [0.1 + j / 7 for j in range(12)]
    exact_rows = [[Fraction(x) * Fraction(w) for x, w in zip(row, weights)] for row in rows]
    expected = reference.compute_pca(exact_rows, digits=100)[0][:6]
    actual = EOF(6, weights).fit(rows).explained_variance_
    assert expected[5] < 1e-18 * expected[0]
    assert compute_relative_error(actual, expected) < 1e-13


@pytest.mark.parametrize(("weights", "variance"), [(None, 2.5), ([[3, 1]], 22.5)])
def test_big_integers_are_centered_exactly(weights, variance):
    eof = EOF(1, weights).fit([[[2**60 + i, 0]] for i in range(5)])
    assert eof.explained_variance_ == [variance]
    assert eof.correlation_maps()[0][0][0] == approx(1)


def test_scaling_gives_the_correlation_pca_and_precedes_the_weights():
    rows = [[1e-9 * a, 1e9 * b, c, 7] for ((a, b, c),) in generate_frames(9, 1, 3)]
    expected = reference.compute_pca([row[:3] for row in rows], scale=True)[0]
    assert EOF(3, scale=True).fit(rows).explained_variance_ == approx(expected, rel=1e-13)
    eof = EOF(weights=[1, 2, 3, 4], scale=True).fit(rows)
    assert sum(eof.explained_variance_) == approx(1 + 4 + 9)
    assert compute_relative_error(eof.reconstruct(), rows) < 1e-14


def test_frames_may_have_any_number_of_axes():
    rows = [flatten_numbers(frame) for frame in generate_frames()]
    cubes = [[[row[0:2], row[2:4], row[4:6]], [row[6:8], row[8:10], row[10:12]]] for row in rows]
    weights = [[w] for w in (1, 2, 3)]
    flat, deep = EOF(2, [1, 1, 2, 2, 3, 3] * 2).fit(rows), EOF(2, weights).fit(cubes)
    assert flatten_numbers(deep.patterns_) == flatten_numbers(flat.patterns_)
    assert deep.patterns_[0][1][2] == flat.patterns_[0][10:]
    assert "2 x 3 x 2 cells" in repr(deep)
    stations = EOF(1, latitude_weights([0, 60])).fit([[0, -1], [0, 0], [0, 1]])
    assert stations.explained_variance_ == approx([0.5])


def test_a_pole_has_no_weight_and_is_still_rebuilt():
    assert flatten_numbers(latitude_weights([-90, 60, 90.0])) == [0, approx(sqrt(0.5)), 0]
    eof = EOF(weights=POLAR_WEIGHTS).fit(generate_frames())
    assert eof.patterns_[0][2] == [0] * 4
    assert compute_max_difference(eof.reconstruct(), generate_frames()) < 1e-11


def test_a_mask_comes_back_as_nan():
    frames = generate_frames()
    for t, frame in enumerate(frames):
        frame[1][2] = None if t % 2 else nan
    eof = EOF(2).fit(frames)
    for grid in eof.mean_, eof.patterns_[1], eof.reconstruct(1)[0], eof.correlation_maps()[0]:
        assert [j for j, x in enumerate(flatten_numbers(grid)) if isnan(x)] == [6]


def test_a_gap_in_some_frames_is_an_error_unless_masked():
    frames = generate_frames()
    frames[4][2][1] = None
    with pytest.raises(ValueError, match="frame 4, row 2, column 1"):
        EOF().fit(frames)
    assert isnan(EOF(mask_missing=True).fit(frames).patterns_[0][2][1])
    with pytest.raises(ValueError, match="frame 4, row 2, column 1"):
        EOF().fit(generate_frames()).transform(frames)


def test_imputation_fills_gaps_and_keeps_the_fixed_mask():
    complete = generate_low_rank_rows(20, 9, [2, 1])
    frames = [[*row, None] for row in complete]
    for t in range(0, 20, 2):
        frames[t][t % 9] = None
    eof = EOF(2, impute_missing=True).fit(frames)
    assert eof.explained_variance_ == approx(reference.compute_pca(complete)[0][:2], rel=1e-6)
    assert compute_max_difference([row[:9] for row in eof.reconstruct()], complete) < 1e-5
    assert isnan(eof.mean_[9])


@pytest.mark.parametrize("method", [None, "varimax", "promax", "oblimin"])
def test_maps_are_covariances_and_correlations(method):
    frames = generate_frames(9)
    eof = EOF(3, latitude_weights([0, 30, 60])).fit(frames)
    model = eof.rotated(method=method) if method else eof
    pairs = [(frame[2][1], a[1]) for frame, a in zip(frames, model.amplitudes_)]
    matrix = reference.compute_covariance_matrix(pairs)
    assert model.covariance_maps()[1][2][1] == approx(matrix[0][1] / sqrt(matrix[1][1]))
    assert model.correlation_maps()[1][2][1] == approx(reference.compute_correlations(matrix)[0][1])


def test_maps_of_constant_cells_and_empty_patterns_are_not_rounding_errors():
    eof = EOF().fit([[0.1 * t, 0.3 * t, 0.7] for t in range(7)])
    first, second, _ = eof.correlation_maps()
    assert first[:2] == approx([1, 1]) and max(first[:2]) <= 1
    assert isnan(first[2])
    assert second[:2] == [0, 0]


@pytest.mark.parametrize("method", ["varimax", "quartimax", "promax", "oblimin", "geomin"])
def test_rotated_patterns_rebuild_the_same_frames(method):
    frames = generate_frames(9)
    eof = EOF(3, POLAR_WEIGHTS).fit(frames)
    rotated = eof.rotated(method=method)
    assert compute_max_difference(rotated.patterns_, eof.patterns_) > 0.01
    assert compute_max_difference(rotated.reconstruct(), eof.reconstruct()) < 1e-11
    assert rotated.transform(frames) == rotated.amplitudes_
    covariance = reference.compute_covariance_matrix(rotated.amplitudes_)
    assert rotated.explained_variance_ == approx([covariance[k][k] for k in range(3)])
    correlation = reference.compute_correlations(covariance)
    assert compute_max_difference(rotated.factor_correlation_, correlation) < 1e-12
    assert f"{method.title()}-rotated" in repr(rotated)


def test_rotation_takes_a_count_and_the_options_of_its_method():
    frames = generate_frames(9)
    expected = EOF(3).fit(frames).rotated(method="promax", power=2).patterns_
    eof = EOF().fit(frames)
    actual = eof.rotated(method="promax", power=2, n_components=3).patterns_
    assert compute_max_difference(actual, expected) < 1e-10
    other = eof.rotated(method="promax", n_components=3).patterns_
    assert compute_max_difference(other, expected) > 1e-3


def test_rounding_errors_of_an_unexplained_cell_do_not_steer_the_rotation():
    rows = [[0, 2, -1, 1, 1], [-6, 4, -5, 5, -1], [6, -4, 5, -5, -1], [0, -2, 1, -1, 1]]
    for frames in rows, rows[::-1]:
        assert EOF(2).fit(frames).rotated().explained_variance_ == approx(
            [70.1759, 1.8241], abs=1e-4
        )


class TestSignificantCount:
    noise = tuple(map(flatten_numbers, generate_frames(200, 1, 16, offset=0)))

    def test_constant_cells_are_ignored(self):
        assert EOF().fit([[0] * 24 + row for row in self.noise]).n_significant_ == 0
        assert EOF().fit([[5, 5]] * 4).n_significant_ == 0

    def test_cells_without_weight_are_ignored(self):
        assert EOF(weights=[0] * 10 + [1] * 6).fit(self.noise).n_significant_ == 0

    def test_copied_and_dependent_cells_are_ignored(self):
        assert EOF().fit([row * 3 for row in self.noise]).n_significant_ == 0
        averages = [[*row, *[0.3 * (x + y) for x, y in zip(row, row[8:])]] for row in self.noise]
        assert EOF(1).fit(averages).n_significant_ == 0

    @pytest.mark.parametrize("shape", [(20, 60), (60, 20)])
    @pytest.mark.parametrize("noise", [0, 1e-12, 1e-2])
    @pytest.mark.parametrize("n_components", [None, 1])
    def test_it_is_the_rank_of_the_signal_whatever_is_kept(self, shape, noise, n_components):
        rows = generate_low_rank_rows(*shape, [1, 0.5, 100 * noise or 0.1], noise)
        assert EOF(n_components).fit(rows).n_significant_ == 3

    def test_rounding_errors_of_an_offset_are_no_signal(self):
        rows = generate_low_rank_rows(40, 12, [1, 0.5])
        assert EOF().fit([[row[0] + 1e6, *row[1:]] for row in rows]).n_significant_ == 2


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("count", [7, 25])
class TestInvariance:
    @pytest.fixture
    def rows(self, count, seed):
        rows = generate_low_rank_rows(count, 12, [4, 2], 0.1, seed)
        return [[round(x * 2**20) / 2**20 for x in row] for row in rows]

    @pytest.fixture
    def eof(self, rows):
        return EOF(3).fit(rows)

    def test_order_of_frames_and_cells(self, rows, eof):
        other = EOF(3).fit([row[::-1] for row in rows[::-1]])
        assert other.explained_variance_ == approx(eof.explained_variance_, rel=1e-13)
        for actual, expected in (other, eof), (other.rotated(), eof.rotated()):
            patterns = [pattern[::-1] for pattern in actual.patterns_]
            assert compute_max_difference(patterns, expected.patterns_) < 1e-9
            assert compute_max_difference(actual.amplitudes_[::-1], expected.amplitudes_) < 1e-9

    def test_offset(self, rows, eof):
        other = EOF(3).fit([[x + 2**30 * j / 4 for j, x in enumerate(row)] for row in rows])
        assert other.explained_variance_ == approx(eof.explained_variance_, rel=1e-13)
        assert compute_max_difference(other.amplitudes_, eof.amplitudes_) < 1e-11
        assert other.n_significant_ == eof.n_significant_ == 2

    @pytest.mark.parametrize("exponent", [-300, 300])
    def test_power_of_two_scale(self, rows, eof, exponent):
        other = EOF(3).fit([[x * 2.0**exponent for x in row] for row in rows])
        variances = [x / 4.0**exponent for x in other.explained_variance_]
        assert variances == approx(eof.explained_variance_, rel=1e-13)
        assert compute_max_difference(other.correlation_maps(), eof.correlation_maps()) < 1e-11
        assert other.n_significant_ == eof.n_significant_

    def test_added_constant_cell(self, rows, eof):
        other = EOF(3).fit([[*row, 0.1] for row in rows]).rotated()
        expected = [[*pattern, 0] for pattern in eof.rotated().patterns_]
        assert compute_max_difference(other.patterns_, expected) < 1e-9
        assert other.n_significant_ == eof.n_significant_

    def test_added_dependent_cell(self, rows, eof):
        other = EOF(3).fit([[*row, row[0] - row[1]] for row in rows])
        for row in other.reconstruct():
            assert row[-1] == approx(row[0] - row[1], abs=1e-11)
        assert other.n_significant_ == eof.n_significant_


class TestLabeledFrames:
    @pytest.fixture
    def field(self):
        xarray = pytest.importorskip("xarray")
        coordinates = {"time": range(6), "lat": [0, 30, 60], "lon": [10, 20, 30]}
        return xarray.DataArray(generate_frames(6, 3, 3), coordinates)

    def test_new_frames_are_matched_by_axis_name_and_coordinate(self, field):
        eof = EOF(2).fit(field)
        shuffled = field.transpose("time", "lon", "lat").isel(lat=[2, 0, 1])
        assert eof.transform(shuffled) == eof.transform(list(shuffled)) == eof.amplitudes_
        for other in field.rename(lat="depth"), field.assign_coords(lat=[0, 30, 61]):
            with pytest.raises(ValueError, match="frame 0"):
                eof.transform(other)

    def test_weights_are_matched_by_axis_name_and_coordinate(self, field):
        expected = EOF(2, [[1], [31], [61]]).fit(field).amplitudes_
        weights = (field.lat + 1)[::-1]
        assert EOF(2, weights).fit(field).amplitudes_ == expected
        assert EOF(2, (0 * field.lon) + weights).fit(field).amplitudes_ == expected

    def test_time_must_be_the_first_axis(self, field):
        with pytest.raises(ValueError, match="'time' is first"):
            EOF().fit(field.transpose("lat", "lon", "time"))

    def test_stations_in_a_data_frame_are_matched_by_name(self):
        pandas = pytest.importorskip("pandas")
        table = pandas.DataFrame({"a": [1, 2, 6], "b": [4, 1, 1], "c": [pandas.NA] * 3})
        eof = EOF(1, pandas.Series({"c": 1, "b": 0, "a": 2})).fit(table)
        assert eof.explained_variance_ == [28]
        assert eof.transform(table[["c", "b", "a"]]) == eof.amplitudes_


def test_results_are_immutable_and_survive_a_failed_fit():
    eof = EOF(2).fit(generate_frames())
    expected = eof.reconstruct()
    eof.weights = [[1, 2]]
    with pytest.raises(ValueError, match="weights: the shape is 1 x 2, not 3 x 4"):
        eof.fit(generate_frames())
    assert eof.reconstruct() == expected
    for target in eof, eof.model_:
        with pytest.raises(AttributeError):
            target.patterns_ = []
    assert not hasattr(EOF(), "patterns_")


@pytest.mark.parametrize(
    "frames", [[[["x"] * 2001] * 2001] * 2, [["x"] * 2001] * 2001], ids=["cells", "order"]
)
def test_large_frames_are_refused_before_a_value_is_read(frames):
    with pytest.raises(SizeLimitError):
        EOF().fit(frames)


def test_large_weights_and_new_frames_are_refused_before_a_value_is_read():
    grid = [["x"] * 2001] * 2001
    with pytest.raises(SizeLimitError):
        EOF(weights=grid).fit(generate_frames())
    with pytest.raises(SizeLimitError):
        EOF().fit(generate_frames()).transform([grid])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: EOF().fit([]), "empty"),
        (lambda: EOF().fit([1, 2]), "frame 0: a value of type int"),
        (lambda: EOF().fit([[[1, 2]], [[1], [2]]]), "frame 1: the shape is 2 x 1"),
        (lambda: EOF(1, impute_missing=True).fit([[1, 2], [None, None]]), "frame 1: no cell"),
        (lambda: EOF(mask_missing=True).fit([[1, None], [None, 2]]), "no cell .* every frame"),
        (lambda: EOF().fit([[1, 2], [3, 1j]]), "frame 1, cell 1: .* complex"),
        (lambda: EOF(weights=[1, 2, 3, 4]).fit(generate_frames()), "weights: the shape is 4,"),
        (lambda: EOF(weights=[1, None]).fit([[1, 2], [3, 5]]), "weights, cell 1"),
        (lambda: EOF(weights=[0, 0]).fit([[1, 2], [3, 5]]), "weights: .* is 0"),
        (lambda: EOF(scale="False").fit(generate_frames()), "scale must be"),
        (lambda: EOF(0.9, impute_missing=True).fit(generate_frames()), "n_components must be"),
        (lambda: EOF(1, None, True, True, impute_missing=True).fit([]), "mask_missing must be"),
        (lambda: EOF(2).fit(generate_frames()).reconstruct(3), "0 to 2"),
        (lambda: EOF(2).fit(generate_frames()).rotated(4), "normalize must be"),
        (lambda: latitude_weights([0, 91]), "entry 1"),
        (lambda: latitude_weights([0], 0), "columns must be"),
    ],
)
def test_invalid_input_raises_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()
