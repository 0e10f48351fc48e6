"""The counting of Cantemist's official scorer, for reproducing published figures. It can be gamed."""

from collections import Counter
from collections.abc import Sequence, Set

from ..matching.mentions import Matching, match_document
from ..model.annotations import Mention
from ..model.result import Counts
from ..model.settings import Kind, Settings
from . import standard


def count_mentions(
    gold: Sequence[Mention], run: Sequence[Mention], settings: Settings
) -> tuple[Counts, Matching]:
    """A repeat is a TP each time, but a span is one predicted mention whatever its repeats and codes.

    FP and FN are what is left of the predicted and the gold mentions, so repeats can drive them below 0.
    """
    # Norm codes compare as they are written.
    matching = match_document(gold, run, settings, code_key=str)
    if settings.kind == Kind.NER:
        lines = Counter((mention.label, mention.span) for mention in run)
        tp = sum(lines[hit.label, hit.span] for _, hit in matching.hits)
        predicted = len(lines)
    else:
        guesses = Counter((mention.span, code) for mention in run for code in mention.codes)
        tp = sum(guesses[hit.span, hit.codes[0]] for _, hit in matching.hits)
        predicted = len({span for span, _ in guesses})
    return Counts(tp, predicted - tp, len(matching.hits) + len(matching.missed) - tp), matching


def count_codes(relevant: Set[str], ranking: Sequence[str]) -> Counts:
    """MAP averages over the gold documents that the run answers."""
    counts = standard.count_codes(relevant, ranking)
    return counts if ranking else counts._replace(ranked=0)
