"""The table of classes: a document and its label on each row."""

import sys
from collections.abc import Mapping

from ..model.annotations import Annotations, Content, Mention
from ..model.wording import quote, refusal
from ..sources.cells import filled, join_cells
from ..sources.columns import Column
from ..sources.finding_collector import Place
from ..sources.paths import document_named
from ..sources.table import Table
from .base import Sample
from .parsed import UNREADABLE, Parsed
from .tables import TableFormat, filled_rows


class ClassTable(TableFormat):
    key = "classes"
    description = "a table with a document and its label on each row"
    file_noun = "table of classes"
    contents = (Content.CLASSES,)

    def recognises(self, sample: Sample) -> bool:
        if sample.wanted is Content.CLASSES or sample.is_among_texts:
            return sample.wanted is Content.CLASSES
        columns = sample.table.columns
        return Column.LABEL in columns and columns.keys().isdisjoint([Column.CODE, Column.CODES])

    def required_columns(self, table: Table, parsed: Parsed) -> list[Column]:
        return [Column.DOCUMENT, _label_column(table)]

    def read_rows(self, table: Table, parsed: Parsed) -> None:
        at_document, at_label = (
            table.columns.get(Column.DOCUMENT, 0),
            table.columns.get(_label_column(table), 1),
        )
        if parsed.known is not None and {Column.LABEL, Column.CODE} <= table.columns.keys():
            one, other = (quote(table.header[table.columns[each]]) for each in (Column.LABEL, Column.CODE))
            message = f"Both {one} and {other} could hold the run's labels. Remove one."
            raise refusal("unreadable-header", message, table.path, table.header_line)
        for place, cells in filled_rows(table):
            if filled(cells[len(table.header) or 2 :]):
                reason = f"the row has {len(cells)} cells. Give one label, or name the columns in a header"
                parsed.findings.note(UNREADABLE, place, reason)
            elif not (name := document_named("".join(cells[at_document:][:1]))):
                parsed.findings.note(UNREADABLE, place, "the document is missing. Give it on every row")
            elif label := "".join(cells[at_label:][:1]):
                parsed.count_mentions(1, table.path)
                if document := parsed.document(name, table.path, place.line):
                    document.mentions.append(Mention(sys.intern(label), ()))
                    document.lines.append(place.line or 0)
            else:
                parsed.findings.note(UNREADABLE, place, "the label is missing. Give it, or remove the row")
        _check_pandas_header(table, parsed)

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        rows = (join_cells(name, each.label) for name, rows in annotations.mentions.items() for each in rows)
        return {"": join_cells("document", "label") + "".join(rows)}


def _label_column(table: Table) -> Column:
    """Take a “prediction” or a “code” for the label, if there is no other."""
    return Column.CODE if Column.CODE in table.columns and Column.LABEL not in table.columns else Column.LABEL


def _check_pandas_header(table: Table, parsed: Parsed) -> None:
    """Read a first row of “0, 1”, the header that pandas makes up, as the document 0 if that is lacking."""
    if table.header != ["0", "1"] or "0" in parsed.documents:
        return
    line = table.header_line
    if "0" in (parsed.known or ()) and (document := parsed.document("0", table.path, line)):
        document.mentions.append(Mention("1", ()))
        document.lines.append(line or 0)
    elif parsed.is_gold and all(map(str.isdigit, parsed.documents)):
        reason = "“0, 1” may be a header or the document 0. Start the table with the header “document, label”"
        parsed.findings.note(UNREADABLE, Place(table.path, line), reason)
