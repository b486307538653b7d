"""Every public function that takes data, crossed with every container."""

from array import array
from fractions import Fraction
from importlib import import_module

import pytest

import refpca
from refpca import oracle, plots
from refpca.core.errors import MissingValueError
from refpca.teaching.explain import explain

# Not square, so that a transposed reading cannot pass.
ROWS = [[2.0, 1.0, 1.5], [0.5, 1.0, 3.0], [4.0, 3.0, 2.0], [1.0, 5.0, 0.25], [3.0, 1.0, 9.0]]
ROWS += [[6.0, 7.0, 8.0], [9.0, 8.5, 7.0], [0.5, 0.25, 1.0]]
COLUMN, OTHER_COLUMN, _ = map(list, zip(*ROWS))
MATRIX = [[1.0, 0.5, 0.375], [0.5, 1.0, 0.25], [0.375, 0.25, 1.0]]
FACTORS = [[0.75, 0.5, 0.25], [0.25, -0.5, 0.875]]
PCA, EOF, FactorAnalysis = refpca.PCA, refpca.EOF, refpca.FactorAnalysis
MODEL = PCA(2).fit(ROWS)
SCORES = MODEL.transform(ROWS)
FRAMES = [ROWS[:2], ROWS[2:4], ROWS[4:6], ROWS[6:]]
NAMES = ["a", "b", "c"]


def require_module(name):
    pytest.importorskip(name.split(".")[0])
    return import_module(name)


def is_table(x):
    return isinstance(x[0], list)


def make_numpy_array(x):
    return require_module("numpy").array(x)


def make_pandas_container(x):
    pandas = require_module("pandas")
    return pandas.DataFrame(x) if is_table(x) else pandas.Series(x)


def make_polars_container(x):
    polars = require_module("polars")
    if not is_table(x):
        return polars.Series(x)
    return polars.DataFrame(x, schema=NAMES[: len(x[0])], orient="row")


def iterate_one_buffer(x):
    """Yield one list over and over, as a driver that reuses its buffer does."""
    buffer = []
    for entry in x:
        if is_table(x):
            buffer[:] = entry
        yield buffer if is_table(x) else entry


# Each takes a list of numbers, or a list of such lists.
CONTAINERS = {
    "tuple": lambda x: tuple(map(tuple, x)) if is_table(x) else tuple(x),
    "generator": lambda x: map(iter, x) if is_table(x) else iter(x),
    "reused buffer": iterate_one_buffer,
    "array module": lambda x: [array("d", row) for row in x] if is_table(x) else array("d", x),
    "NumPy": make_numpy_array,
    "list of NumPy rows": lambda x: list(make_numpy_array(x)),
    "masked": lambda x: require_module("numpy").ma.array(x),
    "matrix": lambda x: require_module("numpy").matrix(x) if is_table(x) else x,
    "pandas": make_pandas_container,
    "pandas, nullable": lambda x: make_pandas_container(x).astype("Float64"),
    "polars": make_polars_container,
    "xarray": lambda x: require_module("xarray").DataArray(x),
    "Dask": lambda x: require_module("dask.array").from_array(make_numpy_array(x), chunks=3),
}


def remove_row(wrap):
    moments = refpca.Moments(ROWS)
    moments.remove_rows(wrap(ROWS[:2]))
    moments.add(wrap(ROWS[0]))
    return moments.covariance_matrix()


def measure_ratios(report):
    return report.ok, [measure.ratio for measure in report.measures]


