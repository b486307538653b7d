"""The format "refpca-monitor". docs/monitoring.md describes the keys.

Floats are hexadecimal ratios, because JSON does not round-trip them in single precision.
"""

from ..core.compat import TYPE_CHECKING, dot, get_integer_ratio
from ..core.errors import FormatError
from ..core.formats import MONITOR_FORMAT, format_ratio, parse_ratio
from ..decomposition.axes import Standardization
from ..exact.rounding import round_ratio
from ..stats.serialization import deserialize_sums, serialize_sums
from .calibration import ZERO_BIN, BatchSeries, Calibration, StatisticSummary
from .monitor import Monitor
from .scoring import RowScorer

if TYPE_CHECKING:
    from ..core.types import JSONValue, Vector

DAMAGE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)
TOLERANCE = 1e-3  # Relative. The file may come from a single-precision board.


def serialize_monitor(monitor: Monitor) -> dict[str, JSONValue]:
    """Return the monitor as a JSON object: with `sums` while it learns, and a `model` after."""
    document: dict[str, JSONValue] = {
        "format": MONITOR_FORMAT,
        "version": 1,
        "n_components": monitor.n_components,
        "false_alarm_rate": format_ratio(get_integer_ratio(monitor.false_alarm_rate)),
        "scale": monitor.scale,
        "persistence": monitor.persistence,
        "min_deviations": monitor.min_deviations and _format_floats(monitor.min_deviations),
        "labels": monitor._labels,
        "learned_count": monitor._learned_count,
        "abnormal_count": monitor._abnormal_count,
        "sums": monitor._sums and serialize_sums(monitor._sums),
        "epsilon": format_ratio(get_integer_ratio(monitor._epsilon)),
        "model": None,
        "calibration": None,
    }
    scorer = monitor._scorer
    if scorer:
        variables = scorer.standardization
        document["calibration"] = serialize_calibration(monitor._calibration)
        document["model"] = {
            "exact_mean": list(map(format_ratio, variables.exact_means)),
            "scale": _format_floats(variables.scales),
            "variable_deviations": _format_floats(variables.deviations),
            "components": list(map(_format_floats, scorer.components)),
            "deviations": _format_floats(scorer.deviations),
            "spectrum": _format_floats(monitor._spectrum),
        }
    return document


def deserialize_monitor(document: dict[str, JSONValue], location: str) -> Monitor:
    """Return the monitor that `serialize_monitor` wrote, or raise FormatError at `location`."""
    try:
        resolutions = document["min_deviations"]
        monitor = Monitor(
            document["n_components"],
            round_ratio(*parse_ratio(document["false_alarm_rate"])),
            document["scale"],
            document["persistence"],
            resolutions and _parse_floats(resolutions),
        )
        learned_count = monitor._learned_count = document["learned_count"]
        abnormal_count = monitor._abnormal_count = document["abnormal_count"]
        _require(type(learned_count) is int and type(abnormal_count) is int)
        _require(0 <= abnormal_count <= monitor.persistence)
        monitor._epsilon = max(monitor._epsilon, round_ratio(*parse_ratio(document["epsilon"])))
        if document["model"] is not None:
            monitor._check_learned_count(learned_count)
            _read_model(monitor, document["model"])
            monitor._calibration = deserialize_calibration(document["calibration"])
        elif learned_count or document["sums"] is not None:
            sums = monitor._sums = deserialize_sums(document["sums"])
            _require(sums.count == learned_count)
            monitor._width = len(sums.totals)
            monitor._check_first_row(monitor._width)
        labels = monitor._labels = document["labels"]
        if labels is not None:
            _require(type(labels) is list and len(labels) == monitor._width)
            _require(all(type(label) in (int, str) for label in labels))
    except DAMAGE_ERRORS:
        reason = "a field is missing, invalid or out of this platform's range"
        raise FormatError(location, "the monitor is damaged: " + reason)
    return monitor


