"""Comparing the rows of a table with a model's control limits, for `refpca transform`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from math import inf, isnan

from ..core.errors import MissingValueError
from ..io.tables import Row, TableReader
from ..monitoring.alarm_settings import AlarmSettings
from ..reporting.document import Document
from ..reporting.formatting import format_count
from .results import JSONObject, select_sample_names
from .scores import BLOCK_ROW_COUNT, describe_limits, format_limits, is_complete
lazy from .. import plots

OUTPUT_FIELDS = ("hotelling_t2", "reconstruction_error", "alarm", "leading_variable")
LIMIT_ORIGINS = {
    "calibration": "They were calibrated on held-out rows.",
    "formulas": "They assume independent Gaussian rows: `fit --false-alarm-rate` calibrates them.",
    "file": "They are those in the file, and each of the two has that rate.",
}


@dataclass(slots=True)
class Assessment:
    """One row, compared with the limits. An incomplete row has None for each result."""

    row: Row
    leading_variable: str  # The largest contributor, or the first variable that is missing.
    scores: Sequence[float | None]
    hotelling_t2: float | None = None
    reconstruction_error: float | None = None
    alarm: bool | None = None

    def list_cells(self) -> list[object]:
        """Return the labels, the scores and OUTPUT_FIELDS, with the alarm as 0 or 1."""
        flag = None if self.alarm is None else int(self.alarm)
        statistics = [self.hotelling_t2, self.reconstruction_error, flag, self.leading_variable]
        return [*self.row.labels, *self.scores, *statistics]


class TableMonitor:
    """Assesses the rows of a table. Its memory is constant, unless it `keeps_history`.

    With `scores_incomplete_rows`, a missing value is abnormal, as it is for a `Monitor`.
    """

    def __init__(
        self,
        settings: AlarmSettings,
        table: TableReader,
        keeps_history: bool,
        scores_incomplete_rows: bool,
    ) -> None:
        model = self.model = settings.model
        self.settings = settings
        self.limits = model.standardization.add_rounding_allowance(
            settings.limits, model.n_components_
        )
        self.table = table
        self.keeps_history = keeps_history
        self.scores_incomplete_rows = scores_incomplete_rows
        self.names = model.feature_names_in_ or table.names
        self.history: list[Assessment] = []
        self.alarm_count = 0
        self.incomplete_count = 0
        self.abnormal_count = 0  # Of the last rows assessed.

    def generate_csv_blocks(self) -> Iterator[list[list[object]]]:
        """Yield the header, and then the rows in blocks: of one row, if the table is a pipe."""
        yield [[*self.table.label_names, *self.model.get_feature_names_out(), *OUTPUT_FIELDS]]
        block_size = 1 if self.table.is_live else BLOCK_ROW_COUNT
        for rows in batched(self.table.read_rows("keep"), block_size):  # noqa: B911
            assessments = list(map(self.assess_row, rows))
            if self.keeps_history:
                self.history += assessments
            yield [assessment.list_cells() for assessment in assessments]

    def assess_row(self, row: Row) -> Assessment:
        """Return the assessment of the next row, and count it."""
        result = self.settings.scorer.score_row(row.values, self.limits)
        try:
            scores: Sequence[float | None] = self.model.transform([row.values])[0]
        except MissingValueError, OverflowError:
            scores = [None] * self.model.n_components_
        if not (self.scores_incomplete_rows or is_complete(row)):
            self.incomplete_count += 1
            name = next(name for name, x in zip(self.names, row.values) if isnan(x))
            return Assessment(row, name, scores)
        self.abnormal_count = self.abnormal_count + 1 if result.alarm else 0
        alarm = self.abnormal_count >= self.settings.persistence
        self.alarm_count += int(alarm)
        name = self.names[result.leading_variable]
        return Assessment(
            row, name, scores, result.hotelling_t2, result.reconstruction_error, alarm
        )

    def build_notes(self) -> list[str]:
        """Return sentences on the limits, on what they rest on, and on the number of alarms."""
        assessed = format_count(self.table.row_count - self.incomplete_count, "row")
        text = f"{format_count(self.alarm_count, 'alarm')} in {assessed}"
        if self.incomplete_count:
            text += f"; {format_count(self.incomplete_count, 'incomplete row')} not assessed"
        return [format_limits(self.limits), LIMIT_ORIGINS[self.settings.origin], text + "."]

    def describe_history(self) -> JSONObject:
        """Return JSON fields that each have an entry for every row, and the limits."""
        fields: JSONObject = {}
        for name in ("scores", *OUTPUT_FIELDS):
            values = [getattr(assessment, name) for assessment in self.history]
            fields[name] = [None if value == inf else value for value in values]  # JSON has no inf.
        fields["row_labels"] = [assessment.row.labels for assessment in self.history]
        return fields | {"control_limits": describe_limits(self.limits)}

    def build_document(self) -> Document:
        """Return a table of the alarms, with their sample numbers."""
        header = ["sample", *self.table.label_names]
        header += ["T²", "reconstruction error", "leading variable"]
        alarms = []
        for item in self.history:
            if item.alarm:
                results = [item.hotelling_t2, item.reconstruction_error, item.leading_variable]
                alarms.append([item.row.number, *item.row.labels, *results])
        return Document().add_table(header, alarms)

    def draw_figures(self) -> dict[str, plots.Figure]:
        """Return the control charts, and the contributions of the most severe finite row."""
        assessments = [item for item in self.history if item.hotelling_t2 not in (None, inf)]
        if not assessments:
            return {}
        distances = [assessment.hotelling_t2 for assessment in assessments]
        errors = [assessment.reconstruction_error for assessment in assessments]
        row = max(assessments, key=self.measure_severity).row
        scorer = self.settings.scorer
        scores, residual = scorer.project_row(scorer.standardize_row(row.values))
        t2_parts = [x * x for x in scorer.unproject_scores(scores)] or [0.0] * len(residual)
        numbers = [assessment.row.number for assessment in assessments]
        names = select_sample_names([assessment.row.labels for assessment in assessments])
        name = names[numbers.index(row.number)] if names else f"sample {row.number}"
        subject = f"of {name}, the most abnormal"
        return {
            "control_charts": plots.draw_control_charts(
                distances, errors, self.limits, sample_numbers=numbers
            ),
            "t2_contributions": plots.draw_contributions(
                t2_parts, self.names, f"Contributions to T² {subject}"
            ),
            "error_contributions": plots.draw_contributions(
                [x * x for x in residual],
                self.names,
                f"Contributions to the reconstruction error {subject}",
            ),
        }

    def measure_severity(self, assessment: Assessment) -> float:
        """Return the larger ratio of a statistic to its limit."""
        return max(
            divide_by_limit(assessment.hotelling_t2, self.limits.hotelling_t2),
            divide_by_limit(assessment.reconstruction_error, self.limits.reconstruction_error),
        )


def divide_by_limit(statistic: float | None, limit: float) -> float:
    """Return statistic / limit, also for a limit of 0."""
    if statistic and limit:
        return statistic / limit
    return inf if statistic else 0.0
