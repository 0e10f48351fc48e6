"""A document's annotations as Python objects, whether a program made them or JSON held them."""

import reprlib
import sys
from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import index
from typing import Any

from ..model.annotations import Content, Mention, Relation, text_at
from ..model.findings import Refused
from ..model.labels import label_key
from ..model.patterns import lazy_pattern
from ..model.wording import shorten
from ..sources.cells import is_offset, offset
from ..sources.columns import Column, codes_in, fragments_in, settle_columns
from ..sources.finding_collector import Place, Problem
from .mention_table import NO_OFFSETS
from .parsed import Link, Parsed, ParsedDocument
from .tags import chunks_of, is_tag

UNREADABLE_ITEM = Problem("unreadable-item", "item", "items", "{count} can't be read. Here, {first}.", True)
UNSTORABLE = lazy_pattern("[\0\ud800-\udfff]")
_FORMS = "a Mention, (start, end, label), (start, end, label, code) or a dict with those keys"


class Number(str):
    """A number as JSON wrote it. As a code it keeps every digit."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def read_items(
    items: Iterable[Any], name: str, parsed: Parsed, place: Place | None = None, text: str | None = None
) -> None:
    """Add a document's mentions, codes, class or relations. Without a `place`, a line is an item's number.

    Mentions take their words from the `text` that they were made on, so that their offsets are checked.
    """
    document = parsed.document(name, *(place or Place(name)))  # type: ignore[arg-type]
    target, reads = document or ParsedDocument(name), parsed.settings.kind.reads
    for number, item in enumerate(_joined_tokens(list(items)), start=1):
        here = place or Place(name, number)
        try:
            if isinstance(item, Mapping):
                item = _fields(item)
                if Column.RANK in item and parsed.needs_ranks:
                    target.ranks[len(target.mentions)] = _offset(item[Column.RANK], "rank")
            if Content.RELATIONS in reads:
                target.links.append(_link(item, here, parsed))
            elif Content.CLASSES in reads:
                label = item.get(Column.LABEL) if isinstance(item, dict) else item
                _add(Mention(_word(label, "label"), ()), target, here, parsed)
            elif Content.RANKINGS in reads and not _is_mention(item):
                parsed.add_codes(
                    target, _listed_codes(item) if isinstance(item, dict) else [_word(item, "code")], here
                )
            elif mention := _mention(item, here, parsed):
                _add(
                    mention._replace(text=text_at(mention, text)) if text and mention.span else mention,
                    target,
                    here,
                    parsed,
                )
        except Refused:  # A limit.
            raise
        except ValueError as error:
            where = f"in item {number} of {name}, " if place else ""
            parsed.findings.note(UNREADABLE_ITEM, here, where + str(error))


def settle_content(parsed: Parsed) -> None:
    """Say whether the items were codes or mentions, once all are read."""
    coded = [document for document in parsed.documents.values() if document.ranking]
    parsed.ranked = bool(coded)
    if coded and any(document.mentions for document in parsed.documents.values()):
        reason = "codes stand among mentions. Give one or the other"
        parsed.findings.note(UNREADABLE_ITEM, Place(coded[0].file), reason)
        parsed.findings.close()


def show(value: object) -> str:
    return shorten(reprlib.repr(value))


def columns_of(item: Mapping[Any, Any]) -> dict[Column, Any]:
    """Give the key under which an object has each column."""
    return _columns(tuple(item))


@lru_cache(maxsize=256)
def _columns(keys: tuple[Any, ...]) -> dict[Column, Any]:
    aliases = {"entity": "class", "labels": "class"}
    names = [aliases.get(name, name) for name in (label_key(str(key)) for key in keys)]
    return {column: keys[at] for column, at in settle_columns(names, span_has_offsets=True).items()}


def _fields(item: Mapping[Any, Any]) -> dict[Column, Any]:
    return {column: item[key] for column, key in columns_of(item).items()}


def _joined_tokens(items: list[Any]) -> list[Any]:
    """Join the tagged tokens of a Transformers pipeline that was asked for no aggregation."""
    if not items or not all(
        isinstance(each, Mapping)
        and {"index", "start", "end"} <= each.keys()
        and is_tag(str(each.get("entity")))
        for each in items
    ):
        return items
    indexes = [
        int(each["index"]) if str(each["index"]).isdecimal() and len(str(each["index"])) < 10 else -2
        for each in items
    ]
    tokens = [(each["entity"], n > 0 and indexes[n] == indexes[n - 1] + 1) for n, each in enumerate(items)]
    return [
        {"start": items[first]["start"], "end": items[last]["end"]} | ({"label": label} if label else {})
        for label, first, last in chunks_of(tokens)
    ]


def _is_mention(item: object) -> bool:
    if isinstance(item, dict):
        return Column.START in item or Column.SPAN in item
    return isinstance(item, tuple | list)


def _add(mention: Mention, document: ParsedDocument, place: Place, parsed: Parsed) -> None:
    parsed.count_mentions(len(mention.codes + mention.other_ids) or 1, str(place.file))
    document.mentions.append(mention)
    document.lines.append(place.line or 0)


def _mention(item: object, place: Place, parsed: Parsed) -> Mention | None:
    """Read a mention, or `ValueError`. Gives None, with a finding, for a span that can't be one."""
    label: Any
    span: Any
    text: Any = ""
    ids: tuple[Any, Any] = ((), ())
    match item:
        case dict():
            label, span, text = _label_of(item, parsed), _span_of(item, parsed), item.get(Column.TEXT)
            text = "" if text is None else text
            ids = parsed.split_ids(_listed_codes(item)) if Column.CODES in item else (_listed_codes(item), ())
        case Mention(label, span, text, codes, other_ids):
            label, ids = _word(label, "label"), (_codes(codes), _codes(other_ids))
        case (start, end, label, *codes) if len(codes) < 2:
            span, label, ids = (
                _fragments([(start, end)]),
                _word(label, "label"),
                (_codes(*codes or [None]), ()),
            )
        case str() if parsed.locating:
            label, span, text = _label_of({}, parsed), [], item
        case _:
            raise ValueError(f"{show(item)} is not {_FORMS}")
    if not isinstance(text, str):
        raise ValueError(f"the text {show(text)} must be a string")
    text = UNSTORABLE.sub("\ufffd", text)
    placed = parsed.span(_fragments(span) if isinstance(item, Mention) else span, place, text)
    return None if placed is None else Mention(label, placed, text, *ids)


