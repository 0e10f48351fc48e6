"""Where in an organizer's file the texts and the gold lie, so that they choose and never type a path."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from challenges.models import Split, Subtrack
from evaluation.reading import Source
from evaluation.reading.layout import Shape, find_candidates, names
from evaluation.reading.names import folder_of, is_brat, is_text
from evaluation.reading.wording import counted, refusal
from evaluation.settings import Kind

WHOLE = "/"
"""The path of all folders together. No path inside a source starts with a slash."""
MOST_FOLDERS = 100


class Content(StrEnum):
    TEXTS = "texts"
    BRAT = "brat"
    MENTIONS = "mentions"
    CODES = "codes"
    ARCHIVE = "archive"


_CONTENTS = {
    Shape.BRAT: Content.BRAT,
    Shape.MENTION_TABLE: Content.MENTIONS,
    Shape.RANKED_TABLE: Content.CODES,
    Shape.UNOPENED: Content.ARCHIVE,
}


class Place(NamedTuple):
    """The files of one kind that lie directly in a folder, or one table."""

    content: str
    path: str
    files: int

    def __str__(self) -> str:
        holds: dict[str, str] = {
            Content.TEXTS: counted(self.files, "text"),
            Content.BRAT: counted(self.files, ".ann file"),
            Content.MENTIONS: "table of mentions",
            Content.CODES: "table of codes",
            Content.ARCHIVE: "packed file",
        }
        where = {WHOLE: "All folders", "": "Top folder"}.get(self.path, self.path)
        return f"{where} ({holds[self.content]})"


def find_places(source: Source) -> list[Place]:
    candidates = find_candidates(source)
    tables = {candidate.path for candidate in candidates if candidate.shape is not Shape.BRAT}
    texts = Counter(folder_of(e.path) for e in source.entries if is_text(e.path) and e.path not in tables)
    brat = Counter({each.path: len(each.entries) for each in candidates if each.shape is Shape.BRAT})
    places = [Place(_CONTENTS[each.shape], each.path, 1) for each in candidates if each.path in tables]
    for content, folders in ((Content.TEXTS, texts), (Content.BRAT, brat)):
        if len(folders) <= MOST_FOLDERS:
            places += [Place(content, folder, files) for folder, files in folders.items()]
        if len(folders) > 1:
            places.append(Place(content, WHOLE, folders.total()))
    if not places:
        message = (
            "It holds no texts (.txt), no Brat files (.ann) and no table (.tsv or .csv). "
            "Zip the corpus's folder, and send that."
        )
        raise refusal("wrong-format", message, source.name)
    return sorted(places, key=lambda place: (place.path == WHOLE, place.path))


def narrow(source: Source, place: Place, others: Sequence[Place]) -> Source:
    """Only the place's files. A table of answers that was saved as .txt must never be released as a text."""
    if place.content not in (Content.TEXTS, Content.BRAT):
        return replace(source, entries=[e for e in source.entries if e.path == place.path], root=place.path)
    wanted, tables = is_text if place.content == Content.TEXTS else is_brat, {each.path for each in others}
    entries = [
        entry
        for entry in source.entries
        if wanted(entry.path) and entry.path not in tables and place.path in (WHOLE, folder_of(entry.path))
    ]
    return replace(source, entries=entries, root=place.path.removeprefix(WHOLE))


def guess_texts(places: Sequence[Place], split: Split) -> list[Place]:
    """The folder that is named like the split, or the only one, and the background for a test split."""
    folders = [place for place in places if place.content == Content.TEXTS and place.path != WHOLE]
    background = [place for place in folders if names(place.path, "background")]
    others = [place for place in folders if place not in background]
    named = [place for place in others if _names_split(place, split)]
    if len(others) == 1:
        return folders
    return named[:1] + (background if named and names(split.slug, "test") else [])


def guess_gold(places: Sequence[Place], split: Split, subtrack: Subtrack) -> Place | None:
    """The one place that fits the split's and the subtrack's names and kind, if just one does."""
    suited = [Content.CODES] if subtrack.kind == Kind.CODING else [Content.BRAT, Content.MENTIONS]
    left = [place for place in places if place.content != Content.TEXTS and place.path != WHOLE]
    if subtrack.kind != Kind.CODING:
        left = [place for place in left if place.content != Content.CODES]
    clues: list[Callable[[Place], bool]] = [
        lambda place: _names_split(place, split),
        lambda place: names(place.path, subtrack.slug),
        lambda place: names(place.path, subtrack.kind),
        lambda place: place.content in suited,
    ]
    for clue in clues:
        left = list(filter(clue, left)) or left
    if len(left) != 1:
        return None
    is_anothers = any(names(left[0].path, kind) for kind in Kind) and not names(left[0].path, subtrack.kind)
    return None if is_anothers else left[0]


def _names_split(place: Place, split: Split) -> bool:
    # Corpora say "dev-set1" for the split "dev1".
    return names(place.path, split.slug) or names(place.path.replace("set", " "), split.slug)