# Each key starts with a public name. Its function passes all of its data through `wrap`.
CALLS = {
    "mean": lambda wrap: refpca.mean(wrap(COLUMN)),
    "variance": lambda wrap: refpca.variance(wrap(COLUMN)),
    "std": lambda wrap: refpca.std(wrap(COLUMN)),
    "covariance": lambda wrap: refpca.covariance(wrap(COLUMN), wrap(OTHER_COLUMN)),
    "correlation": lambda wrap: refpca.correlation(wrap(COLUMN), wrap(OTHER_COLUMN)),
    "covariance_matrix": lambda wrap: refpca.covariance_matrix(wrap(ROWS)),
    "correlation_matrix": lambda wrap: refpca.correlation_matrix(wrap(ROWS)),
    "correlation_matrix pairwise": lambda wrap: refpca.correlation_matrix(
        wrap(ROWS), pairwise=True
    ),
    "Moments": lambda wrap: refpca.Moments(wrap(ROWS), wrap(COLUMN)).covariance_matrix(),
    "Moments add, remove_rows": remove_row,
    "charpoly": lambda wrap: refpca.charpoly(wrap(MATRIX)),
    "eigen": lambda wrap: refpca.eigen(wrap(MATRIX)),
    "svd": lambda wrap: refpca.svd(wrap(ROWS)),
    "varimax": lambda wrap: refpca.varimax(wrap(FACTORS)).factors,
    "rotate_factors": lambda wrap: refpca.rotate_factors(wrap(FACTORS), "promax").factors,
    "PCA fit": lambda wrap: PCA().fit(wrap(ROWS), sample_weight=wrap(COLUMN)).loadings_,
    "PCA fit, svd": lambda wrap: PCA(solver="svd").fit(wrap(ROWS)).loadings_,
    "PCA fit_transform": lambda wrap: PCA().fit_transform(wrap(ROWS)),
    "PCA partial_fit": lambda wrap: (
        PCA().partial_fit(wrap(ROWS)).partial_fit(wrap(MATRIX)).loadings_
    ),
    "PCA fit_covariance": lambda wrap: (
        PCA().fit_covariance(wrap(MATRIX), wrap(ROWS[0]), 9, wrap(ROWS[1])).transform(ROWS)
    ),
    "PCA transform": lambda wrap: MODEL.transform(wrap(ROWS)),
    "PCA inverse_transform": lambda wrap: MODEL.inverse_transform(wrap(SCORES)),
    "PCA hotelling_t2": lambda wrap: MODEL.hotelling_t2(wrap(ROWS)),
    "PCA reconstruction_error": lambda wrap: MODEL.reconstruction_error(wrap(ROWS)),
    "PCA compute_contributions": lambda wrap: vars(MODEL.compute_contributions(wrap(ROWS))),
    "EOF": lambda wrap: EOF(2, wrap(ROWS[:2])).fit(map(wrap, FRAMES)).transform(map(wrap, FRAMES)),
    "EOF of stations": lambda wrap: EOF(2).fit(wrap(ROWS)).amplitudes_,
    "latitude_weights": lambda wrap: refpca.latitude_weights(wrap(COLUMN)),
    "impute_missing": lambda wrap: refpca.impute_missing(wrap(ROWS), 1),
    "decorrelate": lambda wrap: refpca.decorrelate(map(wrap, FRAMES)).inverse(map(wrap, FRAMES)),
    "decorrelate flat bands": lambda wrap: refpca.decorrelate(wrap(FACTORS)).bands,
    "factorize": lambda wrap: (
        refpca.factorize(wrap(ROWS))
        .transformed(wrap(MATRIX))
        .with_factors(wrap(FACTORS))
        .coefficients
    ),
    "factorize_nonnegative": lambda wrap: refpca.factorize_nonnegative(wrap(ROWS), 2).factors,
    "unmix_samples": lambda wrap: refpca.unmix_samples(wrap(ROWS), wrap(ROWS[:2])).proportions,
    "ternary": lambda wrap: refpca.ternary(wrap(ROWS)),
    "FactorAnalysis": lambda wrap: FactorAnalysis(1).fit(wrap(ROWS)).transform(wrap(ROWS)),
    "FactorAnalysis matrix": lambda wrap: (
        FactorAnalysis(1).fit_covariance(wrap(MATRIX), n_samples=50).loadings_
    ),
    "compute_kmo": lambda wrap: refpca.compute_kmo(wrap(MATRIX)).per_variable,
    "run_bartlett_test": lambda wrap: refpca.run_bartlett_test(wrap(MATRIX), 50).p_value,
    "run_parallel_analysis": lambda wrap: (
        refpca.run_parallel_analysis(wrap(MATRIX), 50).n_components
    ),
    "compute_polychoric_matrix": lambda wrap: refpca.compute_polychoric_matrix(wrap(ROWS)),
    "cross_validate_pca": lambda wrap: refpca.cross_validate_pca(wrap(ROWS), 1).errors,
    "run_bootstrap": lambda wrap: refpca.run_bootstrap(PCA(1), wrap(ROWS), 5).loadings.low,
    "oracle.eigen": lambda wrap: oracle.eigen(wrap(MATRIX)).values,
    "oracle.svd": lambda wrap: oracle.svd(wrap(ROWS)).vt,
    "oracle.check_eigen": lambda wrap: measure_ratios(
        oracle.check_eigen(wrap(MATRIX), *map(wrap, refpca.eigen(MATRIX)))
    ),
    "oracle.check_svd": lambda wrap: measure_ratios(
        oracle.check_svd(wrap(ROWS), *map(wrap, refpca.svd(ROWS)))
    ),
    "oracle.check_pca": lambda wrap: measure_ratios(
        oracle.check_pca(
            wrap(ROWS),
            wrap(MODEL.explained_variance_),
            wrap(MODEL.components_),
            mean=wrap(MODEL.mean_),
            scores=wrap(SCORES),
        )
    ),
    "oracle.check_covariance": lambda wrap: measure_ratios(
        oracle.check_covariance(wrap(ROWS), wrap(refpca.covariance_matrix(ROWS)), wrap(MODEL.mean_))
    ),
    "oracle.check_varimax": lambda wrap: measure_ratios(
        oracle.check_varimax(wrap(FACTORS), wrap(refpca.varimax(FACTORS).factors))
    ),
    "oracle.check_rotation": lambda wrap: measure_ratios(
        oracle.check_rotation(
            wrap(FACTORS), wrap(refpca.varimax(FACTORS).factors), method="varimax"
        )
    ),
    "plots.principal_axes": lambda wrap: str(plots.principal_axes(wrap(SCORES), NAMES[:2])),
    "plots.scores": lambda wrap: str(plots.scores(MODEL, wrap(ROWS))),
    "plots.biplot": lambda wrap: str(plots.biplot(MODEL, wrap(ROWS))),
    "plots.criterion": lambda wrap: str(plots.criterion(wrap(FACTORS))),
    "plots.ternary": lambda wrap: str(plots.ternary(wrap(ROWS), wrap(ROWS[:2]), NAMES)),
    "plots.amplitudes": lambda wrap: str(plots.amplitudes(EOF().fit(ROWS), 2, wrap(COLUMN))),
    "plots.patterns": lambda wrap: str(
        plots.patterns(EOF().fit(FRAMES), 2, wrap([0.0, 10.0]), wrap([0.0, 5.0, 10.0]))
    ),
    "plots.reconstruction": lambda wrap: str(
        plots.reconstruction(EOF().fit(FRAMES), map(wrap, FRAMES), 1)
    ),
    "plots.bands": lambda wrap: str(plots.bands(map(wrap, FRAMES), refpca.decorrelate(FRAMES))),
    "plots.draw_loading_heat_map": lambda wrap: str(
        plots.draw_loading_heat_map(wrap(FACTORS), NAMES)
    ),
    "plots.draw_parallel_analysis": lambda wrap: str(
        plots.draw_parallel_analysis(wrap(COLUMN), wrap(OTHER_COLUMN))
    ),
    "plots.draw_control_charts": lambda wrap: str(
        plots.draw_control_charts(wrap(COLUMN), wrap(OTHER_COLUMN), MODEL.compute_control_limits())
    ),
    "plots.draw_contributions": lambda wrap: str(plots.draw_contributions(wrap(ROWS[0]), NAMES)),
    "explain": lambda wrap: explain(wrap(ROWS), names=NAMES).text(),
}
NAMES_WITHOUT_DATA = """load save oracle.ProvedEigen oracle.ProvedSVD oracle.Report
    plots.Figure plots.scree plots.loadings plots.factors plots.draw_correlation_circle
    plots.draw_loading_curves plots.draw_loading_intervals plots.draw_cross_validation
    oracle.generate_cases oracle.run_conformance oracle.run_fuzzer"""