def _label_of(item: dict[Column, Any], parsed: Parsed) -> str:
    if Column.LABEL not in item and parsed.default_label is not None:
        return parsed.default_label
    label = item.get(Column.LABEL)
    return _word(label[0] if isinstance(label, list) and len(label) == 1 else label, "label")


def _span_of(item: dict[Column, Any], parsed: Parsed) -> list[tuple[int, int]]:
    if Column.START in item or Column.END in item:
        return _fragments([(item.get(Column.START), item.get(Column.END))])
    if (span := item.get(Column.SPAN)) is None:
        if not parsed.locating:
            raise ValueError(
                f"there are no offsets. {NO_OFFSETS.removesuffix('.')}"
                if Column.TEXT in item
                else f"it is not {_FORMS}"
            )
        return []
    if isinstance(span, str):
        return _fragments(fragments_in(span) or span)
    is_pair = isinstance(span, list | tuple) and span and not isinstance(span[0], list | tuple)
    return _fragments([span] if is_pair else span)


def _fragments(span: Any) -> list[tuple[int, int]]:
    try:
        fragments = [(_offset(start, "start"), _offset(end, "end")) for start, end in span]
    except (TypeError, ValueError):
        fragments = []
    if not fragments:
        raise ValueError(f"the span {show(span)} must be (start, end) pairs of whole numbers from 0 up")
    return fragments


def _offset(value: Any, what: str) -> int:
    if isinstance(value, str) and is_offset(value):
        return offset(value)
    if not hasattr(value, "__index__") or isinstance(value, bool) or not 0 <= index(value) < 10**9:
        raise ValueError(f"the {what} {show(value)} must be a whole number from 0 up")
    return index(value)


def _listed_codes(item: dict[Column, Any]) -> tuple[str, ...]:
    codes = item.get(Column.CODES, item.get(Column.CODE))
    return _codes(codes_in(codes) if Column.CODES in item and isinstance(codes, str) else codes)


def _codes(codes: object) -> tuple[str, ...]:
    every_code = codes if isinstance(codes, tuple | list) else [codes]
    return tuple([_word(code, "code") for code in every_code if code is not None and code != ""])


def _word(value: object, what: str) -> str:
    if value is None:
        raise ValueError(f"the {what} is missing")
    # Python's number can't stand in for a code: 007 and 8140.30 have lost digits by then.
    if not isinstance(value, str) or not (word := str(value).strip()) or UNSTORABLE.search(word):
        raise ValueError(f"the {what} {show(value)} must be a string that isn't empty")
    return sys.intern(word)


def _link(item: object, place: Place, parsed: Parsed) -> Link:
    def argument(value: Any) -> Mention | str:
        if isinstance(value, str):
            return value
        if isinstance(value, Mention) and not value.span and value.codes:
            return Mention("", (), "", _codes(value.codes))
        if mention := _mention(_fields(value) if isinstance(value, Mapping) else value, place, parsed):
            return mention
        raise ValueError(f"the argument {show(value)} has no span")

    match item:
        case Relation(label, first, second, is_directed):
            return Link(_word(label, "type"), argument(first), argument(second), bool(is_directed), place)
        case (label, first, second):
            return Link(_word(label, "type"), argument(first), argument(second), True, place)
    raise ValueError(
        f"{show(item)} is not a Relation, or (type, first, second) with two mentions or their ids"
    )
