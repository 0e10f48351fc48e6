"""PubTator: for each document a title, an abstract, and a line for each mention."""

import re
import sys
from collections.abc import Iterable

from ..model.annotations import Mention
from ..model.ids import without_namespace
from ..sources.cells import offset, offsets_fault, split_cells
from ..sources.finding_collector import Place
from ..sources.paths import document_name, tidy_path
from ..sources.source import SourceFile
from .parsed import UNREADABLE, Parsed
from .pubtator_lines import TEXT_LINE, pubtator_lines

_ID_SEPARATOR = re.compile("[,;]")
_RELATION_TYPE = re.compile(r"(?!(?i:na|nan|none|null|inf)\Z)[^\W\d_][\w:. -]*+").fullmatch
_EXPECTED = (
    "a line must be “ID|t|title”, “ID|a|abstract”, or a mention: its document, start, end, text, label "
    "and ids, with tabs between them"
)


def read_pubtator(entries: Iterable[SourceFile], parsed: Parsed) -> None:
    """The mentions. A text line only says that its document is there; `read_texts` gives the texts."""
    parsed.pubtator = True
    files: dict[str, str] = {}
    for entry in entries:
        repeated = set()
        for number, line in pubtator_lines(entry, parsed.limits):
            name = _read_line(line, Place(entry.path, number), parsed)
            if name and files.setdefault(name, entry.path) != entry.path and name not in repeated:
                repeated.add(name)
                parsed.note_second_file(files[name], Place(entry.path, number))


def _read_line(line: str, place: Place, parsed: Parsed) -> str | None:
    """Gives the document that the line adds to, if any."""
    if match := TEXT_LINE(line):
        name = document_name(tidy_path(match[1].strip()))
        cells = []
    else:
        cells = split_cells(line, "\t") if line.startswith('"') else line.split("\t")
        cells = [cell if at == 3 else cell.strip().strip('"') for at, cell in enumerate(cells)]
        if len(cells) in (4, 5) and _RELATION_TYPE(cells[1]):
            parsed.note_unread("relation", place)
            return None
        name = document_name(tidy_path(cells[0]))
    if reason := _fault(name, cells):
        parsed.findings.note(UNREADABLE, place, reason)
        return None
    document = parsed.document(name, str(place.file), place.line)
    if cells:
        ids = _ids(cells[5]) if len(cells) > 5 else ()
        parsed.count_mentions(len(ids) or 1, str(place.file))
        span = parsed.span([(offset(cells[1]), offset(cells[2]))], place)
        if len(cells) > 6:
            parsed.note_unread("field after the ids", place)
        if span and document is not None:
            # A gold accepts any id of a list, and a prediction means the first.
            scored = len(ids) if parsed.known is None else 1
            document.mentions.append(
                Mention(sys.intern(cells[4]), span, cells[3], ids[:scored], ids[scored:])
            )
            document.lines.append(place.line or 0)
    return name


def _fault(name: str, cells: list[str]) -> str | None:
    if 0 < len(cells) < 5:
        return _EXPECTED
    if not name:
        return "the document is missing. Give it on every line"
    if cells and (reason := offsets_fault(cells[1:2], cells[2:3])):
        return reason
    if cells and not cells[4]:
        return "the label is missing. Give it after the mention's text"
    return None


def _ids(cell: str) -> tuple[str, ...]:
    return tuple(map(sys.intern, filter(None, map(without_namespace, _ID_SEPARATOR.split(cell)))))