def test_every_public_name_is_covered():
    public = {name for name in refpca.__all__ if name.islower()}
    public |= {
        "EOF",
        "FactorAnalysis",
        "Moments",
        "PCA",
        *(f"plots.{name}" for name in plots.__all__),
    }
    public |= {f"oracle.{name}".replace("assert_", "check_") for name in oracle.__all__}
    assert public - {key.split()[0] for key in CALLS} == set(NAMES_WITHOUT_DATA.split())


@pytest.mark.filterwarnings("ignore:the matrix subclass")
@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("call", CALLS)
def test_every_container_gives_the_result_of_lists(call, container):
    assert CALLS[call](CONTAINERS[container]) == CALLS[call](lambda x: x)


ACCEPTS_MISSING_VALUES = (
    "correlation_matrix pairwise",
    "impute_missing",
    "decorrelate",
    "plots.bands",
    "plots.reconstruction",
    "EOF",
)


def mask_last_value(x):
    numpy = require_module("numpy")
    masked = numpy.ma.array(x)
    masked[(-1,) * masked.ndim] = numpy.ma.masked
    return list(map(list, masked)) if is_table(x) else list(masked)


@pytest.mark.parametrize(
    "call", [key for key in CALLS if not key.startswith(ACCEPTS_MISSING_VALUES)]
)
def test_a_masked_value_is_never_a_number(call):
    with pytest.raises(ValueError, match="missing"):
        CALLS[call](mask_last_value)


