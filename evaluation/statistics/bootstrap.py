"""Percentile bootstrap intervals: draw as many documents as there are, with replacement, and score again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..model.metric import Metric
from .count_arrays import Array, RunCounts, count_arrays, documents_in
from .draws import RESAMPLES, SEED, bootstrap_weights


class Interval(NamedTuple):
    """It holds the middle 95% of the resampled values."""

    low: float
    high: float


def intervals(
    runs: Sequence[RunCounts], metric: Metric | str, *, resamples: int = RESAMPLES, seed: int = SEED
) -> list[Interval]:
    """Give each run's interval, which is the one that it gets alone."""
    return [_middle(values) for values in _resampled(runs, metric, resamples, seed)] if len(runs) else []


def difference_interval(
    first: RunCounts, second: RunCounts, metric: Metric | str, *, resamples: int = RESAMPLES, seed: int = SEED
) -> Interval:
    """Give the interval of first - second. Both are scored on the same resamples, so it is paired."""
    of_first, of_second = _resampled([first, second], metric, resamples, seed)
    return _middle(of_first - of_second)


def _resampled(runs: Sequence[RunCounts], metric: Metric | str, resamples: int, seed: int) -> Array:
    """Score every resample. Runs by resamples."""
    # Each run by itself, so that not even a rounding error depends on the others.
    arrays = [count_arrays([run], metric) for run in runs]
    blocks = bootstrap_weights(documents_in(runs), resamples, seed)
    return np.hstack(
        [
            [np.hstack([each.value(sums[0]) for sums in each.sums(weights)]) for each in arrays]
            for weights in blocks
        ]
    )


def _middle(values: Array) -> Interval:
    return Interval(*np.quantile(values, [0.025, 0.975]).tolist())
