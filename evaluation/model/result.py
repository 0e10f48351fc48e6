"""Per-document counts, and the scores that are built from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import fsum
from typing import Any, NamedTuple

from ..metrics.formulas import f1, ratio
from .findings import Finding
from .settings import Kind

Scores = dict[str, float]
"""Unrounded metrics, and the whole numbers `tp`, `fp` and `fn`."""

ALL = "all"
"""The variant that leaves no code out."""

METRICS: Mapping[Kind, tuple[str, ...]] = {
    Kind.NER: ("precision", "recall", "f1", "macro_f1"),
    Kind.NORM: ("precision", "recall", "f1", "macro_f1"),
    Kind.CODING: ("map", "precision", "recall", "f1", "codes_per_document"),
}


class Counts(NamedTuple):
    """What one document adds to a score."""

    tp: int
    fp: int
    fn: int
    average_precision: float = 0.0
    ranked: int = 0
    """1 if the document enters MAP."""


@dataclass(frozen=True, repr=False)
class Result:
    scores: dict[str, Scores]
    """By variant: "all", then "without 8000/6" and the like."""
    labels: dict[str, Scores]
    """For NER and Norm, the scores that each label gets when it is scored alone."""
    documents: list[str]
    """The gold's documents, sorted."""
    counts: dict[str, list[Counts]]
    """By variant, one row for each of `documents`."""
    warnings: tuple[Finding, ...] = ()
    """What reading the run found. `score_run` reads nothing, and leaves it empty."""

    def __getitem__(self, metric: str) -> float:
        return self.scores[ALL][metric]

    def __repr__(self) -> str:
        return f"Result(scores={self.scores}, warnings={[warning.kind for warning in self.warnings]})"

    def to_json(self) -> dict[str, Any]:
        return {
            "scores": self.scores,
            "labels": self.labels,
            "warnings": [warning.to_json() for warning in self.warnings],
            "errors": [],
        }


def variant_name(without: str | None) -> str:
    return ALL if without is None else f"without {without}"


def summarise(rows: Sequence[Counts], kind: Kind) -> Scores:
    """Micro-averaged P, R and F1 of some documents, and for Coding their MAP."""
    tp = sum(row.tp for row in rows)
    fp = sum(row.fp for row in rows)
    fn = sum(row.fn for row in rows)
    scores: Scores = {"precision": ratio(tp, tp + fp), "recall": ratio(tp, tp + fn), "f1": f1(tp, fp, fn)}
    if kind == Kind.CODING:
        scores["map"] = ratio(fsum(row.average_precision for row in rows), sum(row.ranked for row in rows))
        scores["codes_per_document"] = ratio(tp + fp, len(rows))
    return scores | {"tp": tp, "fp": fp, "fn": fn}
