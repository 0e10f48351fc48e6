"""The mention table: a header, then one mention on each row."""

import re
import sys
from collections.abc import Iterator, Mapping

from ..model.annotations import Annotations, Mention
from ..model.ids import without_namespace
from ..model.settings import Settings
from ..model.wording import quote
from ..sources.cells import filled, is_offset, join_cells, offset, offsets_fault, split_cells, split_plain
from ..sources.finding_collector import Place
from ..sources.paths import document_name, tidy_path
from ..sources.table import Column, Table
from .base import Loss, Sample, traceless_documents
from .parsed import UNREADABLE, Parsed
from .tables import TableFormat

_LINES_IN_A_CELL = 10


class MentionTable(TableFormat):
    key, option = "mentions", "table"
    description = "a table with the header “filename, label, start_span, end_span, text, code”"
    file_noun = "table of mentions"

    def recognises(self, sample: Sample) -> bool:
        return not sample.is_among_texts and sample.table.has_mentions

    def required_columns(self, settings: Settings) -> list[Column]:
        label = [] if len(settings.labels) == 1 else [Column.LABEL]
        return [Column.DOCUMENT, *label, Column.START, Column.END]

    def read_rows(self, table: Table, parsed: Parsed) -> None:
        _read_mentions(table, parsed)

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        """Write a row for each mention, or for each of its codes if it has several."""
        rows = [join_cells("filename", "label", "start_span", "end_span", "text", "code")]
        for document, mentions in annotations.mentions.items():
            for label, span, text, codes, _ in mentions:
                starts, ends = (";".join(map(str, offsets)) for offsets in zip(*span, strict=True))
                rows += [join_cells(document, label, starts, ends, text, code) for code in codes or [""]]
        return {"": "".join(rows)}

    def losses(self, annotations: Annotations, texts: Mapping[str, str]) -> Iterator[Loss]:
        yield traceless_documents(annotations)
        message = "A table holds no texts, which leaves out {count}: {cases}. Keep them beside it."
        yield Loss("texts", "text", message, list(texts))


def _read_mentions(table: Table, parsed: Parsed) -> None:
    labels = parsed.settings.labels
    only_label = labels[0] if len(labels) == 1 and Column.LABEL not in table.columns else ""
    read = {index for column, index in table.columns.items() if column not in (Column.SCORE, Column.RANK)}
    for index, heading in enumerate(table.header):
        if heading and index not in read:
            parsed.note_unread(f"column {quote(heading)}", Place(table.path, table.header_line))
    for number, cells in _rows(table):
        if not filled(cells) or table.repeats_header(cells):
            continue
        place = Place(table.path, number)
        row = {column: cells[index] for column, index in table.columns.items() if index < len(cells)}
        name = document_name(tidy_path(row.get(Column.DOCUMENT, "").strip()))
        label = row.get(Column.LABEL, only_label).strip()
        starts, ends = row.get(Column.START, "").split(";"), row.get(Column.END, "").split(";")
        if reason := _fault(table, cells, name, label, starts, ends):
            parsed.findings.note(UNREADABLE, place, reason)
            continue
        parsed.count_mentions(1, table.path)
        document = parsed.document(name, table.path, number)
        span = parsed.span(
            list(zip(map(offset, starts), map(offset, ends), strict=True)), place, row.get(Column.TEXT, "")
        )
        if span and document is not None:
            code = row.get(Column.CODE, "").strip()
            codes = (sys.intern(code),) if code and (code[-1] != ":" or without_namespace(code)) else ()
            document.mentions.append(Mention(sys.intern(label), span, row.get(Column.TEXT, ""), codes))
            document.lines.append(number)


def _fault(
    table: Table, cells: list[str], name: str, label: str, starts: list[str], ends: list[str]
) -> str | None:
    if filled(cells[len(table.header) :]):
        return (
            f"the row has {len(cells)} cells and the header has {len(table.header)}. "
            "Put quotes around a text that holds the separator"
        )
    if reason := offsets_fault(starts, ends):
        return reason
    if not name or not label:
        return f"the {'label' if name else 'document'} is missing. Give it on every row"
    return None


def _rows(table: Table) -> Iterator[tuple[int, list[str]]]:
    """Give each row's first line and cells. A quoted cell may hold line breaks, but never a whole row."""
    opened = re.compile(rf'(?:^|{table.separator})"(?:[^"]|"")*+\Z').search
    needed = max(table.columns[Column.START], table.columns[Column.END]) + 1
    held: list[tuple[int, str]] = []
    for number, line in table.rows:
        line = line.lstrip("\ufeff").rstrip("\r")
        if held:
            if len(held) < _LINES_IN_A_CELL and not _is_row(line, table, needed):
                held.append((number, line))
                if not opened(joined := "\n".join(text for _, text in held)):
                    yield held[0][0], _cells(joined, table)
                    held = []
                continue
            yield from ((at, _cells(text, table)) for at, text in held)
            held = []
        if line.count('"') % 2 and opened(line):
            held = [(number, line)]
        else:
            yield number, _cells(line, table)
    yield from ((at, _cells(text, table)) for at, text in held)


def _is_row(line: str, table: Table, needed: int) -> bool:
    cells = split_cells(line, table.separator)
    return len(cells) >= needed and is_offset(cells[table.columns[Column.START]])


def _cells(line: str, table: Table) -> list[str]:
    cells, width = split_cells(line, table.separator), len(table.header)
    if len(cells) < width == len(plain := split_plain(line, table.separator)) and table.separator == "\t":
        return plain  # Two lone quotes in different cells.
    if len(cells) > width and table.columns.get(Column.TEXT) == width - 1:
        return [*cells[: width - 1], table.separator.join(cells[width - 1 :]).rstrip(table.separator)]
    return cells
