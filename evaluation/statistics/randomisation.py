"""The paired randomisation test, two-sided.

If two runs are equally good, it is chance which of them wrote which output for a document. So swap their
outputs on a random half of the documents, many times, and see how often they then differ as much.
"""

from collections.abc import Sequence

import numpy as np

from .count_arrays import RunCounts, stack
from .draws import RESAMPLES, SEED, swaps

_ROUNDING = 1e-12
"""A shuffle that ties with the real difference must count, in whatever order its terms were summed."""


def p_value(
    first: RunCounts, second: RunCounts, metric: str, *, resamples: int = RESAMPLES, seed: int = SEED
) -> float:
    return p_values(first, [second], metric, resamples=resamples, seed=seed)[0]


def p_values(
    first: RunCounts,
    others: Sequence[RunCounts],
    metric: str,
    *,
    resamples: int = RESAMPLES,
    seed: int = SEED,
) -> list[float]:
    """Test runs by shuffling.

    One run against each of the others, uncorrected: (shuffles at least as far apart + 1) / (shuffles + 1).

    The real outcome is one of the shuffles, so a p-value is never 0.
    """
    counts, value = stack([first, *others], metric)
    sums = counts.sum(axis=1, keepdims=True)
    gaps = counts[1:] - counts[0]
    observed = np.abs(value(sums[0]) - value(sums[1:]))
    as_far = np.zeros(len(others))
    for swapped in swaps(counts.shape[1], resamples, seed):
        moved = swapped @ gaps
        shuffled = np.abs(value(sums[0] + moved) - value(sums[1:] - moved))
        as_far += (shuffled >= observed - _ROUNDING).sum(axis=1)
    return [(count + 1) / (resamples + 1) for count in as_far.tolist()]
