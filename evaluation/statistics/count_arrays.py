"""Several runs' named counts as one array, so that a metric's formula works out many sums at once."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..metrics import METRICS

Array = NDArray[np.float64]
RunCounts = Mapping[str, ArrayLike]
"""Under each count's name, its value in every document."""


def stack(runs: Sequence[RunCounts], metric: str) -> tuple[Array, Callable[[Array], Array]]:
    """Give an array of runs by documents by counts, and the metric as a function of its last axis."""
    if METRICS[metric].no_interval:
        raise ValueError(METRICS[metric].no_interval)
    lengths = {np.size(column) for run in runs for column in run.values()}
    if len(lengths) != 1 or not (documents := min(lengths)):
        raise ValueError(f"Each run needs counts for each of the same documents. Lengths: {lengths}.")
    names = list(dict.fromkeys(name for run in runs for name in run))
    tables = [np.column_stack([run.get(name, np.zeros(documents)) for name in names]) for run in runs]

    def value(sums: Array) -> Array:
        zeros = np.zeros(sums.shape[:-1])
        totals = defaultdict(lambda: zeros, zip(names, np.moveaxis(sums, -1, 0), strict=True))
        return np.asarray(METRICS[metric].value(totals))

    return np.stack(tables, dtype=np.float64), value
