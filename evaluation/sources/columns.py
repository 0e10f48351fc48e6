"""What a table's columns, or an object's keys, may hold and be called."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any

from ..model.ids import is_one_id
from ..model.patterns import lazy_pattern


class Column(Enum):
    """The columns of a run or a gold, each with its names as `label_key` gives them."""

    DOCUMENT = (
        *("filename", "file", "document", "doc", "docid", "documentid", "fileid", "articleid"),
        *("clinicalcase", "archivo", "fichero", "documento", "id", "noteid", "tweetsid", "tweetid", "pmid"),
    )
    CODE = ("code", "ncbitax", "código", "codigo", "conceptid", "umlscui", "cui", "kbid", "prediction")
    CODES = ("codes",)
    SCORE = ("score", "confidence", "probability", "prob", "relevance")
    RANK = ("rank",)
    LABEL = ("label", "etiqueta", "type", "entitygroup", "entitytype", "class")
    START = ("off0", "startspan", "start", "begin", "inicio", "startchar", "startoffset")
    END = ("off1", "endspan", "end", "fin", "endchar", "endoffset")
    SPAN = ("spans", "offsets", "span")
    """Both offsets in one cell. Beside a start, or if it holds none, a “span” is the text."""
    TEXT = ("span", "text", "texto", "mention", "mentionstring", "extraction", "word")
    MENTION_ID = ("mentionid", "mark", "annid")


NAMED = ("document", "label", "start", "end", "span", "text", "code", "codes", "rank", "-")
"""What `--columns` may list."""

_FRAGMENT = lazy_pattern(r"[\s(\[]*+([0-9]{1,9})(?:\s*+[-–:]\s*+|\s++)([0-9]{1,9})[\s)\]]*+")


def find_columns(names: Sequence[str], columns: Iterable[Enum]) -> dict[Any, int]:
    """Give each column's place among the names. Of two names for one column, the earlier in its list wins."""
    return {each: names.index(name) for each in columns for name in reversed(each.value) if name in names}


def settle_columns(names: Sequence[str], *, span_has_offsets: bool) -> dict[Column, int]:
    """Find a run's or a gold's columns, each in one place only."""
    found = find_columns(names, Column)
    if Column.CODE in found:
        found.pop(Column.CODES, None)
    if Column.START in found or Column.END in found or not span_has_offsets:
        found.pop(Column.SPAN, None)
    elif Column.SPAN in found and found.get(Column.TEXT) == found[Column.SPAN]:
        del found[Column.TEXT]
        found |= find_columns([name * (name != "span") for name in names], [Column.TEXT])
    return found


def parse_columns(value: str | Iterable[str]) -> tuple[str, ...]:
    """Check a list of columns, or a text that has commas between them. Raises `ValueError`."""
    words = re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value
    names = tuple(str(word).strip().lower() for word in words)
    given = [name for name in names if name != "-"]
    if unknown := [name for name in names if name not in NAMED]:
        raise ValueError(f"“{unknown[0]}” is not a column. Choose from {', '.join(NAMED)}.")
    if repeated := [name for name in given if given.count(name) > 1]:
        raise ValueError(f"The column “{repeated[0]}” is named twice. Write - for one that isn't read.")
    if names and ("document" not in given or len(given) < 2):
        raise ValueError("Name the column “document”, and at least one more.")
    if "codes" in names[:-1] or {"code", "codes"} <= set(given):
        raise ValueError("“codes” takes the rest of the row, so it comes last and in place of “code”.")
    if ("start" in given) != ("end" in given) or {"start", "span"} <= set(given):
        raise ValueError("Name both “start” and “end”, or else “span” for offsets in one cell.")
    return names


def fragments_in(cell: str) -> list[tuple[int, int]] | None:
    """Read offsets such as `12 20` or `12-20;25-30`, or give None."""
    matches = [_FRAGMENT.fullmatch(part) for part in re.split(r"[;,]", cell)]
    if not all(matches):  # A pair as Python prints it.
        matches = [_FRAGMENT.fullmatch(cell.replace(",", " "))]
    return [(int(match[1]), int(match[2])) for match in matches if match] or None


def codes_in(cell: str) -> list[str]:
    """Split a list such as `a+b+c`, also one that Python or JSON printed."""
    parts = (part.strip("[]'\" \t\r") for part in re.split(r"[+|,;\t]", cell))
    return [code for part in parts if part for code in ([part] if is_one_id(part) else part.split())]
