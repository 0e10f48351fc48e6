"""Which mentions and codes take part in a score, and in what form."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from ..annotations import Annotations, Mention, Span
from ..settings import Settings
from ..vocabulary import code_key, is_valid, label_key

_KEYS_KEPT = 2**16

# A run repeats a few codes millions of times. The bound is for one that doesn't.
cached_code_key = lru_cache(maxsize=_KEYS_KEPT)(code_key)


def label_resolver(settings: Settings) -> Callable[[str], str | None]:
    """A function from a label as written to the key that it is scored under, or None if it isn't scored."""
    aliases = {label_key(alias): label_key(label) for alias, label in settings.aliases.items()}
    scored = {aliases.get(key, key) for key in map(label_key, settings.labels)}

    @lru_cache(maxsize=_KEYS_KEPT)
    def resolve(label: str) -> str | None:
        key = label_key(label)
        key = aliases.get(key, key)
        return key if key in scored or not scored else None

    return resolve


def select_mentions(
    annotations: Annotations, documents: Iterable[str], settings: Settings
) -> dict[str, list[Mention]]:
    """Each document's mentions that have a scored label, with the label's key in place of its spelling."""
    resolve = label_resolver(settings)
    return {
        document: [
            Mention(key, span, text, codes)
            for label, span, text, codes in annotations.mentions.get(document, ())
            if (key := resolve(label)) is not None
        ]
        for document in documents
    }


def without_code(mentions: Sequence[Mention], code: str) -> list[Mention]:
    key = code_key(code)
    return [
        Mention(label, span, text, tuple([code for code in codes if cached_code_key(code) != key]))
        for label, span, text, codes in mentions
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
