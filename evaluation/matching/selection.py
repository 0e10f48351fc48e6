"""Which mentions and codes take part in a score, and in what form."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import filterfalse

from ..model.annotations import Annotations, Mention, Span
from ..model.document import Document
from ..model.ids import cached_code_key, code_key, is_valid, keys_meant_by
from ..model.labels import scored_label
from ..model.settings import Settings
from .preparation import prepared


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


def rank_codes(mentions: Iterable[Mention], key_of: Callable[[str], str] = cached_code_key) -> list[str]:
    """Give the codes of a document's mentions: the most frequent first, then by first span."""
    spellings: dict[tuple[Span, str], str] = {
        (mention.span, key_of(code)): code for mention in mentions for code in mention.codes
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
    """Give what is left of a ranking to score. A code that is removed takes up no rank."""
    kept = keys if without is None else filterfalse(keys_meant_by(without), keys)
    ranking = [key for key in kept if is_valid(key, settings.valid_codes)]
    return ranking[: settings.max_depth]


def gold_codes(gold: Annotations, settings: Settings) -> set[str]:
    """Give the keys of all the codes that take part in a score."""
    gold, resolve = prepared(gold, settings, gold=True), scored_label(settings)
    mentions = {
        name: [m for m in rows if resolve(m.label) is not None] for name, rows in gold.mentions.items()
    }
    return set(map(code_key, Annotations(mentions, gold.rankings).codes))
