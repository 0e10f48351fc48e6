"""Which mentions and codes take part in a score, and in what form."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from ..model.annotations import Annotations, Mention, Span
from ..model.ids import code_key, is_valid
from ..model.labels import scored_label
from ..model.settings import Settings
from .preparation import prepared

# A run repeats a few codes millions of times. The bound is for one that doesn't.
cached_code_key = lru_cache(maxsize=2**16)(code_key)


def select_mentions(
    annotations: Annotations, documents: Iterable[str], settings: Settings
) -> dict[str, list[Mention]]:
    """Each document's mentions that have a scored label, with the label's key in place of its spelling."""
    resolve = scored_label(settings)
    return {
        document: [
            Mention(key, span, text, codes, other_ids)
            for label, span, text, codes, other_ids in annotations.mentions.get(document, ())
            if (key := resolve(label)) is not None
        ]
        for document in documents
    }


def without_code(mentions: Sequence[Mention], code: str) -> list[Mention]:
    key = code_key(code)
    return [
        Mention(label, span, text, tuple([code for code in codes if cached_code_key(code) != key]))
        for label, span, text, codes, _ in mentions
    ]


def rank_codes(mentions: Iterable[Mention]) -> list[str]:
    """The codes of a document's mentions: the most frequent first, then by first span."""
    spellings: dict[tuple[Span, str], str] = {
        (mention.span, cached_code_key(code)): code for mention in mentions for code in mention.codes
    }
    frequency = Counter(key for _, key in spellings)
    by_first_span: dict[str, str] = {}
    for span, key in sorted(spellings):
        by_first_span.setdefault(key, spellings[span, key])
    return [by_first_span[key] for key in sorted(by_first_span, key=lambda key: -frequency[key])]


def document_codes(
    annotations: Annotations, document: str, resolve: Callable[[str], str | None]
) -> list[str]:
    """The keys of a document's codes, in rank order and without repeats."""
    codes = annotations.rankings.get(document)
    if codes is None:
        mentions = annotations.mentions.get(document, ())
        codes = rank_codes(mention for mention in mentions if resolve(mention.label) is not None)
    return list(dict.fromkeys(map(cached_code_key, codes)))


def scored_ranking(keys: Iterable[str], settings: Settings, without: str | None) -> list[str]:
    """What is left of a ranking to score. A code that is removed takes up no rank."""
    left_out = None if without is None else code_key(without)
    ranking = [key for key in keys if key != left_out and is_valid(key, settings.valid_codes)]
    return ranking[: settings.max_depth]


def gold_codes(gold: Annotations, settings: Settings) -> set[str]:
    """The keys of all the codes that take part in a score."""
    gold, resolve = prepared(gold, settings, gold=True), scored_label(settings)
    mentions = (mention for rows in gold.mentions.values() for mention in rows)
    codes = {code for mention in mentions if resolve(mention.label) is not None for code in mention.codes}
    return set(map(code_key, codes.union(*gold.rankings.values())))
