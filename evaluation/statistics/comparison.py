"""Two runs side by side: how far apart they are, how sure that is, and on which documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..metrics import METRICS
from .bootstrap import Interval, difference_interval, intervals
from .count_arrays import RunCounts, stack
from .holm import ALPHA
from .randomisation import p_value


class DocumentWin(NamedTuple):
    """A document on which two runs differ. Each pair is (first run, second run)."""

    document: str
    scores: tuple[float, float]
    errors: tuple[int, int]
    """FP + FN."""


@dataclass(frozen=True)
class Comparison:
    metric: str
    scores: tuple[float, float]
    intervals: tuple[Interval, Interval]
    difference: float
    """The first run's score less the second's."""
    interval: Interval
    """Of the difference."""
    p_value: float
    """Uncorrected: it is right for one comparison that was chosen beforehand."""
    documents_won: tuple[list[DocumentWin], list[DocumentWin]]
    """Where the first run is better, and where the second is, the clearest first."""
    documents_level: int

    @property
    def is_significant(self) -> bool:
        return self.p_value <= ALPHA


def compare_counts(first: RunCounts, second: RunCounts, metric: str, documents: Sequence[str]) -> Comparison:
    """Compare two runs. `documents` names the rows of the counts."""
    counts, value = stack([first, second], metric)
    of_first, of_second = value(counts.sum(axis=1)).tolist()
    first_interval, second_interval = intervals([first, second], metric)

    scores = value(counts).round(12)
    errors = np.array([np.add(run["fp"], run["fn"]) for run in (first, second)], dtype=int)
    # With nothing found, both score 0 however much they made up, yet the overall figure may pay for it.
    sums, gaps = counts.sum(axis=1, keepdims=True), counts[1] - counts[0]
    effects = (value(sums[0]) - value(sums[0] + gaps) + value(sums[1] - gaps) - value(sums[1])).round(12)
    leads = np.where(scores.any(axis=0), scores[0] - scores[1], effects)
    # Unless documents weigh the same at any length, an error weighs the same in any document.
    margins = np.abs(leads) if METRICS[metric].is_document_mean else (errors[1] - errors[0]) * np.sign(leads)
    won: tuple[list[DocumentWin], list[DocumentWin]] = ([], [])
    rows = list(zip(documents, map(tuple, scores.T.tolist()), map(tuple, errors.T.tolist()), strict=True))
    for index in np.argsort(-margins, kind="stable"):
        if leads[index]:
            won[int(leads[index] < 0)].append(DocumentWin(*rows[index]))

    return Comparison(
        metric=metric,
        scores=(of_first, of_second),
        intervals=(first_interval, second_interval),
        difference=of_first - of_second,
        interval=difference_interval(first, second, metric),
        p_value=p_value(first, second, metric),
        documents_won=won,
        documents_level=int(np.count_nonzero(leads == 0)),
    )
