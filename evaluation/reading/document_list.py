"""The documents of a split that has no texts: the first cell of each row."""

from ..formats.tables import filled_rows
from ..model.labels import label_key
from ..model.wording import limit_passed, refusal
from ..sources.columns import Column, find_columns
from ..sources.lines import read_lines
from ..sources.paths import document_named
from ..sources.source import Source
from ..sources.table import open_table
from .codes import only_file


def read_document_list(source: Source) -> list[str]:
    file = only_file(source, "list of documents")
    table = open_table(read_lines(file, source.limits), file.path)
    if not table.header and table.separator == " ":
        table.separator = "|"  # A name may hold spaces.
    at = table.columns.get(Column.DOCUMENT, 0)
    names: dict[str, None] = {}
    for place, cells in filled_rows(table):
        name = document_named("".join(cells[at:][:1]))
        if name and (names or not find_columns([label_key(name)], [Column.DOCUMENT])):
            names[name] = None
        if len(names) > source.limits.files:
            raise limit_passed("documents", source.limits.files, *place)
    if not names:
        raise refusal("no-documents", "The list of documents is empty. Give one name on each row.", file.path)
    return list(names)