@pytest.mark.parametrize("call", CALLS)
def test_an_unsupported_container_is_named(call):
    with pytest.raises(ValueError, match="dict"):
        CALLS[call](lambda x: dict(enumerate(x)))


def test_each_library_s_missing_value_is_missing():
    numpy, pandas, polars = map(require_module, ["numpy", "pandas", "polars"])
    for rows in (
        numpy.ma.masked_equal([[1, 2], [3, 9]], 9),
        pandas.DataFrame({"a": [1, 3], "b": pandas.array([2, None], dtype="Int64")}),
        polars.DataFrame({"a": [1, 3], "b": [2, None]}),
        [[1, 2], [3, numpy.float32("nan")]],
    ):
        with pytest.raises(MissingValueError) as error:
            PCA().fit(rows)
        assert error.value.location == "row 1, column 1"


def test_values_that_are_not_real_numbers_name_their_type():
    numpy = require_module("numpy")
    for rows, type_name in (
        ([[1, 2j], [3, 4]], "complex"),
        (numpy.ones((2, 2), complex), "complex"),
        (numpy.zeros((2, 2), "datetime64[ns]"), "datetime64"),
        ([[1, numpy.timedelta64(1, "ns")], [3, 4]], "timedelta64"),
        ([{1, 2}, {3, 4}], "set"),
        ([b"12", b"34"], "bytes"),
        (require_module("xarray").Dataset({"a": ("x", [1, 2])}), "Dataset"),
    ):
        with pytest.raises(ValueError, match=type_name):
            PCA().fit(rows)


def test_a_frame_keeps_the_digits_of_its_integer_columns():
    columns = {"a": [2**62 + 1, 2**62 + 2, 2**62 + 3], "b": [0.5, 1.0, 1.5]}
    for library in "pandas", "polars":
        frame = require_module(library).DataFrame(columns)
        assert refpca.covariance_matrix(frame) == [[1, 0.5], [0.5, 0.25]]


def test_an_extended_precision_array_keeps_its_digits():
    numpy = require_module("numpy")
    values = numpy.array([1, 1], numpy.longdouble) + [0, numpy.finfo(numpy.longdouble).eps]
    step = Fraction(*values[1].as_integer_ratio()) - 1
    assert refpca.variance(values) == float(step**2 / 2)


@pytest.mark.parametrize("labels", [NAMES, [0, 1, 2], [2020, 2010, 2000]])
def test_labeled_columns_are_matched_by_name(labels, working_directory):
    pandas, xarray = require_module("pandas"), require_module("xarray")
    frame = pandas.DataFrame(ROWS, columns=labels)
    reordered = frame[labels[::-1]]
    pca = PCA(2).fit(frame)
    refpca.save(pca, "model.json")
    for rows in reordered, [row for _, row in reordered.iterrows()], xarray.DataArray(reordered):
        assert pca.transform(rows) == refpca.load("model.json").transform(rows) == SCORES
    assert PCA(2).partial_fit(frame[:3]).partial_fit(reordered[3:]).transform(ROWS) == SCORES
    covariance = frame.cov()
    expected = PCA().fit_covariance(covariance, frame.mean()).transform(ROWS)
    assert PCA().fit_covariance(covariance[::-1], reordered.mean()).transform(ROWS) == expected
    with pytest.raises(ValueError, match=repr(labels[0])):
        pca.transform(frame[labels[1:]])


def test_series_with_one_index_in_two_orders_are_refused():
    frame = require_module("pandas").DataFrame(ROWS)
    with pytest.raises(ValueError, match="ys: its row labels are in another order"):
        refpca.covariance(frame[0], frame[1][::-1])
    with pytest.raises(ValueError, match="sample_weight: its row labels"):
        PCA().fit(frame, sample_weight=frame[0][::-1])


def test_names_replace_the_default_labels_of_a_first_batch():
    pandas = require_module("pandas")
    unnamed, named = pandas.DataFrame(ROWS), pandas.DataFrame(ROWS, columns=NAMES)
    batches = unnamed, named, named[NAMES[::-1]]
    pca = PCA()
    for batch in batches:
        pca.partial_fit(batch)
    assert pca.mean_ == sum(map(refpca.Moments, batches), refpca.Moments()).mean() == MODEL.mean_


def test_records_and_unnamed_series_are_rows():
    pandas = require_module("pandas")
    records = pandas.DataFrame(ROWS, columns=NAMES).to_records(index=False)
    pca = PCA(2).fit(list(records))
    assert pca.feature_names_in_ == NAMES
    assert pca.transform(map(pandas.Series, ROWS)) == pca.transform(records[NAMES[::-1]]) == SCORES
