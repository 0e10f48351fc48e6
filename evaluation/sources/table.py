"""Find a table's header, separator and columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from itertools import chain, dropwhile, islice

from ..model.labels import label_key
from ..model.limits import Limits
from ..model.wording import quote, refusal
from .cells import SEPARATORS, filled, separator_of, split_cells
from .lines import read_lines
from .source import SourceFile

Row = tuple[int, str]
"""A line's number and text."""
TITLE_ROWS = 30


class Column(Enum):
    """Each with its names as `label_key` gives them. Where a header has two of them, the earlier wins."""

    DOCUMENT = (
        *("filename", "file", "document", "doc", "docid", "documentid", "fileid", "articleid"),
        *("clinicalcase", "archivo", "fichero", "documento", "id"),
    )
    CODE = ("code", "ncbitax", "codes", "código", "codigo")
    SCORE = ("score", "confidence", "probability", "prob")
    RANK = ("rank",)
    LABEL = ("label", "etiqueta", "type")
    START = ("off0", "startspan", "start", "begin", "inicio")
    END = ("off1", "endspan", "end", "fin")
    TEXT = ("span", "text", "texto", "mention")


_NAMES = frozenset(name for column in Column for name in column.value)
# What pandas and R call the columns of a table that was given no names.
_UNNAMED = (["0", "1"], ["0", "1", "2"], ["v1", "v2"], ["v1", "v2", "v3"])
_SEPARATOR_HINT = re.compile(r'"?sep=.?"?\s*', re.I)


@dataclass
class Table:
    path: str
    rows: Iterator[Row]
    """The lines below the header."""
    separator: str = "\t"
    header: list[str] = field(default_factory=list)
    """Empty if there is none."""
    header_line: int | None = None
    columns: dict[Column, int] = field(default_factory=dict)
    title: list[Row] = field(default_factory=list)

    @property
    def has_mentions(self) -> bool:
        return Column.START in self.columns or Column.END in self.columns

    def repeats_header(self, cells: list[str]) -> bool:
        """Tables that were joined end to end have their header more than once."""
        return bool(self.header) and filled(list(map(label_key, cells))) == filled(self.header)


def open_table(entry: SourceFile, limits: Limits) -> Table:
    rows = dropwhile(lambda row: is_empty(row[1]), enumerate(read_lines(entry, limits), start=1))
    top = list(islice(rows, TITLE_ROWS + 2))
    for index, (number, line) in enumerate(top[: TITLE_ROWS + 1]):
        for separator in SEPARATORS:
            header = list(map(label_key, split_cells(line, separator)))
            while header and not header[-1]:
                header.pop()
            if columns := _columns(header, first=index == 0, prose=separator == " "):
                below = top[index + 1 :]
                table = Table(entry.path, chain(below, rows), separator, header, number, columns, top[:index])
                _refuse_repeated_column(table)
                if below:
                    _allow_for_row_names(table, below[0][1])
                return table
    separators = [separator_of(line) for _, line in top if not is_empty(line)]
    return Table(entry.path, chain(top, rows), max(SEPARATORS, key=separators.count))


def is_empty(line: str) -> bool:
    return not line.strip('\t\r ;,"\ufeff') or _SEPARATOR_HINT.fullmatch(line) is not None


def _columns(header: list[str], *, first: bool, prose: bool) -> dict[Column, int]:
    """The columns that a row names, if it is a header."""
    if first and filled(header) in _UNNAMED:
        places = [index for index, name in enumerate(header) if name]
        return dict(zip((Column.DOCUMENT, Column.CODE, Column.SCORE), places, strict=False))
    named = _NAMES.intersection(header)
    columns = {
        column: header.index(name) for column in Column for name in reversed(column.value) if name in named
    }
    # Prose may hold a header's words too: "File with one code per row".
    if prose and len(named) * 4 < len(header) * 3 and not {Column.START, Column.END} <= columns.keys():
        return {}
    surely = Column.DOCUMENT in columns or len(named) == len(header)
    return columns if len(columns) >= (2 if surely else 3) else {}


def _refuse_repeated_column(table: Table) -> None:
    for index in table.columns.values():
        if table.header.count(name := table.header[index]) > 1:
            message = f"The header has two columns named {quote(name)}. Remove or rename one."
            raise refusal("unreadable-header", message, table.path, table.header_line)


def _allow_for_row_names(table: Table, line: str) -> None:
    """R's write.table numbers the rows, and gives that column no cell in the header."""
    cells = split_cells(line, table.separator)
    numbered = cells[0] == "1" or (cells[0].isdigit() and line.startswith('"'))
    if numbered and len(cells) == len(table.header) + 1 and cells[-1].strip():
        table.header.insert(0, "")
        table.columns = {column: index + 1 for column, index in table.columns.items()}
