"""BioCreative's table of relations: a document, a type, and two given mentions by their ids on each row."""

import re
import sys
from collections.abc import Mapping, Sequence

from ..model.annotations import Annotations, Content
from ..model.wording import refusal
from ..sources.cells import filled, join_cells
from ..sources.paths import document_name, tidy_path
from ..sources.source import SourceFile
from ..sources.table import open_table
from .base import Format, Sample
from .parsed import UNREADABLE, Link, Parsed
from .tables import filled_rows

_ROW = re.compile(r"""(?i:arg)[12]:[^\s,;]++["\t ,;]++(?i:arg)[12]:""").search
_ARGUMENT = re.compile(r"(?:(?i:arg)([12]): ?)?([^\s:]++)").fullmatch
_EXPECTED = "a row must be a document, a type, “Arg1:T1” and “Arg2:T2”"


class RelationTable(Format):
    key = "relations"
    title = "a table"
    description = "a table with a document, a type and the ids of two given mentions on each row"
    file_noun = "table of relations"
    contents = (Content.RELATIONS,)

    def recognises(self, sample: Sample) -> bool:
        if sample.wanted is Content.RELATIONS and not sample.table.has_mentions:
            return True
        return bool(_ROW(sample.start[:1000]))

    def read(self, files: Sequence[SourceFile], parsed: Parsed) -> None:
        table = open_table(parsed.lines(files[0]), files[0].path)
        if parsed.given is None:
            message = (
                "A table of relations names mentions by their ids, and no mentions are given. Give them with "
                "--mentions or on the import form, or write Brat files, which hold their own."
            )
            raise refusal("no-mentions", message, table.path)
        for number, (place, cells) in enumerate(filled_rows(table)):
            cells = filled(cells)
            if not number and not any(
                map(str.isdigit, "".join(cells[2:]).lower().replace("arg1", "").replace("arg2", ""))
            ):
                continue  # A header.
            arguments = [match for cell in cells[2:4] if (match := _ARGUMENT(cell))]
            if len(arguments) < 2 or (arguments[0][1] and arguments[0][1] == arguments[1][1]):
                parsed.findings.note(UNREADABLE, place, _EXPECTED)
                continue
            parsed.count_mentions(1, table.path)
            first, second = (match[2] for match in sorted(arguments, key=lambda match: match[1] or ""))
            if document := parsed.document(document_name(tidy_path(cells[0])), table.path, place.line):
                document.links.append(Link(sys.intern(cells[1]), first, second, True, place))

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        """Write the relations alone. Each argument must be among the entities."""
        rows = []
        for name, relations in annotations.relations.items():
            ids = {mention: key for key, mention in annotations.entities.get(name, {}).items()}
            rows += [
                join_cells(name, r.label, f"Arg1:{ids[r.first]}", f"Arg2:{ids[r.second]}") for r in relations
            ]
        return {"": "".join(rows)}
