"""The scores and control limits that both `refpca fit` and `refpca transform` write."""

from collections.abc import Iterable, Sequence
from itertools import batched, compress
from math import isnan
lazy from typing import TextIO

from ..decomposition.model import PCAModel
from ..decomposition.monitoring import ControlLimits
from ..io.atomic import AtomicFile
from ..io.output import write_csv
from ..io.tables import Row
from .results import JSONObject, get_attributes
lazy from ..decomposition.factors.model import FactorModel

BLOCK_ROW_COUNT = 256


def is_complete(row: Row) -> bool:
    """Return whether the row has no missing value."""
    return not (row.is_dropped or any(map(isnan, row.values)))


def compute_row_scores(
    model: PCAModel | FactorModel, rows: Sequence[Row]
) -> list[Sequence[float | None]]:
    """Return the scores of each row. Each score of an incomplete row is None."""
    completeness = list(map(is_complete, rows))
    scores = iter(model.transform([row.values for row in compress(rows, completeness)]))
    blank_scores = [None] * len(model.get_feature_names_out())
    return [next(scores) if has_scores else blank_scores for has_scores in completeness]


def write_scores(
    file: AtomicFile | TextIO,
    model: PCAModel | FactorModel,
    label_names: list[str],
    rows: Iterable[Row],
) -> None:
    """Write each row's labels and scores as CSV. An incomplete row has blank scores."""
    write_csv(file, [label_names + model.get_feature_names_out()])
    for block in batched(rows, BLOCK_ROW_COUNT):  # noqa: B911
        scores = compute_row_scores(model, block)
        write_csv(file, ([*row.labels, *values] for row, values in zip(block, scores)))


def describe_limits(limits: ControlLimits) -> JSONObject:
    """Return the control limits as JSON fields."""
    return get_attributes(limits, ("false_alarm_rate", "hotelling_t2", "reconstruction_error"))


def format_limits(limits: ControlLimits) -> str:
    """Return the control limits as a sentence."""
    return (
        f"Control limits for new rows, at a false alarm rate of {limits.false_alarm_rate:g}: "
        f"T² {limits.hotelling_t2:.7g}, reconstruction error {limits.reconstruction_error:.7g}."
    )
