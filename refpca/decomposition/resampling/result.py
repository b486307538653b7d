"""The result of a bootstrap."""

from dataclasses import dataclass
from itertools import batched
from math import ceil, floor, log10
from typing import Any

from ...core.floats import EPS
from ...core.types import Vector
from ...reporting.document import Document, Summarized
from ...reporting.formatting import format_count, format_list

MAX_SWAP_RATE = 0.025  # More swaps would decide an end of a 95% interval.
INTERVALS_PER_TABLE = 3  # As many as fit in 100 characters.


@dataclass(frozen=True, eq=False)
class ConfidenceIntervals:
    """The full fit's `estimate`, and the `low` and `high` ends. All three have the same shape."""

    estimate: list[Any]
    low: list[Any]
    high: list[Any]


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Summarized):
    """Confidence intervals for k components of p variables, in the order of the full fit.

    Attributes:
        loadings: k x p. For EOFs, k frames: each pattern times its amplitude's standard deviation.
        explained_variance: k values.
        swap_rates: for each component, the fraction of resamples in which it swapped with another.
        confidence: the nominal coverage of each interval, taken singly.
        n_resamples: the number that were drawn.
        n_failed: the number of those that could not be fitted, and were left out.
        block_length: the number of consecutive rows that were drawn together.
        component_names: k names.
        variable_names: p names, or None for EOFs.
    """

    loadings: ConfidenceIntervals
    explained_variance: ConfidenceIntervals
    swap_rates: Vector
    confidence: float
    n_resamples: int
    n_failed: int
    block_length: int
    component_names: list[str]
    variable_names: list[str] | None
    _tail_probability: float

    @property
    def unstable_components(self) -> list[int]:
        """The indices of the components that swap too often for their intervals to hold."""
        return [k for k, rate in enumerate(self.swap_rates) if rate > MAX_SWAP_RATE]

    def summary(self) -> Document:
        """Return the intervals of the stable components, and the names of the others."""
        document = Document().add_paragraph(self._describe_method())
        names, unstable = self.component_names, self.unstable_components
        if unstable:
            listed = format_list([names[k] for k in unstable])
            document.add_paragraph(
                f"No intervals for {listed}: each swaps with another component in more than "
                f"{MAX_SWAP_RATE:.1%} of the resamples, so it cannot be interpreted singly."
            )
        variances = self.explained_variance
        rows = []
        for k, (name, rate) in enumerate(zip(names, self.swap_rates)):
            ends = ["-", "-"] if k in unstable else [variances.low[k], variances.high[k]]
            rows.append([name, variances.estimate[k], *ends, f"{rate:.1%}"])
        document.add_table(["", "variance", "low", "high", "swaps"], rows)

        if self.variable_names:
            stable = [k for k in range(len(names)) if k not in unstable]
            for indices in batched(stable, INTERVALS_PER_TABLE, strict=False):
                columns = map(self._format_loadings, indices)
                header = ["loadings", *(names[k] for k in indices)]
                document.add_table(header, list(zip(self.variable_names, *columns)))
        return document

    def _describe_method(self) -> str:
        text = f"{100 * self.confidence:g}% bootstrap intervals, from {self.n_resamples} resamples"
        text += f" in blocks of {self.block_length}." if self.block_length > 1 else "."
        if self.n_failed:
            text += f" Left out: {format_count(self.n_failed, 'resample')} that had no fit."
        required_count = ceil(1 / max(self._tail_probability, EPS)) - 1
        if self.n_resamples - self.n_failed < required_count:
            text += f" They are too narrow: this level needs at least {required_count} resamples."
        return text

    def _format_loadings(self, k: int) -> list[str]:
        """Return "estimate [low, high]" for each variable, with 3 digits for the largest."""
        loadings = self.loadings
        exponent = floor(log10(max(map(abs, loadings.estimate[k])) or 1))
        decimals = max(2 - exponent, 0)
        spec = f"z{max(exponent, 0) + decimals + 3}.{decimals}f" if -4 <= exponent < 6 else "z9.2e"
        triples = zip(loadings.estimate[k], loadings.low[k], loadings.high[k])
        return [f"{x:{spec}} [{low:{spec}}, {high:{spec}}]" for x, low, high in triples]
