"""Judging a whole run, document by document."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from ..matching.preparation import as_scored
from ..matching.selection import paired_documents
from ..model.annotations import Annotations, Mention, interner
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
    return {
        expected.name: [
            Outcome(verdict, one and shown(one), other and shown(other), rank)
            for verdict, one, other, rank in settings.kind.judge(expected, predicted)
            if not errors_only or verdict != Verdict.CORRECT
        ]
        for expected, predicted, shown in _documents(gold, run, settings, texts or {})
    }


def false_positives(
    gold: Annotations, run: Annotations, settings: Settings, texts: Mapping[str, str]
) -> dict[str, list[Mention]]:
    """Give the FPs among the outcomes of `judge_run`, in half the time."""
    return {
        expected.name: list(map(shown, settings.kind.false_positives(expected, predicted)))
        for expected, predicted, shown in _documents(gold, run, settings, texts)
    }


def _documents(
    gold: Annotations, run: Annotations, settings: Settings, texts: Mapping[str, str]
) -> Iterator[tuple[Document, Document, Callable[[Mention], Mention]]]:
    """Give both sides of each document as they are scored, and what shows a mention of it."""
    spellings, shared = label_spellings(settings, gold, run), interner()

    def shown(text: str | None, mention: Mention) -> Mention:
        label, span, words, codes, _ = settings.kind.as_shown(mention, text)
        return Mention(spellings.get(label, label), span, shared(words[:MAX_TEXT]), shared(codes))

    for documents in paired_documents(*as_scored(gold, run, settings), texts):
        expected, predicted = next(settings.kind.select(*documents))
        yield expected, predicted, partial(shown, expected.text)
