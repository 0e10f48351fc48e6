"""Which mentions and codes take part in a score, and in what form."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from ..model.annotations import Annotations, Mention, Span
from ..model.document import Document
from ..model.ids import code_key, is_valid
from ..model.labels import scored_label
from ..model.settings import Settings
from .preparation import prepared

# A run repeats a few codes millions of times. The bound is for one that doesn't.
cached_code_key = lru_cache(maxsize=2**16)(code_key)


def documents_of(
    annotations: Annotations, names: Iterable[str], settings: Settings, texts: Mapping[str, str]
) -> Iterator[Document]:
    """Give one document at a time, so that a run of millions of rows is never copied."""
    resolve = scored_label(settings)
    for name in names:
        mentions = [
            Mention(key, span, text, codes, other_ids)
            for label, span, text, codes, other_ids in annotations.mentions.get(name, ())
            if (key := resolve(label)) is not None
        ]
        yield Document(name, texts.get(name), mentions, annotations.rankings.get(name, ()), settings)


def paired_documents(
    gold: Annotations, run: Annotations, settings: Settings, texts: Mapping[str, str]
) -> Iterator[tuple[Document, Document]]:
    """Pair each of the gold's documents with the run's, which may be empty."""
    expected, predicted = (documents_of(side, gold.documents, settings, texts) for side in (gold, run))
    return zip(expected, predicted, strict=True)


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


def document_codes(document: Document) -> list[str]:
    """Give the keys of a document's codes, or else of its mentions', in rank order and without repeats."""
    return list(dict.fromkeys(map(cached_code_key, document.codes or rank_codes(document.mentions))))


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
