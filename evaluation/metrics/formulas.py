"""The formulas. They know nothing of files, labels or rule sets."""

from collections import Counter
from collections.abc import Hashable, Sequence, Set
from itertools import islice
from math import fsum

MAP_DEPTH = 1000
"""Average precision looks no further down a ranking, like trec_eval."""


def ratio(part: float, whole: float) -> float:
    """A zero denominator gives 0."""
    return part / whole if whole else 0.0


def f1(tp: int, fp: int, fn: int) -> float:
    """2TP / (2TP + FP + FN). It is one division, so equal fractions are equal numbers."""
    return ratio(2 * tp, 2 * tp + fp + fn)


def harmonic_mean(precision: float, recall: float) -> float:
    """2PR / (P + R): the F1 of a P and an R that are averages, and so have no counts."""
    return ratio(2 * precision * recall, precision + recall)


def average_precision(ranking: Sequence[str], relevant: Set[str]) -> float:
    """Precision at each correct rank, summed, over the number of relevant codes."""
    ranks = (rank for rank, code in enumerate(islice(ranking, MAP_DEPTH), start=1) if code in relevant)
    return ratio(fsum(hits / rank for hits, rank in enumerate(ranks, start=1)), len(relevant))


def macro_f1(tp: Counter[Hashable], fp: Counter[Hashable], fn: Counter[Hashable]) -> float:
    """The harmonic mean of P averaged over the predicted classes and R averaged over the gold's."""
    return harmonic_mean(_mean_share(tp, tp + fp), _mean_share(tp, tp + fn))


def _mean_share(parts: Counter[Hashable], wholes: Counter[Hashable]) -> float:
    # fsum is exact, so the order of the classes can't reach the last digit.
    return ratio(fsum(parts[name] / whole for name, whole in wholes.items()), len(wholes))
