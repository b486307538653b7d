"""The figures of `refpca fit`."""

from ..decomposition.model import PCAModel
from ..decomposition.monitoring import DEFAULT_FALSE_ALARM_RATE
from ..io.tables import TableReader
from ..monitoring.training_limits import estimate_training_limits
from ..plots import Figure
from ..plots.pca_figures import draw_pca_figures
from .fit_methods import RowSpool
from .options import Arguments
from .results import select_group_labels, select_sample_names
from .scores import is_complete
lazy from ..decomposition.resampling.result import Bootstrap
lazy from ..plots.monitoring import draw_outlier_map


def draw_figures(
    model: PCAModel,
    bootstrap: Bootstrap | None,
    table: TableReader,
    spool: RowSpool,
    args: Arguments,
) -> dict[str, Figure]:
    """Return the figures of the model, and of the complete samples that have any weight."""
    if args.components and max(args.components) >= model.n_components_:
        raise ValueError(f"--components takes numbers from 1 to {model.n_components_}")
    rows = [row for row in spool.replay_rows() if row.weight and is_complete(row)]
    labels = [row.labels for row in rows]
    values = [row.values for row in rows]
    names = select_sample_names(labels) or [f"sample {row.number}" for row in rows]
    legend_title, groups = select_group_labels(table, labels)
    figures = draw_pca_figures(
        model,
        values,
        labels=groups,
        legend_title=legend_title,
        sample_weight=[float(row.weight) for row in rows],
        bootstrap=bootstrap,
        sample_names=names,
        components=args.components,
        normalize=args.normalize,
    )
    if rows and any(model.spectrum_[model.n_components_ :]):  # The model leaves a residual.
        limits = estimate_training_limits(model, args.false_alarm_rate or DEFAULT_FALSE_ALARM_RATE)
        if limits:
            limits = model.standardization.add_rounding_allowance(limits, model.n_components_)
        statistics = model.hotelling_t2(values), model.reconstruction_error(values)
        figures["outliers"] = draw_outlier_map(*statistics, limits, names)
    return figures
