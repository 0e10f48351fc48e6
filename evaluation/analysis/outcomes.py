"""Judging a whole run, document by document."""

from collections.abc import Mapping
from functools import partial

from ..matching.preparation import as_scored
from ..matching.selection import paired_documents
from ..model.annotations import Annotations, Mention
from ..model.kind import Kind
from ..model.labels import label_spellings
from ..model.outcomes import Outcome, Outcomes
from ..model.settings import Settings

MAX_TEXT = 500
"""An outcome quotes no more, or a run of whole-document spans would copy each text many times over."""


def judge_run(
    gold: Annotations, run: Annotations, settings: Settings, texts: Mapping[str, str] | None = None
) -> Outcomes:
    """List each document's outcomes, which add up to the standard rules' TP, FP and FN with no code left out.

    The other rule sets count some predictions twice and others never, so their totals name no errors.
    """
    spellings, outcomes = label_spellings(settings, gold, run), {}
    for documents in paired_documents(*as_scored(gold, run, settings), texts or {}):
        expected, predicted = next(settings.kind.select(*documents))
        shown = partial(_as_shown, spellings=spellings, kind=settings.kind, text=expected.text)
        outcomes[expected.name] = [
            Outcome(verdict, shown(one), shown(other), rank)
            for verdict, one, other, rank in settings.kind.judge(expected, predicted)
        ]
    return outcomes


def _as_shown(
    mention: Mention | None, spellings: Mapping[str, str], kind: Kind, text: str | None
) -> Mention | None:
    if mention is None:
        return None
    label, span, words, codes, _ = kind.as_shown(mention, text)
    return Mention(spellings.get(label, label), span, words[:MAX_TEXT], codes)
