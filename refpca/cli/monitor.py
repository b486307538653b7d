"""Comparing the rows of a table with a model's control limits, for `refpca transform`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from math import inf, isnan

from .. import plots
from ..decomposition.model import PCAModel
from ..decomposition.monitoring import ControlLimits
from ..io.tables import Row, TableReader
from ..reporting.document import Document
from ..reporting.formatting import format_count
from .results import JSONObject, select_sample_names
from .scores import BLOCK_ROW_COUNT, describe_limits, is_complete

OUTPUT_FIELDS = ("hotelling_t2", "reconstruction_error", "alarm", "leading_variable")


@dataclass(slots=True)
class Assessment:
    """One row, compared with the limits. An incomplete row has None for each result."""

    row: Row
    leading_variable: str  # The largest contributor, or the first variable that is missing.
    scores: Sequence[float | None]
    hotelling_t2: float | None = None
    reconstruction_error: float | None = None
    alarm: bool | None = None
    severity: float = 0.0  # The larger ratio of a statistic to its limit.

    def list_cells(self) -> list[object]:
        """Return the labels, the scores and OUTPUT_FIELDS, with the alarm as 0 or 1."""
        flag = None if self.alarm is None else int(self.alarm)
        statistics = [self.hotelling_t2, self.reconstruction_error, flag, self.leading_variable]
        return [*self.row.labels, *self.scores, *statistics]


class Monitor:
    """Assesses the rows of a table. Its memory is constant, unless it `keeps_history`."""

    def __init__(
        self, model: PCAModel, limits: ControlLimits, table: TableReader, keeps_history: bool
    ) -> None:
        self.model = model
        self.limits = limits
        self.table = table
        self.keeps_history = keeps_history
        self.names = model.feature_names_in_ or table.names
        self.history: list[Assessment] = []
        self.alarm_count = 0
        self.incomplete_count = 0

    def generate_csv_blocks(self) -> Iterator[list[list[object]]]:
        """Yield the header, and then the rows in blocks: of one row, if the table is a pipe."""
        yield [[*self.table.label_names, *self.model.get_feature_names_out(), *OUTPUT_FIELDS]]
        block_size = 1 if self.table.is_live else BLOCK_ROW_COUNT
        for rows in batched(self.table.read_rows("keep"), block_size):  # noqa: B911
            complete = self.assess_complete_rows(list(filter(is_complete, rows)))
            assessments = [
                next(complete) if is_complete(row) else self.assess_incomplete_row(row)
                for row in rows
            ]
            self.alarm_count += sum(1 for item in assessments if item.alarm)
            self.incomplete_count += sum(1 for item in assessments if item.alarm is None)
            if self.keeps_history:
                self.history += assessments
            yield [assessment.list_cells() for assessment in assessments]

    def assess_complete_rows(self, rows: list[Row]) -> Iterator[Assessment]:
        """Yield the assessments. The statistic that is higher for its limit names the variable."""
        model, limits = self.model, self.limits
        values = [row.values for row in rows]
        parts = model.compute_contributions(values)
        scores = model.transform(values)
        for i, row in enumerate(rows):
            t2_parts, error_parts = parts.hotelling_t2[i], parts.reconstruction_error[i]
            t2, error = sum(t2_parts), sum(error_parts)
            t2_ratio = divide_by_limit(t2, limits.hotelling_t2)
            error_ratio = divide_by_limit(error, limits.reconstruction_error)
            leading_parts = t2_parts if t2_ratio >= error_ratio else error_parts
            name = self.names[leading_parts.index(max(leading_parts))]
            alarm = t2 > limits.hotelling_t2 or error > limits.reconstruction_error
            yield Assessment(row, name, scores[i], t2, error, alarm, max(t2_ratio, error_ratio))

    def assess_incomplete_row(self, row: Row) -> Assessment:
        """Return an assessment that only names the first missing variable."""
        name = next(name for name, x in zip(self.names, row.values) if isnan(x))
        return Assessment(row, name, [None] * self.model.n_components_)

    def format_counts(self) -> str:
        """Return a sentence on the numbers of alarms and of incomplete rows."""
        assessed = format_count(self.table.row_count - self.incomplete_count, "row")
        text = f"{format_count(self.alarm_count, 'alarm')} in {assessed}"
        if self.incomplete_count:
            text += f"; {format_count(self.incomplete_count, 'incomplete row')} not assessed"
        return text + "."

    def describe_history(self) -> JSONObject:
        """Return JSON fields that each have an entry for every row, and the limits."""
        fields: JSONObject = {
            name: [getattr(assessment, name) for assessment in self.history]
            for name in ("scores", *OUTPUT_FIELDS)
        }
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
        """Return the control charts, and the contributions of the most severe row."""
        assessments = [assessment for assessment in self.history if assessment.alarm is not None]
        if not assessments:
            return {}
        distances = [assessment.hotelling_t2 for assessment in assessments]
        errors = [assessment.reconstruction_error for assessment in assessments]
        row = max(assessments, key=lambda assessment: assessment.severity).row
        parts = self.model.compute_contributions([row.values])
        numbers = [assessment.row.number for assessment in assessments]
        names = select_sample_names([assessment.row.labels for assessment in assessments])
        name = names[numbers.index(row.number)] if names else f"sample {row.number}"
        subject = f"of {name}, the most abnormal"
        return {
            "control_charts": plots.draw_control_charts(
                distances, errors, self.limits, sample_numbers=numbers
            ),
            "t2_contributions": plots.draw_contributions(
                parts.hotelling_t2[0], self.names, f"Contributions to T² {subject}"
            ),
            "error_contributions": plots.draw_contributions(
                parts.reconstruction_error[0],
                self.names,
                f"Contributions to the reconstruction error {subject}",
            ),
        }


def divide_by_limit(statistic: float, limit: float) -> float:
    """Return statistic / limit, also for a limit of 0."""
    if limit:
        return statistic / limit
    return inf if statistic else 0.0
