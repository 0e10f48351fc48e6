"""Find a table's header, separator and columns."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import chain, dropwhile, islice, starmap, zip_longest
from operator import eq
from typing import Any, NamedTuple

from ..model.labels import label_key
from ..model.patterns import lazy_pattern
from ..model.wording import quote, refusal
from .cells import SEPARATORS, filled, separator_of, split_cells
from .columns import Column, find_columns, fragments_in, settle_columns

Row = tuple[int, str]
"""A line's number and text."""
TITLE_ROWS = 30


_NAMES = frozenset(name for column in Column for name in column.value)
# What pandas and R call the columns of a table that was given no names.
_UNNAMED = (["0", "1"], ["0", "1", "2"], ["v1", "v2"], ["v1", "v2", "v3"])
# BioCreative's tables of entities have no header.
_ENTITY_ROW = lazy_pattern(r"[^\t,;]++([\t,;])T[0-9]++\1[^\t,;]++\1[0-9]++\1[0-9]++(?:\1|\r?\Z)")
_ENTITY_COLUMNS = ("document", "mentionid", "label", "start", "end", "text")
_SEPARATOR_HINT = lazy_pattern(r'"?sep=.?"?\s*', re.I)


@dataclass(eq=False, repr=False)
class Table:
    """A table whose separator and header are settled, and whose rows are still to be read."""

    path: str
    rows: Iterator[Row]
    """The lines below the header."""
    separator: str = "\t"
    header: list[str] = field(default_factory=list)
    """The columns' names, from the file or from whoever named them. Empty if there are none."""
    header_line: int | None = None
    columns: dict[Column, int] = field(default_factory=dict)
    title: list[Row] = field(default_factory=list)

    @property
    def has_mentions(self) -> bool:
        return not self.columns.keys().isdisjoint([Column.START, Column.END, Column.SPAN])

    def repeats_header(self, cells: list[str]) -> bool:
        """Tell whether a row is the header again, as in tables that were joined end to end."""
        if not self.header:
            return False
        keys = filter(None, map(label_key, cells))
        return all(starmap(eq, zip_longest(keys, filter(None, self.header))))


class Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]
    """Each as `label_key` gives it."""
    columns: dict[Any, int]


def find_header(
    rows: Iterable[Row], columns: type[Enum], accepts: Callable[[Header], object]
) -> Header | None:
    """Find the first of the top rows that is a header under some separator. Rows above it are a title.

    Each of `columns` has its names as its value. Where a header has two of them, the earlier wins.
    """
    names = {name for each in columns for name in each.value}
    for number, line in islice(rows, TITLE_ROWS + 1):
        for separator in SEPARATORS:
            cells = list(map(label_key, split_cells(line, separator)))
            while cells and not cells[-1]:
                cells.pop()
            found = {} if names.isdisjoint(cells) else find_columns(cells, columns)
            if accepts(header := Header(number, separator, cells, found)):
                return header
    return None


def usual_separator(rows: Iterable[Row]) -> str:
    separators = [separator_of(line) for _, line in rows if not is_empty(line)]
    return max(SEPARATORS, key=separators.count)


def open_table(lines: Iterable[str], path: str, named: Sequence[str] = ()) -> Table:
    """Open a table of a run or a gold. `named` gives its columns, unless a header names every one."""
    rows = dropwhile(lambda row: is_empty(row[1]), enumerate(lines, start=1))
    top = list(islice(rows, TITLE_ROWS + 2))
    if not named and top and _ENTITY_ROW.match(top[0][1].replace('"', "")):
        return _with_named_columns(top, rows, path, _ENTITY_COLUMNS, None)
    header = find_header(top[:1], Column, _is_unnamed) or find_header(top, Column, _is_header)
    if named and not (header and len(set(header.columns.values())) == len(filled(header.cells))):
        return _with_named_columns(top, rows, path, named, header)
    if header is None:
        return Table(path, chain(top, rows), usual_separator(top))
    number, separator, cells, columns = header
    title, below = top[: number - top[0][0]], top[number - top[0][0] + 1 :]
    table = Table(path, chain(below, rows), separator, cells, number, {}, title)
    if below:
        _allow_for_row_names(table, below[0][1])
    at_span = columns.get(Column.SPAN) and find_columns(table.header, [Column.SPAN])[Column.SPAN]
    spans = (cell for _, line in below for cell in split_cells(line, separator)[at_span:][:1])
    places = (index for index, name in enumerate(table.header) if name)
    table.columns = settle_columns(
        table.header, span_has_offsets=Column.SPAN in columns and any(map(fragments_in, spans))
    ) or dict(zip((Column.DOCUMENT, Column.CODE, Column.SCORE), places, strict=False))
    _refuse_repeated_column(table)
    return table


def _with_named_columns(
    top: list[Row], rows: Iterator[Row], path: str, named: Sequence[str], header: Header | None
) -> Table:
    """Take the separator that gives the most rows their columns. A first row of headings is passed over."""
    columns = settle_columns(named, span_has_offsets=True)

    def fitting(separator: str) -> int:
        return sum(len(split_cells(line, separator)) >= len(named) for _, line in top)

    def is_data(row: Row) -> bool:
        cells = split_cells(row[1], separator)
        offsets = [columns[each] for each in (Column.START, Column.SPAN, Column.RANK) if each in columns]
        return any(map(str.isdigit, "".join(cells[offsets[0] :][:1] if offsets else cells)))

    separator = max(("\t", "|", ",", ";", " "), key=fitting)
    has_heading = top and (
        (header and header.line == top[0][0]) or (not is_data(top[0]) and all(map(is_data, top[1:2])))
    )
    line = top.pop(0)[0] if has_heading and len(top) > 1 else None
    return Table(path, chain(top, rows), separator, [name.strip("-") for name in named], line, columns)


def is_empty(line: str) -> bool:
    return not line.strip('\t\r ;,"\ufeff') or _SEPARATOR_HINT.fullmatch(line) is not None


def _is_unnamed(header: Header) -> bool:
    return filled(header.cells) in _UNNAMED


def _is_header(header: Header) -> bool:
    _, separator, cells, columns = header
    named = _NAMES.intersection(cells)
    # Prose may hold a header's words too: "File with one code per row".
    if (
        separator == " "
        and len(named) * 4 < len(cells) * 3
        and not {Column.START, Column.END} <= columns.keys()
    ):
        return False
    return len(set(columns.values())) >= (2 if Column.DOCUMENT in columns or len(named) == len(cells) else 3)


def _refuse_repeated_column(table: Table) -> None:
    for index in table.columns.values():
        if table.header.count(name := table.header[index]) > 1:
            message = f"The header has two columns named {quote(name)}. Remove or rename one."
            raise refusal("unreadable-header", message, table.path, table.header_line)


def _allow_for_row_names(table: Table, line: str) -> None:
    """Shift the columns past the row numbers of R's write.table, which have no cell in the header."""
    cells = split_cells(line, table.separator)
    numbered = cells[0] == "1" or (cells[0].isdigit() and line.startswith('"'))
    if numbered and len(cells) == len(table.header) + 1 and cells[-1].strip():
        table.header.insert(0, "")
