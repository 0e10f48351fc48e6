"""BioCreative's table of relations: a document, a type, and two given mentions by their ids on each row."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum

from ..model.annotations import Annotations, Content
from ..model.labels import label_key
from ..model.patterns import lazy_pattern
from ..model.wording import refusal
from ..sources.cells import filled, join_cells
from ..sources.columns import Column, find_columns
from ..sources.finding_collector import Place
from ..sources.paths import document_named
from ..sources.source import SourceFile
from ..sources.table import Table, open_table
from .base import Format, Sample
from .parsed import UNREADABLE, Link, Parsed
from .tables import filled_rows

_ROW = lazy_pattern(r"""(?i:arg)[12]:[^\s,;]++["\t ,;]++(?i:arg)[12]:""")
_ARGUMENT = lazy_pattern(r"(?:(?i:arg)([12]): ?)?([^\s:]++)")
_EXPECTED = "a row must be a document, a type, “Arg1:T1” and “Arg2:T2”"


class _Heading(Enum):
    """The columns in BioCreative's order, each with its names."""

    DOCUMENT = Column.DOCUMENT.value
    TYPE = ("relation", "relationtype", *Column.LABEL.value)
    FIRST = ("arg1", "head")
    SECOND = ("arg2", "tail")


class RelationTable(Format):
    key = "relations"
    title = "a table"
    description = "a table with a document, a type and the ids of two given mentions on each row"
    file_noun = "table of relations"
    contents = (Content.RELATIONS,)

    def recognises(self, sample: Sample) -> bool:
        if sample.wanted is Content.RELATIONS and not sample.table.has_mentions:
            return True
        return bool(_ROW.search(sample.start[:1000]))

    def read(self, files: Sequence[SourceFile], parsed: Parsed) -> None:
        table = open_table(parsed.lines(files[0]), files[0].path)
        if parsed.given is None:
            message = (
                "A table of relations names mentions by their ids, and no mentions are given. Give them with "
                "--mentions or on the import form, or write Brat files, which hold their own."
            )
            raise refusal("no-mentions", message, table.path)
        for place, cells in _ordered_rows(table):
            arguments = [match for cell in cells[2:] if (match := _ARGUMENT.fullmatch(cell))]
            if len(arguments) < 2 or (arguments[0][1] and arguments[0][1] == arguments[1][1]):
                parsed.findings.note(UNREADABLE, place, _EXPECTED)
                continue
            parsed.count_mentions(1, table.path)
            first, second = (match[2] for match in sorted(arguments, key=lambda match: match[1] or ""))
            if document := parsed.document(document_named(cells[0]), table.path, place.line):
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


def _ordered_rows(table: Table) -> Iterator[tuple[Place, list[str]]]:
    """Give each row's four cells. A header that names them all says where they are."""
    places = _places_under(table.header)
    for number, (place, cells) in enumerate(filled_rows(table)):
        if not number and not table.header and _is_header(cells):
            places = _places_under(list(map(label_key, cells)))
        else:
            yield place, [cells[at] for at in places if at < len(cells)] if places else filled(cells)[:4]


def _places_under(header: Sequence[str]) -> list[int]:
    found = find_columns(header, _Heading)
    return list(found.values()) if len(found) == len(_Heading) else []


def _is_header(cells: list[str]) -> bool:
    """Tell it by its arguments: an id has a digit, and not only that of “Arg1”."""
    arguments = "".join(cells[2:]).lower().replace("arg1", "").replace("arg2", "")
    return len(filled(cells)) >= len(_Heading) and not any(map(str.isdigit, arguments))
