"""The lines of a PubTator file, and how to tell such a file from a text or a table."""

import re
from collections.abc import Iterator
from itertools import islice

from ..model.findings import Refused
from ..model.limits import Limits
from ..sources.cells import split_cells
from ..sources.lines import read_lines
from ..sources.source import SourceFile

TEXT_LINE = re.compile(r"([^|\t,;]{1,255})\|([ta])\|(.*)", re.DOTALL).fullmatch
_MENTION_LINE = re.compile(r'[^\t]++\t(?:"?[0-9]++(?:\.0)?"?\t){2}[^\t]*+\t[^\t]').match
_TOP_LINES = 30


def pubtator_lines(entry: SourceFile, limits: Limits) -> Iterator[tuple[int, str]]:
    """The lines that aren't empty, numbered, less the tabs and quotes that a spreadsheet adds."""
    for number, line in enumerate(read_lines(entry, limits), start=1):
        line = line.lstrip("\ufeff").rstrip("\t\r")
        if line.startswith('"') and len(cells := split_cells(line, "\t")) == 1:
            line = cells[0]
        if line.strip():
            yield number, line


def first_document(entry: SourceFile, limits: Limits) -> str | None:
    """The first document's id if the file is PubTator: it starts with a mention, or soon has a text line."""
    try:
        top = [line for _, line in islice(pubtator_lines(entry, limits), _TOP_LINES)]
    except Refused:
        return None  # Whoever reads it says why.
    if top and _MENTION_LINE(top[0]):
        return top[0].partition("\t")[0].strip('" ')
    return next((match[1].strip() for match in map(TEXT_LINE, top) if match), None)


def has_mention_line(entry: SourceFile, limits: Limits) -> bool:
    """Below a damaged first line, and without a header, such a line can only be PubTator."""
    return any(_MENTION_LINE(line) for _, line in islice(pubtator_lines(entry, limits), _TOP_LINES))


def is_pubtator(entry: SourceFile, limits: Limits) -> bool:
    return first_document(entry, limits) is not None
