"""The ranked table: a document and a code on each row, best code first."""

import re
from collections.abc import Mapping
from itertools import islice
from math import inf, nan

from ..model.annotations import Annotations, Content
from ..model.ids import is_one_id
from ..model.patterns import lazy_pattern
from ..model.wording import limit_passed, quote
from ..sources.cells import filled, join_cells, separator_of, split_cells, split_plain
from ..sources.columns import Column, codes_in
from ..sources.finding_collector import Place, Problem
from ..sources.paths import document_named, tidy_path
from ..sources.spreadsheets import REWRITTEN
from ..sources.table import Table
from .base import TABLE_SUFFIXES, Sample
from .parsed import UNREADABLE, Parsed, ParsedDocument
from .tables import TableFormat, filled_rows

_BRAT_LINE = lazy_pattern(r"T[0-9]+\s+\S+ [0-9]+ [0-9]+")
_PLAIN_NAME = lazy_pattern(r"[\w-]++", re.ASCII)
_SCORE_ORDER = Problem(
    "score-order",
    "row has",
    "rows have",
    "{count} a better score than the document's row before, here {first}. The order of the rows is the "
    "ranking and scores are ignored, so sort each document's rows, best first.",
)
_NOT_RELEVANT = Problem(
    "not-relevant", "row has", "rows have", "{count} a relevance of 0, here {first}. Such a code isn't gold."
)
# Bounds the tables of spellings, for a file in which no two cells are alike.
_REMEMBERED = 500_000

_Row = tuple[ParsedDocument | None, str, float | None]
"""A document, unless it is unknown, a code and perhaps a score."""


class RankedTable(TableFormat):
    key = "codes"
    description = "a table with a document and a code on each row, best code first"
    file_noun = "table of codes"
    contents = (Content.RANKINGS,)

    def recognises(self, sample: Sample) -> bool:
        if sample.is_expected or sample.file.path.lower().endswith(TABLE_SUFFIXES):
            return True
        if sample.is_among_texts:
            return False
        table = sample.table
        rows = [filled(split_cells(line, table.separator)) for _, line in islice(table.rows, 3)]
        coded = all(len(row) in (2, 3) and re.fullmatch(r"\S*?[0-9]\S*+", row[1][:99]) for row in rows)
        return bool(table.header or (rows and coded))

    def required_columns(self, table: Table, parsed: Parsed) -> list[Column]:
        return [Column.DOCUMENT, Column.CODES if Column.CODES in table.columns else Column.CODE]

    def read_rows(self, table: Table, parsed: Parsed) -> None:
        if Column.CODES in table.columns:
            _read_lists(table, parsed)
        else:
            _Reader(table, parsed).read()

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        """Write a row for each code. A document without codes has none."""
        rows = (join_cells(name, code) for name, ranking in annotations.rankings.items() for code in ranking)
        return {"": join_cells("file", "code") + "".join(rows)}


def _read_lists(table: Table, parsed: Parsed) -> None:
    """Read rows that each list a document's codes. As the last column, the list takes the rest of its row."""
    at_document, at_codes = table.columns[Column.DOCUMENT], table.columns[Column.CODES]
    for place, cells in filled_rows(table):
        if not (name := document_named("".join(cells[at_document:][:1]))):
            parsed.findings.note(UNREADABLE, place, "the document's name is missing. Repeat it on every row")
            continue
        codes = codes_in(
            "\t".join(cells[at_codes : None if at_codes == len(table.header) - 1 else at_codes + 1])
        )
        parsed.add_codes(parsed.document(name, table.path, place.line), codes, place)


