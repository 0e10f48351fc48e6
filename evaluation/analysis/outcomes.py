"""The scorer's TPs, FPs and FNs, with the FN and the FP of one mistake put together and named."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import chain
from typing import Any, NamedTuple, Self

from ..matching.mentions import Matching, match_document
from ..matching.selection import document_codes, scored_ranking, select_mentions
from ..model.annotations import Annotations, Mention, overlap_of, text_at
from ..model.icd import family_of, wrong_parts
from ..model.labels import label_spellings, scored_label
from ..model.settings import Kind, Settings
from ..scoring import as_scored

MAX_TEXT = 500
"""An outcome quotes no more, or a run of whole-document spans would copy each text many times over."""


class Verdict(StrEnum):
    MISSED = "missed"
    SPURIOUS = "spurious"
    BOUNDARY = "boundary"
    WRONG_LABEL = "wrong-label"
    WRONG_CODE = "wrong-code"
    CORRECT = "correct"

    @property
    def caption(self) -> str:
        return self.replace("-", " ").capitalize()


ERRORS: Mapping[Kind, tuple[Verdict, ...]] = {
    Kind.NER: (Verdict.MISSED, Verdict.SPURIOUS, Verdict.BOUNDARY, Verdict.WRONG_LABEL),
    Kind.NORM: (Verdict.MISSED, Verdict.SPURIOUS, Verdict.BOUNDARY, Verdict.WRONG_CODE),
    Kind.CODING: (Verdict.MISSED, Verdict.SPURIOUS, Verdict.WRONG_CODE),
}


class Outcome(NamedTuple):
    """A TP; or else an FN if it has a gold mention, and an FP if it has a prediction.

    A mention's text is the document's at its span. In Coding, a mention has one code and nothing else.
    """

    verdict: Verdict
    gold: Mention | None
    prediction: Mention | None
    rank: int | None = None
    """In Coding, the prediction's place in the scored ranking."""

    @property
    def tp(self) -> bool:
        return self.verdict == Verdict.CORRECT

    @property
    def fp(self) -> bool:
        return not self.tp and self.prediction is not None

    @property
    def fn(self) -> bool:
        return not self.tp and self.gold is not None

    @property
    def mention(self) -> Mention:
        """The gold's, or failing that the run's."""
        return next(filter(None, (self.gold, self.prediction)))

    @classmethod
    def from_json(cls, row: Sequence[Any]) -> Self:
        verdict, *sides, rank = row
        gold, prediction = (
            side and Mention(side[0], tuple(map(tuple, side[1])), side[2], tuple(side[3])) for side in sides
        )
        return cls(Verdict(verdict), gold, prediction, rank)


Outcomes = dict[str, list[Outcome]]
"""For each gold document, in the order of its text or of the run's ranking."""


def judge_run(
    gold: Annotations, run: Annotations, settings: Settings, texts: Mapping[str, str] | None = None
) -> Outcomes:
    """They add up to the TP, FP and FN of the standard rules, with no code left out.

    The other rule sets count some predictions twice and others never, so their totals name no errors.
    """
    gold, run, settings = as_scored(gold, run, settings)
    if settings.kind == Kind.CODING:
        resolve = scored_label(settings)
        return {
            document: _judge_ranking(
                document_codes(gold, document, resolve),
                scored_ranking(document_codes(run, document, resolve), settings, None),
            )
            for document in gold.documents
        }
    expected, predicted = (select_mentions(side, gold.documents, settings) for side in (gold, run))
    spellings = label_spellings(settings, gold, run)
    outcomes = {}
    for document in gold.documents:
        text = texts.get(document) if texts else None
        found = _judge_matching(match_document(expected[document], predicted[document], settings), settings)
        shown = (
            Outcome(verdict, _as_shown(one, spellings, text), _as_shown(other, spellings, text))
            for verdict, one, other, _ in found
        )
        outcomes[document] = sorted(shown, key=lambda outcome: (outcome.mention.span, outcome.gold is None))
    return outcomes


def every_outcome(outcomes: Outcomes) -> Iterator[Outcome]:
    return chain.from_iterable(outcomes.values())


def _as_shown(mention: Mention | None, spellings: Mapping[str, str], text: str | None) -> Mention | None:
    if mention is None:
        return None
    return Mention(spellings[mention.label], mention.span, text_at(mention, text)[:MAX_TEXT], mention.codes)


def _judge_matching(matching: Matching, settings: Settings) -> Iterator[Outcome]:
    """Pair FNs with FPs one to one: on the same span first, then by agreeing otherwise, then by overlap."""
    is_ner = settings.kind == Kind.NER
    misnamed = Verdict.WRONG_LABEL if is_ner else Verdict.WRONG_CODE
    as_ner = replace(settings, kind=Kind.NER)

    def spans_match(gold: Mention, prediction: Mention) -> bool:
        # The scorer is asked, since under near or nested matching they needn't be equal.
        return bool(match_document([gold], [prediction._replace(label=gold.label)], as_ner).hits)

    def agree(gold: Mention, prediction: Mention) -> bool:
        return gold.label == prediction.label if is_ner else prediction.codes[0] in gold.codes

    missed, spurious = dict(enumerate(matching.missed)), dict(enumerate(matching.spurious))
    candidates = sorted(
        (not spans_match(gold, prediction), not agree(gold, prediction), -overlap, i, j)
        for i, gold in missed.items()
        for j, prediction in spurious.items()
        if (overlap := overlap_of(gold.span, prediction.span)) or gold.span == prediction.span
    )
    for other_span, _, _, i, j in candidates:
        if i in missed and j in spurious:
            yield Outcome(Verdict.BOUNDARY if other_span else misnamed, missed.pop(i), spurious.pop(j))

    yield from (Outcome(Verdict.CORRECT, gold, prediction) for gold, prediction in matching.hits)
    yield from (Outcome(Verdict.MISSED, gold, None) for gold in missed.values())
    gold_spans = {gold.span for gold in chain(matching.missed, (gold for gold, _ in matching.hits))}
    for prediction in spurious.values():
        # A further guess at a gold span has invented no mention.
        yield Outcome(misnamed if prediction.span in gold_spans else Verdict.SPURIOUS, None, prediction)


def _judge_ranking(relevant: Iterable[str], ranking: Sequence[str]) -> list[Outcome]:
    """A wrong code stands for a missed one of its family: the best ranked takes the closest."""
    gold = set(relevant)
    missed: dict[str | None, list[str]] = defaultdict(list)
    for code in sorted(gold.difference(ranking)):
        missed[family_of(code)].append(code)
    outcomes = []
    for rank, code in enumerate(ranking, start=1):
        if code in gold:
            outcomes.append(Outcome(Verdict.CORRECT, code_alone(code), code_alone(code), rank))
        elif (family := family_of(code)) and (close := missed.get(family)):
            closest = min(close, key=lambda each: len(wrong_parts(each, code) or ()))
            close.remove(closest)
            outcomes.append(Outcome(Verdict.WRONG_CODE, code_alone(closest), code_alone(code), rank))
        else:
            outcomes.append(Outcome(Verdict.SPURIOUS, None, code_alone(code), rank))
    left = sorted(chain.from_iterable(missed.values()))
    return outcomes + [Outcome(Verdict.MISSED, code_alone(code), None) for code in left]


def code_alone(code: str) -> Mention:
    return Mention("", (), "", (code,))
