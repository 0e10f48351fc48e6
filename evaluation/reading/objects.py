"""A gold or a run that is given as Python objects. It passes the same checks as one in files.

A finding's `file` is then the document, and its `line` the place in the document's list, from 1.
"""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from ..checks.annotations import Checks
from ..checks.given import check_given
from ..checks.offsets import check_offsets
from ..formats.items import UNREADABLE_ITEM, read_items, settle_content, show
from ..formats.parsed import Parsed
from ..model.annotations import Annotations, Content, Entities, Mention, Relation
from ..model.findings import Finding
from ..model.limits import Limits
from ..model.settings import Settings
from ..model.wording import counted, listed, with_nearest
from ..sources.finding_collector import FindingCollector, Place
from ..sources.paths import document_named
from . import Gold, Source

Item = Mention | Relation | tuple[Any, ...] | Mapping[str, Any] | str
Data = Mapping[str, Iterable[Item]]
"""Each document's mentions, its codes in rank order, its relations or its class."""


def read_gold_data(
    data: Data,
    settings: Settings,
    texts: Mapping[str, str],
    *,
    trust_offsets: bool,
    mentions: Entities | None,
) -> Gold:
    parsed = _parse(data, settings, None, mentions)
    checks = Checks(parsed)
    checks.run(texts)
    check_offsets(parsed, texts, trusted=trust_offsets)
    _refuse_if_nothing_is_left(checks, "gold")
    return Gold(parsed.annotations(), texts, parsed.findings.close())


def read_run_data(
    data: Data, settings: Settings, documents: Mapping[str, str | None], given: Entities | None
) -> tuple[Annotations, tuple[Finding, ...]]:
    parsed = _parse(data, settings.for_run, documents, given)
    checks = Checks(parsed)
    checks.run(documents)
    check_offsets(parsed, documents)
    _check_documents(parsed, documents.keys())
    if given is not None and settings.kind.ranks_mentions:
        check_given(parsed, given, Place(None))
    # A model may predict nothing in its first epochs. That is a score of 0, and no reason to stop training.
    if checks.mentions or checks.coded:
        _refuse_if_nothing_is_left(checks, "run")
    return parsed.annotations(), parsed.findings.close()


def name_of(document: object) -> str:
    """Give a document's name. As in a table, `texts/caso1.txt` names the document `caso1`."""
    return document_named(str(document).strip())


def _parse(
    data: Data, settings: Settings, known: Mapping[str, str | None] | None, given: Entities | None
) -> Parsed:
    limits = Limits()
    findings = FindingCollector(Source("", [], limits, []))
    parsed = Parsed(settings, limits, findings, known=known, is_gold=known is None, given=given)
    keys: dict[str, str] = {}
    for key, items in data.items():
        name = name_of(key)
        if Content.CLASSES in settings.kind.reads and isinstance(items, str | Mapping):
            items = [items]
        if keys.setdefault(name, key) != key:
            findings.note(UNREADABLE_ITEM, Place(name), f"{keys[name]!r} and {key!r} name one document")
        elif isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
            findings.note(UNREADABLE_ITEM, Place(name), f"{show(items)} stands where a list is expected")
        elif isinstance(items, Set) and known is not None and any(isinstance(item, str) for item in items):
            findings.note(UNREADABLE_ITEM, Place(name), "a set has no order. Give a list, best code first")
        else:
            read_items(items, name, parsed)
    settle_content(parsed)
    return parsed


def _check_documents(parsed: Parsed, expected: Set[str]) -> None:
    missing = sorted(expected - parsed.documents.keys())
    if unknown := list(parsed.unknown):
        examples = with_nearest(unknown, missing)
        subject = counted(len(unknown), "document isn't", "documents aren't")
        parsed.findings.add(
            "unknown-document" if parsed.documents else "wrong-documents",
            f"{subject} among those expected, and can't be scored: {', '.join(examples)}. Check the keys.",
            Place(None),
            count=len(unknown),
            examples=examples,
            refuses=not parsed.documents,
        )
    if missing and not parsed.findings.refuses:
        message = (
            f"The run has no key for {counted(len(missing), 'document')}: {listed(missing)}. "
            "A missing key is scored as no predictions; give an empty list where that is what you mean."
        )
        parsed.findings.add("missing-document", message, Place(None), count=len(missing), examples=missing)


def _refuse_if_nothing_is_left(checks: Checks, what: str) -> None:
    if not checks.findings.refuses and (reason := checks.why_nothing_is_left()):
        checks.findings.add(
            "nothing-to-score", f"The {what} has nothing to score: {reason}.", Place(None), refuses=True
        )
