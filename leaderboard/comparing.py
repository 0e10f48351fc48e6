"""Two runs of a board, side by side. A page asks, and a worker answers."""

from dataclasses import asdict
from typing import Any

from django.db import transaction

from challenges.errors import NotAllowed
from challenges.models import SubtrackGold
from challenges.stored import annotations_of
from evaluation.statistics import ALPHA, compare_counts
from jobs.execution.claims import Claim
from jobs.handlers import queue_job
from jobs.models import Queue
from submissions.visibility import Visibility

from .models import Comparison
from .ranking import BoardEntry
from .resampling import counts_of

MOST_WAITING = 50
"""Any visitor may ask for a comparison, so the queue that they can make is bounded."""
DOCUMENTS_KEPT = 15


@transaction.atomic
def request_comparison(
    *, gold: SubtrackGold, first: BoardEntry, second: BoardEntry, variant: str, metric: str
) -> Comparison:
    comparison, is_new = Comparison.objects.get_or_create(
        gold=gold, first=first.counts_digest, second=second.counts_digest, variant=variant, metric=metric
    )
    if is_new:
        if Comparison.objects.filter(result__isnull=True).count() > MOST_WAITING:
            raise NotAllowed("Many comparisons are waiting. Try again in a minute.")
        scope = gold.subtrack.challenge.job_scope
        queue_job("compare_runs", queue=Queue.BULK, scope=scope, comparison_id=comparison.pk)
    return comparison


def compare_runs(claim: Claim, *, comparison_id: int) -> None:
    comparison = Comparison.objects.get(pk=comparison_id)
    gold = comparison.gold
    first, second = counts_of([comparison.first, comparison.second], gold.variants.index(comparison.variant))
    result = compare_counts(first, second, comparison.metric, annotations_of(gold).documents)
    comparison.result = asdict(result) | {
        "documents_won": [
            {"count": len(wins), "clearest": [win._asdict() for win in wins[:DOCUMENTS_KEPT]]}
            for wins in result.documents_won
        ]
    }
    with claim.finishing():
        comparison.save(update_fields=["result"])


def forget_comparison(*, comparison_id: int) -> None:
    """A comparison that failed is made again when somebody next asks."""
    Comparison.objects.filter(pk=comparison_id).delete()


def see_comparison(comparison: Comparison, visibility: Visibility) -> dict[str, Any] | None:
    """What a person who sees the board may see of it. Documents tell the scored ones from the background."""
    result = comparison.result
    if result is None:
        return None
    seen = {
        "scores": list(map(visibility.figure, result["scores"])),
        "intervals": [list(map(visibility.figure, bounds)) for bounds in result["intervals"]],
        "difference": visibility.figure(result["difference"]),
        "interval": list(map(visibility.figure, result["interval"])),
        "p_value": result["p_value"],
        "is_significant": result["p_value"] <= ALPHA,
        "is_second_better": result["difference"] < 0,
    }
    return seen | {
        name: result[name] for name in ("documents_won", "documents_level") if visibility.can_see_gold
    }
