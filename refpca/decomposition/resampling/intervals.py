"""The percentile bootstrap of a fitted model's loadings and variances.

1. Draw a resample: as many rows as the data have, with replacement.
2. Fit it, starting from the full fit, and match it to that fit in rotation, order and sign.
3. Repeat. Each number's interval lies between two quantiles of its values.
   Those of a variance are then reflected about its estimate: see `reflect_interval`.
"""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched, chain
from math import erfc, sqrt, sumprod
from random import Random

from ...core.errors import ConvergenceError, DataError, IndefiniteMatrixError
from ...core.limits import MAX_CELLS, check_size_limit
from ...core.parameters import (
    validate_choice,
    validate_flag,
    validate_integer,
    validate_probability,
)
from ...core.types import Number
from ...core.workers import run_tasks, validate_job_count
from ...reporting.formatting import make_numbered_names
from ...rotation.driver import ROTATION_METHODS
from ...stats.distributions import invert_f_survival
from .draws import draw_counts, validate_weights
from .matching import FittedModel, ReferenceFit
from .result import MAX_SWAP_RATE, Bootstrap, ConfidenceIntervals

MAX_RESAMPLES = 1_000_000
MAX_FAILURE_RATE = 0.05  # The resamples that fail are not typical, so leaving them out is a bias.

type Refit = Callable[[list[int]], FittedModel]  # Fits the table that has row i counts[i] times.
# The k variances and then the k x p loadings, with whether each component swapped; or an error.
type Outcome = tuple[array[float], list[bool]] | str


@dataclass
class BootstrapOptions:
    """The validated arguments of `run_bootstrap`. An invalid one raises ParameterError."""

    n_resamples: int
    rotation: str | None
    normalize: bool
    confidence: float
    block_length: int | None
    seed: int
    n_jobs: int | None

    def __post_init__(self) -> None:
        self.n_resamples = validate_integer("n_resamples", self.n_resamples, 2, MAX_RESAMPLES)
        if self.rotation is not None:
            validate_choice("rotation", self.rotation, ROTATION_METHODS)
        self.normalize = validate_flag("normalize", self.normalize)
        self.confidence = validate_probability("confidence", self.confidence)
        if self.block_length is not None:
            self.block_length = validate_integer("block_length", self.block_length, 1)
        self.seed = validate_integer("seed", self.seed)
        self.n_jobs = validate_job_count(self.n_jobs)


def compute_intervals(
    model: FittedModel, refit: Refit, weights: Sequence[Number], options: BootstrapOptions
) -> Bootstrap:
    """Return the bootstrap of an unrotated model, whose rows have these frequency weights."""
    block_length = options.block_length or 1
    frequencies = validate_weights(weights, block_length)
    k, p = len(model.explained_variance_), model.n_features_in_
    quantity, remedy = "the number of resampled loadings", "use fewer components or resamples"
    check_size_limit(options.n_resamples * k * p, quantity, MAX_CELLS, remedy)
    reference = ReferenceFit(model, options.rotation, options.normalize)

    task = partial(_run_resample, refit, reference, frequencies, block_length, options.seed)
    outcomes = run_tasks(task, options.n_resamples, options.n_jobs, "resample")
    errors = [outcome for outcome in outcomes if isinstance(outcome, str)]
    if len(errors) > MAX_FAILURE_RATE * len(outcomes):
        reason = f"{len(errors)} of {len(outcomes)} resamples have no fit, and more than "
        raise DataError("", f"{reason}{MAX_FAILURE_RATE:.0%} would bias the intervals: {errors[0]}")
    samples, swaps = zip(*(outcome for outcome in outcomes if not isinstance(outcome, str)))

    tail = compute_tail_probability(options.confidence, sum(frequencies) / block_length)
    low, high = zip(*(compute_quantile_pair(values, tail) for values in zip(*samples)))
    low_loadings, high_loadings = (
        list(map(list, batched(ends[k:], p, strict=True))) for ends in (low, high)
    )
    swap_rates = [sum(flags) / len(flags) for flags in zip(*swaps)]
    variances = reference.variances
    low_variances, high_variances = zip(*map(reflect_interval, variances, low, high, swap_rates))
    return Bootstrap(
        ConfidenceIntervals(reference.loadings, low_loadings, high_loadings),
        ConfidenceIntervals(variances, list(low_variances), list(high_variances)),
        swap_rates,
        options.confidence,
        options.n_resamples,
        len(errors),
        block_length,
        reference.names,
        model.feature_names_in_ or make_numbered_names("V", p),
        tail,
    )


def _run_resample(
    refit: Refit,
    reference: ReferenceFit,
    weights: list[int],
    block_length: int,
    seed: int,
    index: int,
) -> Outcome:
    counts = draw_counts(Random(f"{seed} {index}"), weights, block_length)
    try:
        loadings, swaps = reference.match_model(refit(counts))
    except (DataError, IndefiniteMatrixError, ConvergenceError) as error:
        return str(error)
    variances = [sumprod(loading, loading) for loading in loadings]
    return array("d", chain(variances, *loadings)), swaps


def compute_tail_probability(confidence: float, block_count: float) -> float:
    """Return the probability to cut from each end: (1 - confidence) / 2, or less with few blocks.

    For a mean of m independent blocks, plain percentiles amount to a normal quantile and the
    divisor m. This probability gives Student's quantile and the divisor m - 1 instead.
    """
    t_square = invert_f_survival(1 - confidence, 1, block_count - 1)
    return erfc(sqrt(t_square * block_count / (block_count - 1) / 2)) / 2


def compute_quantile_pair(values: Iterable[float], tail: float) -> tuple[float, float]:
    """Return the quantiles at `tail` and 1 - `tail`. The i-th of N values lies at i / (N + 1).

    >>> compute_quantile_pair(range(1, 8), 0.3125)
    (2.5, 5.5)
    """
    ordered = sorted(values)
    index, fraction = divmod(max(tail * (len(ordered) + 1) - 1, 0), 1)
    i = int(index)
    low = ordered[i] + fraction * (ordered[i + 1] - ordered[i])
    return low, ordered[-1 - i] + fraction * (ordered[-2 - i] - ordered[-1 - i])


def reflect_interval(
    variance: float, low: float, high: float, swap_rate: float
) -> tuple[float, float]:
    """Return the quantiles of a variance, reflected about its estimate on a logarithmic scale.

    A resample's variance is to the estimate as the estimate is to the truth. So the reflection
    removes a bias, such as that of a persistent series, which the quantiles would double. That
    argument fails for a component that swaps or vanishes, whose quantiles are returned unchanged.

    >>> reflect_interval(4.0, 2.0, 5.0, 0.0)
    (3.2, 8.0)
    """
    if swap_rate > MAX_SWAP_RATE or not low:
        return low, high
    return variance * (variance / high), variance * (variance / low)