class _Reader:
    def __init__(self, table: Table, parsed: Parsed) -> None:
        self.table, self.parsed = table, parsed
        self.at_document = table.columns.get(Column.DOCUMENT, 0)
        self.at_code = table.columns.get(Column.CODE, 1)
        self.at_score = table.columns.get(Column.SCORE, table.columns.get(Column.RANK))
        self.sign = -1 if Column.RANK in table.columns and Column.SCORE not in table.columns else 1
        self.width = len(table.header)
        # What each cell that was already read means.
        self.documents: dict[str, ParsedDocument | None] = {}
        self.codes: dict[str, str] = {}
        self.distinct: dict[str, str] = {}
        """All the rows of a code share one string."""
        self.last_scores: dict[ParsedDocument, float] = {}

    def read(self) -> None:
        """Read the rows. A run may have millions, so one whose cells were seen costs two look-ups."""
        separator = None if self.table.separator == " " else self.table.separator
        documents, codes, at_document, at_code = self.documents, self.codes, self.at_document, self.at_code
        padding = f"{self.table.separator} \r"
        for number, line in self.table.rows:
            cells = line.rstrip(padding).split(separator)
            try:
                if len(cells) != self.width:
                    raise KeyError
                document, code = documents[cells[at_document]], codes[cells[at_code]]
                score = None if self.at_score is None else float(cells[self.at_score].replace(",", "."))
            except (KeyError, IndexError, ValueError):
                if not (row := self._read_first(cells, number) or self._read_unusual(line, number)):
                    continue
                document, code, score = row
            if score is not None and self.parsed.is_gold:
                if score == 0 and self.sign > 0:
                    self.parsed.findings.note(_NOT_RELEVANT, Place(self.table.path, number), quote(code))
                    continue
                score = None  # A gold has no order.
            if document is not None:
                document.ranking.append(code)
                document.lines.append(number)
                if score is not None:
                    if score * self.sign > self.last_scores.get(document, inf):
                        place = Place(self.table.path, number)
                        self.parsed.findings.note(_SCORE_ORDER, place, f"{quote(code)} with {score:g}")
                    self.last_scores[document] = score * self.sign

    def _read_first(self, cells: list[str], number: int) -> _Row | None:
        """Read a row whose code was seen, and whose document is new but plainly named."""
        if not (self.codes and len(cells) == self.width and cells[self.at_code] in self.codes):
            return None
        name, score = cells[self.at_document], None
        if not _PLAIN_NAME.fullmatch(name) or self.table.repeats_header(cells):
            return None
        if self.at_score is not None and (score := _number(cells[self.at_score])) is None:
            return None
        document = self.documents[name] = self.parsed.document(name, self.table.path, number)
        return document, self.codes[cells[self.at_code]], score

    def _read_unusual(self, line: str, number: int) -> _Row | None:
        line = line.lstrip("\ufeff")
        cells = [cell.strip() for cell in split_cells(line, self.table.separator)]
        # A run's row may have been added by hand, with another separator. In a gold it may be a title.
        if len(filled(cells)) == 1 and self.parsed.known is not None:
            cells = filled(split_cells(filled(cells)[0], separator_of(line)))
        if not any(cells) or self.table.repeats_header(cells):
            return None
        if not self.table.header or (len(cells) > self.width == len(filled(cells))):
            cells = filled(cells)  # Lined up with several tabs.
        if reason := self._fault(cells, line):
            self.parsed.findings.note(UNREADABLE, Place(self.table.path, number), reason)
            return None
        if not self.width:
            self.width, self.at_score = len(cells), 2 if len(cells) == 3 else None
        name = document_named(cells[self.at_document])
        document = self.parsed.document(name, self.table.path, number)
        code = self.distinct.setdefault(cells[self.at_code], cells[self.at_code])
        if len(self.distinct) > self.parsed.limits.codes:
            raise limit_passed("codes", self.parsed.limits.codes, self.table.path, number)
        self._remember(split_plain(line, self.table.separator), cells, document, code)
        has_score = self.at_score is not None and self.at_score < len(cells)
        return document, code, _number(cells[self.at_score or 0]) if has_score else None

    def _remember(self, raw: list[str], cells: list[str], document: ParsedDocument | None, code: str) -> None:
        raw_document, raw_code = (raw[at] if at < len(raw) else "" for at in (self.at_document, self.at_code))
        if raw_document.strip().strip('"') == cells[self.at_document] and len(self.documents) < _REMEMBERED:
            self.documents[raw_document] = document
        if raw_code.strip().strip('"') == code and len(self.codes) < _REMEMBERED:
            self.codes[raw_code] = code

    def _fault(self, cells: list[str], line: str) -> str | None:
        if not self.table.header:
            if _BRAT_LINE.match(line):
                return "the line is Brat. Put each document's lines in a file of its own, named DOCUMENT.ann"
            if line.lstrip().startswith(("{", "[", "<")):
                return "the line looks like JSON or XML. Write a table with a document and a code on each row"
            if len(cells) > (self.width or 3) or (len(cells) == 3 and _number(cells[2]) is None):
                return (
                    f"the row has {len(cells)} cells, not a document, a code and perhaps a score. "
                    "Give each code its own row, or name the columns in a header such as “file, code” "
                    "or with --columns"
                )
        elif any(cells[self.width :]):
            return (
                f"the row has {len(cells)} cells and the header has {self.width}. Give each code its own row"
            )
        if max(self.at_document, self.at_code) >= len(cells) or not cells[self.at_code]:
            return "a document and a code are both needed. A document with no code needs no row"
        if not tidy_path(cells[self.at_document]):
            return "the document's name is missing. Repeat it on every row"
        code = cells[self.at_code]
        if ("," in code or ";" in code or not is_one_id(code)) and not REWRITTEN.match(code):
            return f"{quote(code)} isn't one code. Give each code its own row"
        return None


def _number(cell: str) -> float | None:
    try:
        return nan if cell == "NA" else float(cell.replace(",", ".").removesuffix("%"))
    except ValueError:
        return None
