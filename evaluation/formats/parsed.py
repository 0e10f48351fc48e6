"""What every format's reader fills: the annotations, and where each one stood."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import inf
from typing import NamedTuple

from ..model.annotations import (
    UNNAMED,
    Annotations,
    Entities,
    Mention,
    Relation,
    Span,
    compactor,
    join_lines,
    numbered,
)
from ..model.limits import Limits
from ..model.settings import Settings
from ..model.wording import limit_passed, refusal
from ..sources.finding_collector import FindingCollector, Place, Problem
from ..sources.lines import read_lines, read_text
from ..sources.source import SourceFile
from .base import Format

MOST_FRAGMENTS = 100
UNREADABLE = Problem(
    "unreadable-line", "line", "lines", "{count} can't be read. Here, {first}.", refuses=True
)
REVERSED = Problem(
    "reversed-span",
    "span ends before it starts",
    "spans end before they start",
    "{count}, here {first}. Give the start, then the end.",
    refuses=True,
)
_TWO_FILES = Problem(
    "two-files",
    "file is",
    "files are",
    "{count} for a document that already has one: {first}. Keep one file for each document.",
    refuses=True,
)
_REPLACED = Problem(
    "not-utf-8",
    "line isn't",
    "lines aren't",
    "{count} UTF-8, and what couldn't be read was replaced by “\ufffd”. A label, code or document's name "
    "with that in it matches nothing. Save the file as UTF-8.",
)
_UNREAD = Problem(
    "not-converted",
    "part of the source is",
    "parts of the source are",
    "{count} left out, the first being this {first}. Only mentions, their codes and texts are converted.",
)


class Link(NamedTuple):
    """A relation as its file gives it. An argument may still be a mention's id."""

    label: str
    first: Mention | str
    second: Mention | str
    is_directed: bool
    place: Place


class ParsedDocument:
    """One document's mentions, ranking or relations, with the line of each."""

    __slots__ = (
        "code_lines",
        "file",
        "has_notes_below",
        "ids",
        "lines",
        "links",
        "mentions",
        "ranking",
        "ranks",
        "relations",
        "second_file",
    )

    def __init__(self, file: str) -> None:
        self.file = file
        self.mentions: list[Mention] = []
        self.ranking: list[str] = []
        self.lines = array("I")
        self.ids: list[str] = []
        """Of its mentions, if its file gives them any."""
        self.ranks: dict[int, int] = {}
        """By a mention's index, the rank that its file gives it."""
        self.links: list[Link] = []
        self.relations: list[Relation] = []
        """What checking makes of the links."""
        self.code_lines: dict[tuple[int, str], tuple[str, int]] = {}
        """By a mention's index, the file and line of each of its codes that isn't on its own line."""
        self.has_notes_below = False
        """Whether each code is on the line after its mention's, so that `code_lines` needn't say."""
        self.second_file: tuple[int, str] | None = None
        """If it has two files, the index from which its mentions are the second's, and that file."""

    def place(self, index: int) -> Place:
        first, second = self.second_file or (0, self.file)
        return Place(second if index >= first else self.file, self.lines[index] or None)

    def sort_by_rank(self) -> None:
        order = sorted(range(len(self.mentions)), key=lambda index: self.ranks.get(index, inf))
        self.mentions = [self.mentions[index] for index in order]
        self.lines = array("I", [self.lines[index] for index in order])

    def entities(self) -> dict[str, Mention]:
        return dict(zip(self.ids, self.mentions, strict=True)) if self.ids else numbered(self.mentions)

    def place_of_code(self, code: str, index: int) -> Place:
        if self.has_notes_below:
            return Place(self.file, self.lines[index] + 1)
        return Place(*at) if (at := self.code_lines.get((index, code))) else self.place(index)


def squeezed(text: str) -> str:
    """Give a text without what a tokeniser drops."""
    return "".join(text.replace("\ufeff", "").split())


