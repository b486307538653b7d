"""The whole job of monitoring a process: learn, calibrate, score, save and restart."""

__lazy_modules__ = ["refpca.decomposition.model", "refpca.monitoring.blocks", "typing"]

from math import isfinite

from ..core.compat import MICROPYTHON, TYPE_CHECKING, import_module
from ..core.errors import DataError, NotFittedError, ParameterError
from ..core.floats import EPS
from ..core.formats import MONITOR_FORMAT
from ..core.parameters import validate_flag, validate_integer, validate_probability, validate_real
from ..stats.sums import add_row
from .calibration import Calibration
from .learning import build_scatter, find_unresolved_variables, fit_scorer
from .scoring import find_invalid_variable

if not MICROPYTHON:
    from ..core.conversion import convert_table
    from .blocks import fit_table
    from .readings import convert_row

if TYPE_CHECKING:
    from typing import Any, Self

    from ..core.types import ArrayLike, Label, Parameter, TableLike, Vector, VectorLike
    from ..decomposition.model import PCAModel
    from ..decomposition.monitoring import ControlLimits
    from ..stats.sums import Sums
    from .scoring import RowScore, RowScorer


class Monitor:
    """A PCA of normal rows, with alarm limits from rows that the PCA has not seen.

    Train it with `fit`, or with `learn_row` and then `calibrate_row`, on rows in time order.
    `refpca.save` stores it at any point. A method that raises an error changes nothing.

    Args:
        n_components: the number of components.
        false_alarm_rate: the probability that a normal row exceeds either limit.
        scale: divide each variable by its standard deviation, so that its unit has no effect.
        persistence: the number of abnormal rows in succession that make an alarm.
        min_deviations: each variable's resolution, or 0. A variable with a smaller standard
            deviation counts as constant, and may move by one such step without effect.
    """

    _format_name = MONITOR_FORMAT

    def __init__(
        self,
        n_components: int,
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        persistence: int = 1,
        min_deviations: VectorLike | None = None,
    ) -> None:
        self.n_components = validate_integer("n_components", n_components, 1)
        self.false_alarm_rate = validate_probability("false_alarm_rate", false_alarm_rate)
        self.scale = validate_flag("scale", scale)
        self.persistence = validate_integer("persistence", persistence, 1)
        self.min_deviations = _validate_min_deviations(min_deviations)
        self._width = 0
        self._labels: list[Label] | None = None
        self._sums: Sums | None = None  # Only while learning.
        self._epsilon = EPS  # Of the least precise platform that has held the sums.
        self._scorer: RowScorer | None = None  # Only after it, as are the next three.
        self._spectrum: Vector = []
        self._calibration = Calibration()
        self._limits: ControlLimits | None = None
        self._learned_count = 0
        self._abnormal_count = 0  # Of the last rows scored, up to `persistence`.

    def fit(self, rows: TableLike) -> Self:
        """Learn from n x p normal rows and calibrate on them, from the start, and return self.

        Raises:
            ValueError: if a value is invalid, or the rows are too few for how slowly they change.
        """
        if MICROPYTHON:
            raise NotImplementedError("fit needs CPython: call learn_row and calibrate_row")
        table = convert_table(rows)
        self._check_first_row(table.shape[1])
        self._check_learned_count(table.shape[0])
        options = self.n_components, self.scale, self.min_deviations
        scorer, spectrum, calibration = fit_table(table, *options)
        calibration.compute_limits(self.false_alarm_rate)  # It may refuse the rows.
        self._scorer, self._spectrum, self._calibration = scorer, spectrum, calibration
        self._learned_count, self._width = table.shape
        self._labels = table.labels
        self._sums = self._limits = None
        self._abnormal_count = 0
        return self

    def learn_row(self, row: ArrayLike) -> None:
        """Add p normal readings to the exact sums from which the model will be computed.

        Raises:
            ValueError: if a reading is invalid, or calibration has begun.
        """
        if self._scorer:
            raise ValueError("learn_row cannot follow calibrate_row or fit: start a new Monitor")
        values, labels = self._convert_row(row, must_be_finite=True)
        self._sums = add_row(self._sums, values)
        self._learned_count += 1
        self._width = len(values)
        self._labels = labels

    def calibrate_row(self, row: ArrayLike) -> None:
        """Add p normal readings to those that set the limits. The first call ends the learning.

        Raises:
            ValueError: if a reading is invalid, or too few rows were learned.
        """
        values, _ = self._convert_row(row, must_be_finite=True)
        if self._scorer:
            self._calibration.add_row(self._scorer, values)
            self._limits = None
            return
        self._check_learned_count(self._learned_count)
        sums: Any = self._sums
        scatter = build_scatter(sums, self.scale, [])
        if indices := find_unresolved_variables(scatter, self.min_deviations, self._epsilon):
            scatter = build_scatter(sums, self.scale, indices)
        scorer, spectrum = fit_scorer(scatter, self.n_components, self.min_deviations)
        calibration = Calibration(self._learned_count)
        calibration.add_row(scorer, values)
        self._scorer, self._spectrum, self._calibration = scorer, spectrum, calibration
        self._sums = None

    def score_row(self, row: ArrayLike) -> RowScore:
        """Return the alarm, the statistics and the leading variable of p readings.

        A row with a NaN, an infinity or a reading that overflows is abnormal.

        Raises:
            ValueError: if the row is not p numbers, or the training was too short.
            AttributeError: if calibration has not begun.
        """
        scorer, limits = self._get_scorer(), self.limits_
        result = scorer.score_row(self._convert_row(row, False)[0], limits)
        run_length = self._abnormal_count + 1 if result.alarm else 0
        self._abnormal_count = min(run_length, self.persistence)
        result.alarm = self._abnormal_count == self.persistence
        return result

    @property
    def limits_(self) -> ControlLimits:
        """The limits of the two statistics. This raises as `score_row` does before they exist."""
        if not (self._limits and self._limits.false_alarm_rate is self.false_alarm_rate):
            rate = validate_probability("false_alarm_rate", self.false_alarm_rate)
            self._limits = self._get_scorer().standardization.add_rounding_allowance(
                self._calibration.compute_limits(rate), self.n_components
            )
        return self._limits

    @property
    def model_(self) -> PCAModel:
        """The PCA, with these limits. This raises as `limits_` does."""
        model: PCAModel = import_module("refpca.monitoring.alarm_settings").build_model(self)
        return model

    def _get_scorer(self) -> RowScorer:
        if not self._scorer:
            raise NotFittedError("this Monitor has no limits yet: call fit or calibrate_row")
        return self._scorer

    def _convert_row(self, row: ArrayLike, must_be_finite: bool) -> tuple[Vector, Any]:
        labels = self._labels
        if not MICROPYTHON:
            row, labels = convert_row(row, labels)
        if not self._width:
            self._check_first_row(len(row))
        elif len(row) != self._width:
            raise DataError("", f"the row has {len(row)} columns, not {self._width}")
        if must_be_finite and not isfinite(sum(row)) and not all(map(isfinite, row)):
            location = f"column {find_invalid_variable(row)}"
            raise DataError(location, "a reading for training must be a finite number")
        return row, labels

    def _check_first_row(self, width: int) -> None:
        if self.n_components > width:
            requirement = f"at most {width}, the number of variables"
            raise ParameterError("n_components", requirement, self.n_components)
        if self.min_deviations is not None and len(self.min_deviations) != width:
            requirement = f"{width} numbers, one for each variable"
            raise ParameterError("min_deviations", requirement, self.min_deviations)

    def _check_learned_count(self, count: int) -> None:
        if count < self.n_components + 2:
            reason = f"learning needs at least n_components + 2 = {self.n_components + 2} rows"
            raise DataError("", f"{reason}; got {count}")

    def __reduce__(self) -> Any:
        return import_module("refpca.io.pickles").reduce_model(self)  # It is in a higher layer.


def _validate_min_deviations(values: Parameter) -> Vector | None:
    if values is None:
        return None
    try:
        resolutions = [validate_real("each entry of min_deviations", x) for x in values]
    except TypeError:
        resolutions = []
    if not resolutions or min(resolutions) < 0:
        raise ParameterError("min_deviations", "a non-negative number for each variable", values)
    return resolutions
