"""A gold or a run that is given as Python objects. It passes the same checks as one in files.

A finding's `file` is then the document, and its `line` the place in the document's list, from 1.
"""

from collections.abc import Iterable, Mapping, Set
from operator import index
from typing import Any

from ..checks.annotations import Checks
from ..checks.offsets import check_offsets
from ..formats.parsed import Parsed, ParsedDocument
from ..model.annotations import Annotations, Content, Mention
from ..model.findings import Finding
from ..model.limits import Limits
from ..model.settings import Settings
from ..model.wording import counted, listed, shorten, with_nearest
from ..sources.finding_collector import FindingCollector, Place, Problem
from ..sources.paths import document_name, tidy_path
from . import Gold, Source

Item = Mention | tuple[int, int, str] | tuple[int, int, str, str] | Mapping[str, Any] | str
Data = Mapping[str, Iterable[Item]]
"""Each document's mentions, or its codes in rank order."""

_UNREADABLE = Problem("unreadable-item", "item", "items", "{count} can't be read. Here, {first}.", True)
_FORMS = "a Mention, (start, end, label), (start, end, label, code) or a dict with those keys"


def read_gold_data(data: Data, settings: Settings, texts: Mapping[str, str], *, trust_offsets: bool) -> Gold:
    parsed = _parse(data, settings, None)
    checks = Checks(parsed)
    checks.run(texts)
    check_offsets(parsed, texts, trusted=trust_offsets)
    _refuse_if_nothing_is_left(checks, "gold")
    return Gold(parsed.annotations(), texts, parsed.findings.close())


def read_run_data(
    data: Data, settings: Settings, documents: Mapping[str, str | None]
) -> tuple[Annotations, tuple[Finding, ...]]:
    parsed = _parse(data, settings, documents)
    checks = Checks(parsed)
    checks.run(documents)
    check_offsets(parsed, documents)
    _check_documents(parsed, documents.keys())
    # A model may predict nothing in its first epochs. That is a score of 0, and no reason to stop training.
    if checks.mentions or checks.coded:
        _refuse_if_nothing_is_left(checks, "run")
    return parsed.annotations(), parsed.findings.close()


def name_of(document: object) -> str:
    """Give a document's name. As in a table, `texts/caso1.txt` names the document `caso1`."""
    return document_name(tidy_path(str(document).strip()))


def _parse(data: Data, settings: Settings, known: Mapping[str, str | None] | None) -> Parsed:
    limits = Limits()
    parsed = Parsed(
        settings, limits, FindingCollector(Source("", [], limits, [])), known=known, is_gold=known is None
    )
    keys: dict[str, str] = {}
    for key, items in data.items():
        name = name_of(key)
        if keys.setdefault(name, key) != key:
            parsed.findings.note(_UNREADABLE, Place(name), f"{keys[name]!r} and {key!r} name one document")
        elif isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
            parsed.findings.note(_UNREADABLE, Place(name), f"{_show(items)} stands where a list is expected")
        elif isinstance(items, Set) and known is not None and any(isinstance(item, str) for item in items):
            parsed.findings.note(_UNREADABLE, Place(name), "a set has no order. Give a list, best code first")
        elif document := parsed.document(name, name):
            _fill(document, items, parsed)
    coded = [document for document in parsed.documents.values() if document.ranking]
    parsed.ranked = bool(coded)
    if coded and any(document.mentions for document in parsed.documents.values()):
        parsed.findings.note(
            _UNREADABLE, Place(coded[0].file), "codes stand among mentions. Give one or the other"
        )
        parsed.findings.close()
    return parsed


def _fill(document: ParsedDocument, items: Iterable[Item], parsed: Parsed) -> None:
    for number, item in enumerate(items, start=1):
        try:
            if Content.RANKINGS in parsed.settings.kind.reads and not isinstance(
                item, tuple | list | Mapping
            ):
                document.ranking.append(_text(item, "code"))
            else:
                mention = _mention(item)
                if not (span := parsed.span(list(mention.span), Place(document.file, number), mention.text)):
                    continue
                document.mentions.append(mention._replace(span=span))
        except ValueError as error:
            parsed.findings.note(_UNREADABLE, Place(document.file, number), str(error))
        else:
            document.lines.append(number)


def _mention(item: object) -> Mention:
    label: object
    span: object
    text: object
    codes: object
    other_ids: object = None
    match item:
        case Mention(label, span, text, codes, other_ids):
            pass
        case {"start": start, "end": end, "label": label, **rest}:
            span, text, codes = [(start, end)], rest.get("text", ""), rest.get("code")
        case (start, end, label):
            span, text, codes = [(start, end)], "", None
        case (start, end, label, codes):
            span, text = [(start, end)], ""
        case _:
            raise ValueError(f"{_show(item)} is not {_FORMS}")
    if not isinstance(text, str):
        raise ValueError(f"the text {_show(text)} must be a string")
    return Mention(_text(label, "label"), _fragments(span), text, _codes(codes), _codes(other_ids))


def _codes(codes: object) -> tuple[str, ...]:
    every_code = codes if isinstance(codes, tuple | list) else [codes]
    return tuple(_text(code, "code") for code in every_code if code is not None and code != "")


def _fragments(span: Any) -> tuple[tuple[int, int], ...]:
    try:
        fragments = tuple((index(start), index(end)) for start, end in span)
    except (TypeError, ValueError):
        fragments = ()
    if not fragments or min(map(min, fragments)) < 0:
        raise ValueError(f"the span {_show(span)} must be (start, end) pairs of whole numbers from 0 up")
    return fragments


def _text(value: object, what: str) -> str:
    # A number can't stand in for a code: 007 and 8140.30 have lost digits by then.
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"the {what} {_show(value)} must be a string that isn't empty")
    return value.strip()


def _show(value: object) -> str:
    return shorten(repr(value))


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
