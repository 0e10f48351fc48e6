"""What the kinds of table share."""

from collections.abc import Iterator, Sequence

from ..model.wording import refusal
from ..sources.cells import split_cells
from ..sources.columns import Column
from ..sources.finding_collector import Place
from ..sources.paths import document_named
from ..sources.source import SourceFile
from ..sources.table import Table, open_table
from .base import Format
from .parsed import UNREADABLE, Parsed

_COLUMN_NAMES = {
    Column.DOCUMENT: "“filename”",
    Column.LABEL: "“label”",
    Column.START: "“start_span” (or “off0”)",
    Column.END: "“end_span” (or “off1”)",
    Column.CODE: "“code”",
}


class TableFormat(Format):
    title = "a table"

    def read(self, files: Sequence[SourceFile], parsed: Parsed) -> None:
        table = open_table(parsed.lines(files[0]), files[0].path, parsed.columns)
        _require(table, self.required_columns(table, parsed))
        self.read_rows(table, parsed)
        _check_title(table, parsed)

    def required_columns(self, table: Table, parsed: Parsed) -> list[Column]:
        raise NotImplementedError

    def read_rows(self, table: Table, parsed: Parsed) -> None:
        raise NotImplementedError


def _require(table: Table, columns: list[Column]) -> None:
    if table.header and (missing := [_COLUMN_NAMES[c] for c in columns if c not in table.columns]):
        whose = "The header has" if table.header_line else "The columns that were named have"
        message = f"{whose} no column {' or '.join(missing)}. Add it, or rename the one that holds it."
        raise refusal("unreadable-header", message, table.path, table.header_line)


def _check_title(table: Table, parsed: Parsed) -> None:
    """Refuse rows of data above the header, which would otherwise be lost as a title."""
    at = table.columns.get(Column.DOCUMENT, 0)
    for number, line in table.title:
        cells = split_cells(line, table.separator)
        name = document_named(cells[at].strip()) if len(cells) == len(table.header) else ""
        if name in (parsed.documents if parsed.known is None else parsed.known):
            reason = (
                f"the row stands above the header of line {table.header_line}. Move the header to the top"
            )
            parsed.findings.note(UNREADABLE, Place(table.path, number), reason)


def filled_rows(table: Table) -> Iterator[tuple[Place, list[str]]]:
    """Give the cells of each row that has any, and isn't the header again."""
    for number, line in table.rows:
        cells = [cell.strip() for cell in split_cells(line.lstrip("\ufeff"), table.separator)]
        if any(cells) and not table.repeats_header(cells):
            yield Place(table.path, number), cells
