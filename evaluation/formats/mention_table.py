"""The mention table: a header, then one mention on each row."""

import re
import sys
from collections.abc import Iterator, Mapping

from ..model.annotations import UNNAMED, Annotations, Content, Entities, Mention, text_at
from ..model.ids import without_namespace
from ..model.wording import quote, refusal
from ..sources.cells import filled, is_offset, join_cells, offset, offsets_fault, split_cells, split_plain
from ..sources.columns import Column, codes_in, fragments_in
from ..sources.finding_collector import Place
from ..sources.paths import document_named
from ..sources.table import Table
from .base import Loss, Sample, traceless_documents
from .parsed import UNREADABLE, Parsed
from .tables import TableFormat

_LINES_IN_A_CELL = 10
NO_OFFSETS = (
    "These are mentions without offsets, as language models give them. Add a start and an end to each, "
    "or let `baremo convert --locate` find them in the texts."
)


class MentionTable(TableFormat):
    key, option = "mentions", "table"
    description = "a table with the header “filename, label, start_span, end_span, text, code”"
    file_noun = "table of mentions"

    def recognises(self, sample: Sample) -> bool:
        return not sample.is_among_texts and (sample.table.has_mentions or _lacks_only_offsets(sample))

    def required_columns(self, table: Table, parsed: Parsed) -> list[Column]:
        label = [Column.LABEL] if parsed.default_label is None else []
        offsets = (
            [] if table.columns.keys().isdisjoint([Column.START, Column.END]) else [Column.START, Column.END]
        )
        return [Column.DOCUMENT, *label, *offsets]

    def read_rows(self, table: Table, parsed: Parsed) -> None:
        if not table.has_mentions and not parsed.locating:
            raise refusal("wrong-format", NO_OFFSETS, table.path, table.header_line)
        _read_mentions(table, parsed)

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        """Write a row for each mention, or for each of its codes if it has several."""
        rows = [join_cells("filename", "label", "start_span", "end_span", "text", "code")]
        for document, mentions in annotations.mentions.items():
            for label, span, text, codes, _ in mentions:
                starts, ends = (";".join(map(str, offsets)) for offsets in zip(*span, strict=True))
                rows += [
                    join_cells(document, label or UNNAMED, starts, ends, text, code) for code in codes or [""]
                ]
        return {"": "".join(rows)}

    def losses(self, annotations: Annotations, texts: Mapping[str, str]) -> Iterator[Loss]:
        yield traceless_documents(annotations)
        message = "A table holds no texts, which leaves out {count}: {cases}. Keep them beside it."
        yield Loss("texts", "text", message, list(texts))


def _lacks_only_offsets(sample: Sample) -> bool:
    return sample.wanted is Content.MENTIONS and Column.TEXT in sample.table.columns


def _read_mentions(table: Table, parsed: Parsed) -> None:
    unread = (Column.SCORE, Column.MENTION_ID)
    read = {index for column, index in table.columns.items() if column not in unread}
    for index, heading in enumerate(table.header):
        if heading and index not in read:
            parsed.note_unread(f"column {quote(heading)}", Place(table.path, table.header_line))
    has_ranks = Column.RANK in table.columns and parsed.needs_ranks
    for number, cells in _rows(table):
        if not filled(cells) or table.repeats_header(cells):
            continue
        place = Place(table.path, number)
        row = {column: cells[index] for column, index in table.columns.items() if index < len(cells)}
        try:
            name, label, fragments = _essentials(table, cells, row, parsed)
            rank = _rank(row.get(Column.RANK, "")) if has_ranks else 0
        except ValueError as error:
            parsed.findings.note(UNREADABLE, place, str(error))
            continue
        ids = _ids(row)
        parsed.count_mentions(len(ids) or 1, table.path)
        document, text = parsed.document(name, table.path, number), row.get(Column.TEXT, "")
        if (span := parsed.span(fragments, place, text)) is not None and document is not None:
            if has_ranks:
                document.ranks[len(document.mentions)] = rank
            document.mentions.append(Mention(sys.intern(label), span, text, *parsed.split_ids(ids)))
            document.lines.append(number)
            if parsed.keeps_ids and Column.MENTION_ID in table.columns:
                document.ids.append(row.get(Column.MENTION_ID, "").strip())


