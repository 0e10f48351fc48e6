"""Adding up documents' counts, and turning the sums into scores."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import chain
from math import fsum
from typing import Any

from ..model.document import Document
from ..model.metric import Metric, Totals
from ..model.result import Columns, Scores
from .formulas import count_matches


class CountTable:
    """The counts of some metrics, for as many documents as are added."""

    def __init__(self, metrics: Collection[Metric]) -> None:
        self._metrics = metrics
        # Metrics that share a function share its counts, and it is called once.
        self._kept = dict.fromkeys([count_matches, *(m.count for m in metrics if not m.no_interval)])
        self._sums = {m.count: Counter[Any]() for m in metrics if m.count not in self._kept}
        self._rows: list[dict[str, float]] = []

    def add(self, gold: Document, run: Document) -> None:
        row: dict[str, float] = {}
        for count in self._kept:
            counts = count(gold, run)
            if shared := row.keys() & counts.keys():
                raise ValueError(
                    f"Two metrics each count {min(shared)!r}. Rename one, or share the function."
                )
            row.update(counts)
        self._rows.append(row)
        for count, sums in self._sums.items():
            sums.update(count(gold, run))

    def columns(self) -> dict[str, list[float]]:
        names = dict.fromkeys(chain.from_iterable(self._rows))
        return {name: [row.get(name, 0) for row in self._rows] for name in names}

    def scores(self) -> Scores:
        totals = totals_of(self.columns())
        figures = {m.key: float(m.value(self._sums.get(m.count, totals))) for m in self._metrics}
        return figures | {name: int(totals[name]) for name in ("tp", "fp", "fn")}


def totals_of(columns: Columns) -> Totals:
    """Sum each count exactly, so that the order of the documents can't reach the last digit."""
    return defaultdict(float, {name: fsum(values) for name, values in columns.items()})
