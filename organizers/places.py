"""Where in an organizer's file the texts and the gold lie, so that they choose and never type a path."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from evaluation.model.wording import counted, refusal
from evaluation.reading import Source
from evaluation.reading.layout import Shape, find_candidates
from evaluation.sources.paths import folder_of, is_text
from evaluation.sources.source import SourceFile

WHOLE = "/"
"""The path of all folders together. No path inside a source starts with a slash."""
MOST_CHOICES = 100
"""More folders than this, or more tables in one, mean one for each document. Nobody chooses among those."""


class Content(StrEnum):
    TEXTS = "texts"
    BRAT = "brat"
    PUBTATOR = "pubtator"
    MENTIONS = "mentions"
    CODES = "codes"
    ARCHIVE = "archive"


_CONTENTS = {
    Shape.BRAT: Content.BRAT,
    Shape.PUBTATOR: Content.PUBTATOR,
    Shape.PUBTATOR_FOLDER: Content.PUBTATOR,
    Shape.MENTION_TABLE: Content.MENTIONS,
    Shape.RANKED_TABLE: Content.CODES,
    Shape.UNOPENED: Content.ARCHIVE,
}


class Place(NamedTuple):
    """The files of one kind that lie directly in a folder, or one file."""

    content: str
    path: str
    files: int

    def __str__(self) -> str:
        holds: dict[str, str] = {
            Content.TEXTS: counted(self.files, "text"),
            Content.BRAT: counted(self.files, ".ann file"),
            Content.PUBTATOR: counted(self.files, "PubTator file"),
            Content.MENTIONS: "table of mentions",
            Content.CODES: "table of codes",
            Content.ARCHIVE: "packed file",
        }
        where = {WHOLE: "All folders", "": "Top folder"}.get(self.path, self.path)
        return f"{where} ({holds[self.content]})"

    @property
    def has_texts(self) -> bool:
        return self.content in (Content.TEXTS, Content.PUBTATOR)

    @property
    def has_gold(self) -> bool:
        return self.content != Content.TEXTS


def find_places(source: Source) -> dict[Place, Source]:
    """Each place, with just its files. A table of answers that was saved as .txt is never among the texts."""
    candidates = find_candidates(source)
    annotations = {entry.path for candidate in candidates for entry in candidate.entries}
    texts = defaultdict(list)
    for entry in source.entries:
        if is_text(entry.path) and entry.path not in annotations:
            texts[folder_of(entry.path)].append(entry)
    brat = {each.path: each.entries for each in candidates if each.shape is Shape.BRAT}
    others = [each for each in candidates if each.shape is not Shape.BRAT]
    crowds = Counter(folder_of(each.path) for each in others)
    found: list[tuple[Content, str, Sequence[SourceFile]]] = [
        (_CONTENTS[each.shape], each.path, each.entries)
        for each in others
        if crowds[folder_of(each.path)] <= MOST_CHOICES
    ]
    for content, folders in ((Content.TEXTS, texts), (Content.BRAT, brat)):
        if len(folders) <= MOST_CHOICES:
            found += [(content, folder, entries) for folder, entries in folders.items()]
        if len(folders) > 1:
            paths = {entry.path for entries in folders.values() for entry in entries}
            found.append((content, WHOLE, [entry for entry in source.entries if entry.path in paths]))
    if not found:
        message = (
            "It holds no texts (.txt), no Brat files (.ann), no PubTator and no table (.tsv or .csv). "
            "Zip the corpus's folder, and send that."
        )
        raise refusal("wrong-format", message, source.name)
    return {
        Place(content, path, len(entries)): replace(source, entries=entries, root=path.removeprefix(WHOLE))
        for content, path, entries in sorted(found, key=lambda each: (each[1] == WHOLE, each[1]))
    }