@dataclass(eq=False, repr=False)
class Parsed:
    """All that was read of one run or gold so far."""

    settings: Settings
    limits: Limits
    findings: FindingCollector
    known: Container[str] | None = None
    """The documents to keep; all of them if None."""
    documents: dict[str, ParsedDocument] = field(default_factory=dict)
    unknown: dict[str, tuple[str, int | None]] = field(default_factory=dict)
    """The other documents, each with the file and line that first names it."""
    format: Format = field(default_factory=Format)
    only_file: str | None = None
    """Its path, if one file holds every document."""
    ranked: bool = False
    is_gold: bool = False
    converting: bool = False
    """Whether to report what no score depends on, and is otherwise read past."""
    compact: Callable[[list[Mention]], list[Mention]] = field(default_factory=compactor)
    keeps_ids: bool = False
    """Whether mentions keep their ids, as they always do for relations."""
    locating: bool = False
    """Whether a mention may lack its offsets, which leaves its span empty."""
    columns: Sequence[str] = ()
    texts: Mapping[str, str | None] = field(default_factory=dict)
    """For a format that has tokens and no offsets, or documents without names."""
    given: Entities | None = None
    """The mentions that teams were given."""
    _mentions: int = 0
    _codes: int = 0
    _distinct_codes: dict[str, str] = field(default_factory=dict)

    @property
    def needs_codes(self) -> bool:
        return self.settings.kind.has_codes

    @property
    def needs_relations(self) -> bool:
        return self.settings.kind.has_relations

    @property
    def needs_ranks(self) -> bool:
        """Whether a rank orders the mentions. A conversion keeps that order, since it writes no ranks."""
        return self.settings.kind.ranks_mentions or self.converting

    @cached_property
    def has_mentions(self) -> bool:
        """Ask only once all is read."""
        return any(document.mentions for document in self.documents.values())

    @cached_property
    def default_label(self) -> str | None:
        """The label of a mention that has none, or None if it can't do without."""
        labels = self.settings.labels
        if len(labels) == 1:
            return labels[0]
        if self.needs_codes:
            return ""
        return UNNAMED if self.settings.any_label or (self.is_gold and not labels) else None

    def text(self, file: SourceFile) -> str:
        return read_text(file, self.limits, partial(self._note_replaced, file.path))

    def name_by_text(self, text: str) -> str | None:
        """Find a document by its text, however that is spaced. Copies of a text are found in name order."""
        names = self._names_by_text.get(squeezed(text))
        return (names.pop() if len(names) > 1 else names[0]) if names else None

    @cached_property
    def _names_by_text(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in sorted(self.texts, reverse=True):
            if text := self.texts[name]:
                names[squeezed(text)].append(name)
        return names

    def lines(self, file: SourceFile, *, allow_nul: bool = False) -> Iterator[str]:
        """Read a file's lines. Bytes that aren't UTF-8 refuse a gold, and give a run a warning."""
        return read_lines(file, self.limits, partial(self._note_replaced, file.path), allow_nul=allow_nul)

    def split_ids(self, ids: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Give a list's `codes` and `other_ids`: a gold accepts any of them, and a run means the first."""
        return (ids, ()) if self.is_gold else (ids[:1], ids[1:])

    def sort_by_rank(self) -> None:
        for document in self.documents.values():
            if document.ranks:
                document.sort_by_rank()

    def join_lines(self, texts: Mapping[str, str | None]) -> None:
        for name, document in self.documents.items():
            for mention in document.mentions:
                if len(mention.span) > 1 and (text := texts.get(name)):
                    document.mentions = join_lines(document.mentions, text)
                    break

    def document(self, name: str, file: str, line: int | None = None) -> ParsedDocument | None:
        """Give where to put a document's annotations, or None if it isn't known."""
        if name in self.documents:
            return self.documents[name]
        if self.known is None or name in self.known:
            document = self.documents[name] = ParsedDocument(file)
        else:
            document = None
            self.unknown.setdefault(name, (file, line))
        # A table can name as many documents as it has rows, and each costs far more than a row.
        if len(self.documents) + len(self.unknown) > self.limits.files:
            raise limit_passed("documents", self.limits.files, file, line)
        return document

    def note_second_file(self, first: str, second: Place) -> None:
        self.findings.note(_TWO_FILES, second, f"{first} and {second.file}")

    def note_unread(self, what: str, place: Place) -> None:
        if self.converting:
            self.findings.note(_UNREAD, place, what)

    def count_mentions(self, count: int, file: str) -> None:
        self._mentions += count
        if self._mentions > self.limits.mentions:
            raise limit_passed("mentions", self.limits.mentions, file)

    def add_codes(self, document: ParsedDocument | None, codes: Sequence[str], place: Place) -> None:
        """Add to a ranking, within the limits of a table that has one code on each line."""
        self._codes += len(codes)
        shared = [self._distinct_codes.setdefault(code, code) for code in codes]
        if len(self._distinct_codes) > self.limits.codes:
            raise limit_passed("codes", self.limits.codes, *place)
        if self._codes > self.limits.lines:
            raise limit_passed("ranks", self.limits.lines, *place)
        if document is not None:
            document.ranking += shared
            document.lines.extend([place.line or 0] * len(codes))

    def span(self, fragments: list[tuple[int, int]], place: Place, text: str) -> Span | None:
        """Give the fragments in text order, or None, with a finding, if one ends before it starts."""
        if len(fragments) > MOST_FRAGMENTS:
            self.findings.note(UNREADABLE, place, f"the span passes the limit of {MOST_FRAGMENTS} fragments")
            return None
        for start, end in fragments:
            if end < start:
                cause = ", where the end is the text's length" if end == len(text) else ""
                self.findings.note(REVERSED, place, f"from {start} to {end}{cause}")
                return None
        return tuple(sorted(fragments))

    def annotations(self) -> Annotations:
        if self.needs_relations:
            own = {name: found.entities() for name, found in self.documents.items() if found.mentions}
            relations = {name: found.relations for name, found in self.documents.items()}
            return Annotations(
                relations=relations, entities=own or (self.given if self.is_gold and self.given else {})
            )
        if self.ranked:
            return Annotations(rankings={name: found.ranking for name, found in self.documents.items()})
        return Annotations(mentions={name: found.mentions for name, found in self.documents.items()})

    def _note_replaced(self, path: str, line: int) -> None:
        if self.is_gold:
            raise refusal(_REPLACED.kind, "The line isn't UTF-8. Save the gold's files as UTF-8.", path, line)
        self.findings.note(_REPLACED, Place(path, line), "bytes replaced")


def numbered_name(what: str, number: int) -> str:
    """Name a document that its file doesn't, so that names sort as the file does."""
    return f"{what}-{number:06}"
