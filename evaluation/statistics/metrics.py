"""The metrics that follow from summed per-document counts, worked out for many sums at once."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..model.settings import Kind, Rules
from ..scoring import Counts

Array = NDArray[np.float64]

TP, FP, FN, AVERAGE_PRECISION, RANKED = range(len(Counts._fields))


def _ratio(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole != 0)


_FORMULAS: dict[str, Callable[[Array], Array]] = {
    "precision": lambda sums: _ratio(sums[TP], sums[TP] + sums[FP]),
    "recall": lambda sums: _ratio(sums[TP], sums[TP] + sums[FN]),
    "f1": lambda sums: _ratio(2 * sums[TP], 2 * sums[TP] + sums[FP] + sums[FN]),
    "map": lambda sums: _ratio(sums[AVERAGE_PRECISION], sums[RANKED]),
}


def why_no_interval(metric: str, kind: str, rules: str) -> str | None:
    """A sentence for the reader if this metric can have no interval and no test; None if it has them."""
    if metric == "macro_f1":
        return "Macro F1 doesn't follow from per-document counts, so it has no interval or test."
    if metric not in _FORMULAS:
        return "This figure describes a run and doesn't rank it: it has no interval or test."
    if rules == Rules.HUNFLAIR2_2024 and kind == Kind.CODING and metric != "map":
        return "Under hunflair2-2024 this is that study's own average, which has no interval or test."
    return None


def metric_of(sums: Array, metric: str) -> Array:
    """The metric for each row of counts, which lie along the last axis."""
    if metric not in _FORMULAS:
        raise ValueError(f"Per-document counts give {', '.join(_FORMULAS)}, and not {metric!r}.")
    return _FORMULAS[metric](np.moveaxis(sums, -1, 0))


def stack(runs: Sequence[ArrayLike]) -> Array:
    """Runs by documents by counts."""
    tables = [np.asarray(run, dtype=np.float64) for run in runs]
    shapes = {table.shape for table in tables}
    if len(shapes) != 1 or tables[0].shape[1:] != (len(Counts._fields),) or not len(tables[0]):
        raise ValueError(f"Each run needs a row of counts for each of the same documents. Shapes: {shapes}.")
    return np.stack(tables)
