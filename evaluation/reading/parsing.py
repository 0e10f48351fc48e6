"""Hand the chosen files to the reader of their format. A new format gets its branch here."""

from collections.abc import Sequence

from ..formats.brat import read_brat
from ..formats.mention_table import read_mention_table
from ..formats.parsed import UNREADABLE, Parsed
from ..formats.pubtator import read_pubtator
from ..formats.pubtator_lines import has_mention_line, is_pubtator
from ..formats.ranked_table import read_ranked_table
from ..model.annotations import Content
from ..model.limits import Limits
from ..model.wording import refusal
from ..sources.cells import split_cells
from ..sources.finding_collector import Place
from ..sources.paths import document_name, is_brat, is_named_pubtator, tidy_path
from ..sources.source import SourceFile
from ..sources.table import Column, Table, open_table

_COLUMN_NAMES = {
    Column.DOCUMENT: "“filename”",
    Column.LABEL: "“label”",
    Column.START: "“start_span” (or “off0”)",
    Column.END: "“end_span” (or “off1”)",
    Column.CODE: "“code”",
}


def parse(entries: Sequence[SourceFile], parsed: Parsed) -> None:
    """Read Brat files, PubTator files or one table."""
    if is_brat(entries[0].path):
        read_brat(entries, parsed)
        return
    table = None if len(entries) > 1 else _table_unless_pubtator(entries[0], parsed.limits)
    if table is None:
        parsed.table = entries[0].path if len(entries) == 1 else None
        read_pubtator(entries, parsed)
        return
    parsed.table = table.path
    if table.has_mentions:
        label = [] if len(parsed.settings.labels) == 1 else [Column.LABEL]
        _require(table, [Column.DOCUMENT, *label, Column.START, Column.END])
        read_mention_table(table, parsed)
    elif Content.RANKINGS in parsed.settings.kind.reads:
        _require(table, [Column.DOCUMENT, Column.CODE])
        read_ranked_table(table, parsed)
    elif table.header or any(table.rows):  # An empty file is refused later, for being empty.
        message = (
            "This subtrack needs mentions with offsets: Brat files named DOCUMENT.ann, PubTator, or a table "
            "with the header “filename, label, start_span, end_span, text, code”. This file has no such "
            "header. A table of documents and codes belongs to a Coding subtrack."
        )
        raise refusal("wrong-format", message, table.path, table.header_line or 1)
    _check_title(table, parsed)


def _table_unless_pubtator(entry: SourceFile, limits: Limits) -> Table | None:
    if is_named_pubtator(entry.path) or is_pubtator(entry, limits):
        return None
    if not open_table(entry, limits).header and has_mention_line(entry, limits):
        return None
    return open_table(entry, limits)  # Afresh: an upload is one stream, which has been rewound since.


def _require(table: Table, columns: list[Column]) -> None:
    if table.header and (missing := [_COLUMN_NAMES[c] for c in columns if c not in table.columns]):
        message = f"The header has no column {' or '.join(missing)}. Add it, or rename the one that holds it."
        raise refusal("unreadable-header", message, table.path, table.header_line)


def _check_title(table: Table, parsed: Parsed) -> None:
    """Rows above the header are a title, unless they are data, which must not be lost."""
    at = table.columns.get(Column.DOCUMENT, 0)
    for number, line in table.title:
        cells = split_cells(line, table.separator)
        name = document_name(tidy_path(cells[at].strip())) if len(cells) == len(table.header) else ""
        if name in (parsed.documents if parsed.known is None else parsed.known):
            reason = (
                f"the row stands above the header of line {table.header_line}. Move the header to the top"
            )
            parsed.findings.note(UNREADABLE, Place(table.path, number), reason)
