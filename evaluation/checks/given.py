"""Check a run's mentions against those that teams were given."""

from ..formats.parsed import Parsed
from ..model.annotations import Entities, offsets_of
from ..sources.finding_collector import Place, Problem

_NOT_GIVEN = Problem(
    "unknown-mention",
    "row is",
    "rows are",
    "{count} left out for a span that wasn't given, here {first}. Copy the offsets of the given mentions.",
)
_UNANSWERED = Problem(
    "missing-mention",
    "given mention has",
    "given mentions have",
    "{count} no code, here {first}. Each counts as wrong.",
)


def check_given(parsed: Parsed, given: Entities, whole: Place) -> None:
    """Warn of spans on one side only, and refuse a run that has codes, but none for a given span."""
    answers = coded = 0
    for name in sorted(given.keys() | parsed.documents.keys()):
        spans, answered = {each.span for each in given.get(name, {}).values()}, set()
        if document := parsed.documents.get(name):
            for index, mention in enumerate(document.mentions):
                coded += bool(mention.codes)
                if mention.span not in spans:
                    parsed.findings.note(
                        _NOT_GIVEN, document.place(index), f"{offsets_of(mention.span)} in {name}"
                    )
                elif mention.codes:
                    answered.add(mention.span)
        answers += len(answered)
        for span in sorted(spans - answered):
            parsed.findings.note(_UNANSWERED, whole, f"{offsets_of(span)} in {name}")
    if coded and not answers:
        message = "The run has nothing to score: none of its spans is among the given mentions."
        parsed.findings.add("nothing-to-score", message, whole, refuses=True)