def _essentials(
    table: Table, cells: list[str], row: dict[Column, str], parsed: Parsed
) -> tuple[str, str, list[tuple[int, int]]]:
    """Give a row's document, label and fragments, or `ValueError`."""
    if filled(cells[len(table.header) :]):
        raise ValueError(
            f"the row has {len(cells)} cells and the header has {len(table.header)}. "
            "Put quotes around a text that holds the separator"
        )
    fragments = fragments_of(row) if table.has_mentions else []
    name = document_named(row.get(Column.DOCUMENT, "").strip())
    label = row.get(Column.LABEL, "").strip()
    if not name or (Column.LABEL in table.columns and not label):
        raise ValueError(f"the {'label' if name else 'document'} is missing. Give it on every row")
    return name, label or parsed.default_label or "", fragments


def fragments_of(row: Mapping[Column, str]) -> list[tuple[int, int]]:
    """Read the offsets of a row's cells, or `ValueError`."""
    if Column.SPAN in row:
        if not (fragments := fragments_in(row[Column.SPAN])):
            raise ValueError(
                f"the span must be a start and an end such as “12 20”, but is {quote(row[Column.SPAN])}"
            )
        return fragments
    starts, ends = row.get(Column.START, "").split(";"), row.get(Column.END, "").split(";")
    if reason := offsets_fault(starts, ends):
        raise ValueError(reason)
    return list(zip(map(offset, starts), map(offset, ends), strict=True))


def _rank(cell: str) -> int:
    if not is_offset(cell):
        raise ValueError(f"the rank must be a whole number, but is {quote(cell)}")
    return offset(cell)


def _ids(row: dict[Column, str]) -> tuple[str, ...]:
    codes = codes_in(row[Column.CODES]) if Column.CODES in row else [row.get(Column.CODE, "").strip()]
    return tuple(
        [sys.intern(code) for code in codes if code and (code[-1] != ":" or without_namespace(code))]
    )


def _rows(table: Table) -> Iterator[tuple[int, list[str]]]:
    """Give each row's first line and cells. A quoted cell may hold line breaks, but never a whole row."""
    opened = re.compile(rf'(?:^|{re.escape(table.separator)})"(?:[^"]|"")*+\Z').search
    held: list[tuple[int, str]] = []
    for number, line in table.rows:
        line = line.lstrip("\ufeff").rstrip("\r")
        if held:
            if len(held) < _LINES_IN_A_CELL and not _is_row(line, table):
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


def _is_row(line: str, table: Table) -> bool:
    cells = dict(enumerate(split_cells(line, table.separator)))
    start, end, span = (
        cells.get(table.columns.get(each, -1)) for each in (Column.START, Column.END, Column.SPAN)
    )
    return bool(fragments_in(span) if span else start and end is not None and is_offset(start))


def _cells(line: str, table: Table) -> list[str]:
    cells, width = split_cells(line, table.separator), len(table.header)
    if len(cells) < width == len(plain := split_plain(line, table.separator)) and table.separator == "\t":
        return plain  # Two lone quotes in different cells.
    if len(cells) > width and width - 1 in map(table.columns.get, (Column.TEXT, Column.CODES)):
        return [*cells[: width - 1], table.separator.join(cells[width - 1 :]).rstrip(table.separator)]
    return cells


def entity_table(entities: Entities, texts: Mapping[str, str]) -> str:
    """Write given mentions with their ids, in the order of BioCreative's columns."""
    rows = [("filename", "mention_id", "label", "start_span", "end_span", "text", "code")]
    for name, mentions in entities.items():
        for key, each in mentions.items():
            starts, ends = (";".join(map(str, offsets)) for offsets in zip(*each.span, strict=True))
            text = text_at(each, texts.get(name))
            rows.append((name, key, each.label or UNNAMED, starts, ends, text, ",".join(each.codes)))
    width = None if any(row[-1] for row in rows[1:]) else -1
    return "".join(join_cells(*row[:width]) for row in rows)
