"""The control limits of `refpca fit`: for new rows, and for the figure of the training rows."""

from collections.abc import Iterator

from ..core.types import Matrix, Vector
from ..decomposition.model import PCAModel
from ..decomposition.monitoring import DEFAULT_FALSE_ALARM_RATE
from ..io.models import load
from ..monitoring.alarm_settings import build_row_scorer
from ..monitoring.blocks import calibrate_on_blocks, sum_blocks
from ..monitoring.monitor_format import serialize_calibration
from ..monitoring.training_limits import estimate_training_limits
from ..plots import Figure
from .options import Arguments
from .spool import RowSpool
lazy from ..plots.monitoring import draw_outlier_map


def calibrate_model(model: PCAModel, spool: RowSpool, args: Arguments) -> None:
    """Give the model the limits from held-out blocks of the spooled rows."""

    def read_rows() -> Iterator[tuple[Vector, float]]:
        return ((row.values, row.weight) for row in spool.replay_rows() if row.weight)

    row_count = sum(1 for _ in read_rows())
    blocks = sum_blocks(read_rows(), row_count)
    if args.resume:
        blocks.append(load(args.resume).accumulator)
    calibration = calibrate_on_blocks(
        read_rows(),
        row_count,
        blocks,
        lambda rows: rows.compute_scatter(args.center, args.scale, args.ddof, None),
        build_row_scorer(model),
    )
    model.saved_limits = calibration.compute_limits(args.false_alarm_rate)
    model.calibration = serialize_calibration(calibration)


def draw_training_figures(
    model: PCAModel, rows: Matrix, names: list[str], false_alarm_rate: float | None
) -> dict[str, Figure]:
    """Return the outlier map of the training rows, if the model leaves them a residual."""
    if not (rows and any(model.spectrum_[model.n_components_ :])):
        return {}
    limits = estimate_training_limits(model, false_alarm_rate or DEFAULT_FALSE_ALARM_RATE)
    if limits:
        limits = model.standardization.add_rounding_allowance(limits, model.n_components_)
    statistics = model.hotelling_t2(rows), model.reconstruction_error(rows)
    return {"outliers": draw_outlier_map(*statistics, limits, names)}
