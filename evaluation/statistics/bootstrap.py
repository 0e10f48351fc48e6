"""Percentile bootstrap intervals: draw as many documents as there are, with replacement, and score again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .count_arrays import Array, RunCounts, stack
from .draws import RESAMPLES, SEED, bootstrap_weights


class Interval(NamedTuple):
    """It holds the middle 95% of the resampled values."""

    low: float
    high: float


def intervals(
    runs: Sequence[RunCounts], metric: str, *, resamples: int = RESAMPLES, seed: int = SEED
) -> list[Interval]:
    """Give each run's interval, which is the one that it gets alone."""
    return [_middle(values) for values in _resampled(runs, metric, resamples, seed)] if len(runs) else []


def difference_interval(
    first: RunCounts, second: RunCounts, metric: str, *, resamples: int = RESAMPLES, seed: int = SEED
) -> Interval:
    """Give the interval of first - second. Both are scored on the same resamples, so it is paired."""
    of_first, of_second = _resampled([first, second], metric, resamples, seed)
    return _middle(of_first - of_second)


def _resampled(runs: Sequence[RunCounts], metric: str, resamples: int, seed: int) -> Array:
    """Score every resample. Runs by resamples."""
    counts, value = stack(runs, metric)
    # `@` multiplies run by run, so not even a rounding error depends on the other runs.
    blocks = bootstrap_weights(counts.shape[1], resamples, seed)
    return np.hstack([value(weights @ counts) for weights in blocks])


def _middle(values: Array) -> Interval:
    return Interval(*np.quantile(values, [0.025, 0.975]).tolist())