def _read_model(monitor: Monitor, fields: JSONValue) -> None:
    means = list(map(parse_ratio, fields["exact_mean"]))
    width = monitor._width = len(means)
    monitor._check_first_row(width)
    scales = _parse_magnitudes(fields["scale"], width)
    variable_deviations = _parse_magnitudes(fields["variable_deviations"], width)
    components = list(map(_parse_floats, fields["components"]))
    _require(all(len(v) == width and abs(dot(v, v) - 1) < TOLERANCE for v in components))
    monitor._spectrum = _parse_magnitudes(fields["spectrum"], len(fields["spectrum"]))
    _require(len(components) <= monitor.n_components)
    _require(len(components) <= len(monitor._spectrum) <= width)
    monitor._scorer = RowScorer(
        Standardization(means, scales, variable_deviations, None, True),
        components,
        _parse_magnitudes(fields["deviations"], len(components)),
        monitor.scale,
        monitor.min_deviations,
    )


def serialize_calibration(calibration: Calibration) -> dict[str, JSONValue]:
    """Return the calibration as a JSON object, for a monitor or for a model."""
    summaries = list(map(_serialize_summary, calibration.summaries))
    return {"counts": [calibration.learned_count], "summaries": summaries}


def _serialize_summary(item: StatisticSummary) -> dict[str, JSONValue]:
    bins = sorted(item.histogram)
    return {
        "min_bin": item.min_bin,
        "bins": bins,
        "counts": [item.histogram[index] for index in bins],
        "moments": _format_floats([item.mean, item.variance, item.squared_step, item.previous]),
        "levels": list(map(_serialize_series, item.levels)),
    }


def _serialize_series(series: BatchSeries) -> dict[str, JSONValue]:
    return {
        "counts": [series.count, series.step_count, series.pending_count],
        "moments": _format_floats([series.mean_square, series.squared_step]),
        # One string for a vector takes a third of the heap of one for each entry.
        "vectors": [" ".join(_format_floats(v)) for v in (series.previous, series.pending_sum)],
    }


def deserialize_calibration(fields: JSONValue) -> Calibration:
    """Return what `serialize_calibration` wrote, or raise one of DAMAGE_ERRORS."""
    calibration = Calibration(fields["counts"][0])
    _require(calibration.learned_count >= 0 and len(fields["summaries"]) == 2)
    for item, summary in zip(calibration.summaries, fields["summaries"]):
        moments = _parse_magnitudes(summary["moments"], 4)
        item.mean, item.variance, item.squared_step, item.previous = moments
        item.min_bin = summary["min_bin"]
        item.histogram = dict(zip(summary["bins"], summary["counts"]))
        item.levels = list(map(_deserialize_series, fields.get("series") or summary["levels"]))
        bins = [item.min_bin] + summary["bins"]
        _require(all(type(index) is int and abs(index) <= -ZERO_BIN for index in bins))
        _require(min(summary["counts"]) > 0)
        _require(abs(sum(item.histogram.values()) / item.levels[0].count - 1) < TOLERANCE)
    if "series" in fields:
        _upgrade_levels(*calibration.summaries)
    return calibration


def _deserialize_series(fields: JSONValue) -> BatchSeries:
    series = BatchSeries()
    _require(min(fields["counts"]) >= 0)
    series.count, series.step_count, series.pending_count = (fields["counts"] + [0])[:3]
    series.mean_square, series.squared_step = _parse_magnitudes(fields["moments"], 2)
    texts = fields.get("vectors", ["", ""])  # An entry of "series" has none, and ends its run.
    series.previous, series.pending_sum = [_parse_floats(text.split()) for text in texts]
    return series


def _upgrade_levels(t2: StatisticSummary, error: StatisticSummary) -> None:
    """Convert the key "series", which has only the scores, and their sums over 16 rows."""
    rows, batches = t2.levels
    batches.mean_square /= 16**2
    batches.squared_step /= 16**2
    t2.levels = [rows, BatchSeries(), batches]
    residuals = error.levels[0]  # They count as uncorrelated, and their cube roots as normal.
    residuals.mean_square = error.mean * (error.mean**2 + 3 * error.variance)
    residuals.squared_step = 2 * residuals.mean_square
    error.levels = [residuals]


def _format_floats(values: Vector) -> list[str]:
    return [format_ratio(get_integer_ratio(x)) for x in values]


def _parse_floats(texts: JSONValue) -> Vector:
    return [round_ratio(*parse_ratio(text)) for text in texts]


def _parse_magnitudes(texts: JSONValue, length: int) -> Vector:
    values = _parse_floats(texts)
    _require(len(values) == length and all(x >= 0 for x in values))
    return values


def _require(is_valid: bool) -> None:
    if not is_valid:
        raise ValueError
