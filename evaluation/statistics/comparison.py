"""Two runs side by side: how far apart they are, how sure that is, and on which documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .bootstrap import Interval, difference_interval, intervals
from .holm import ALPHA
from .metrics import FN, FP, metric_of, stack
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


def compare_counts(first: ArrayLike, second: ArrayLike, metric: str, documents: Sequence[str]) -> Comparison:
    """`documents` names the rows of the counts."""
    counts = stack([first, second])
    of_first, of_second = metric_of(counts.sum(axis=1), metric).tolist()
    first_interval, second_interval = intervals([first, second], metric)

    scores = metric_of(counts, metric).round(12)
    errors = (counts[..., FP] + counts[..., FN]).astype(int)
    leads = scores[0] - scores[1]
    fewer_errors = errors[1] - errors[0]
    if metric in ("f1", "precision"):
        # With nothing found, both score 0 however much they made up, yet the overall figure pays for it.
        leads = np.where(scores.any(axis=0), leads, counts[1, :, FP] - counts[0, :, FP])
    # An error weighs the same in any document, but in MAP a document weighs the same at any length.
    margins = np.abs(leads) if metric == "map" else fewer_errors * np.sign(leads)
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
