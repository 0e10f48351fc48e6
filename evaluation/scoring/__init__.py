"""From a gold and a run, both already read, to scores."""

from collections.abc import Mapping

from ..matching.preparation import as_scored
from ..model.annotations import Annotations
from ..model.result import ALL, METRICS, Counts, Result, Scores, summarise, variant_name
from ..model.settings import Kind, Settings, why_invalid
from .coding import score_rankings
from .mentions import score_mentions
from .rule_sets import RULE_SETS

__all__ = [
    "ALL",
    "METRICS",
    "SCORER_VERSION",
    "Counts",
    "Result",
    "Scores",
    "as_scored",
    "score_run",
    "summarise",
    "variant_name",
]

SCORER_VERSION: int = 1
"""Raise it with any change to reading or scoring that can give a stored run another score."""


def score_run(
    gold: Annotations, run: Annotations, settings: Settings, texts: Mapping[str, str] | None = None
) -> Result:
    """Score the gold's documents, and no others. The texts only name the classes of NER's macro F1."""
    if reason := why_invalid(settings):
        raise ValueError(reason)
    gold, run, settings = as_scored(gold, run, settings)
    gold, run = (RULE_SETS[settings.rules].prepare(side, settings) for side in (gold, run))
    if settings.kind == Kind.CODING:
        return score_rankings(gold, run, settings)
    return score_mentions(gold, run, settings, texts or {})
