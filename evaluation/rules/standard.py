"""The standard rules: nothing is gained by repeating, skipping or guessing."""

from collections.abc import Sequence, Set

from ..matching.mentions import Matching, match_document
from ..metrics.formulas import average_precision
from ..model.annotations import Mention
from ..model.result import Counts
from ..model.settings import Settings


def count_mentions(
    gold: Sequence[Mention], run: Sequence[Mention], settings: Settings
) -> tuple[Counts, Matching]:
    matching = match_document(gold, run, settings)
    return Counts(len(matching.hits), len(matching.spurious), len(matching.missed)), matching


def count_codes(relevant: Set[str], ranking: Sequence[str]) -> Counts:
    tp = sum(code in relevant for code in ranking)
    return Counts(
        tp=tp,
        fp=len(ranking) - tp,
        fn=len(relevant) - tp,
        average_precision=average_precision(ranking, relevant),
        ranked=int(bool(relevant)),
    )
