"""Judging a whole run, document by document."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from ..matching.preparation import as_scored, prepared
from ..matching.selection import documents_of, paired_documents
from ..matching.vocabularies import namespaces_in, tell_apart
from ..model.annotations import Annotations, Mention, interner, new_mention
from ..model.document import Document
from ..model.labels import label_spellings
from ..model.outcomes import Outcome, Outcomes, Verdict
from ..model.settings import Settings

MAX_TEXT = 500
"""An outcome quotes no more, or a run of whole-document spans would copy each text many times over."""


def judge_run(
    gold: Annotations,
    run: Annotations,
    settings: Settings,
    texts: Mapping[str, str] | None = None,
    *,
    errors_only: bool = False,
) -> Outcomes:
    """List each document's outcomes, which add up to the standard rules' TP, FP and FN with no code left out.

    The other rule sets count some predictions twice and others never, so their totals name no errors.
    """
    pairs = paired_documents(*as_scored(gold, run, settings), texts or {})
    return {
        expected.name: [
            Outcome(verdict, one and shown(one), other and shown(other), rank)
            for verdict, one, other, rank in settings.kind.judge(expected, predicted)
            if not errors_only or verdict != Verdict.CORRECT
        ]
        for expected, predicted, shown in _selected(pairs, settings, label_spellings(settings, gold, run))
    }


def false_positives(
    gold: Annotations, runs: Iterable[Annotations], settings: Settings, texts: Mapping[str, str]
) -> Iterator[dict[str, list[Mention]]]:
    """Give the FPs among each run's outcomes. The gold is prepared once, as there may be thousands."""
    plain, unmapped = prepared(gold, settings, gold=True), replace(settings, mapping={})
    expected, used = list(documents_of(plain, plain.documents, unmapped, {})), namespaces_in(plain)
    for run in runs:
        scored, predicted = tell_apart(plain, prepared(run, settings, gold=False), used)
        pairs = paired_documents(scored, predicted, unmapped, texts, expected if scored is plain else ())
        yield {
            one.name: list(map(shown, settings.kind.false_positives(one, other)))
            for one, other, shown in _selected(pairs, settings, label_spellings(settings, gold, run))
        }


def _selected(
    pairs: Iterable[tuple[Document, Document]], settings: Settings, spellings: Mapping[str, str]
) -> Iterator[tuple[Document, Document, Callable[[Mention], Mention]]]:
    """Give both sides of each document as they are scored, and what shows a mention of it."""
    shared = interner()

    def shown(text: str | None, mention: Mention) -> Mention:
        label, span, words, codes, _ = settings.kind.as_shown(mention, text)
        return new_mention((spellings.get(label, label), span, shared(words[:MAX_TEXT]), shared(codes), ()))

    for documents in pairs:
        expected, predicted = next(settings.kind.select(*documents))
        yield expected, predicted, partial(shown, expected.text)
