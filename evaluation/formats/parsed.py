"""What every format's reader fills: the annotations, and where each one stood."""

from array import array
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from ..model.annotations import Annotations, Mention, Span
from ..model.limits import Limits
from ..model.settings import Settings
from ..model.wording import limit_passed
from ..sources.finding_collector import FindingCollector, Place, Problem
from ..sources.lines import read_lines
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
    "{count}, here {first}. Give the start, then the end (not the length).",
    refuses=True,
)
_TWO_FILES = Problem(
    "two-files",
    "file is",
    "files are",
    "{count} for a document that already has one: {first}. Keep one file for each document.",
    refuses=True,
)
TWO_TEXTS = Problem(
    "two-files",
    "document has",
    "documents have",
    "{count} two different texts: {first}. Keep one, or rename one.",
    refuses=True,
)
_UNREAD = Problem(
    "not-converted",
    "part of the source is",
    "parts of the source are",
    "{count} left out, the first being this {first}. Only mentions, their codes and texts are converted.",
)


class ParsedDocument:
    """One document's mentions or ranking, with the line of each."""

    __slots__ = ("code_lines", "file", "lines", "mentions", "ranking")

    def __init__(self, file: str) -> None:
        self.file = file
        self.mentions: list[Mention] = []
        self.ranking: list[str] = []
        self.lines = array("I")
        self.code_lines: dict[str, int] = {}
        """The first line of each code that isn't on its mention's line."""

    def place(self, index: int) -> Place:
        return Place(self.file, self.lines[index])

    def place_of_code(self, code: str, index: int) -> Place:
        return Place(self.file, self.code_lines.get(code, self.lines[index]))


@dataclass
class Parsed:
    settings: Settings
    limits: Limits
    findings: FindingCollector
    known: Container[str] | None = None
    """The documents to keep; all of them if None."""
    documents: dict[str, ParsedDocument] = field(default_factory=dict)
    unknown: dict[str, Place] = field(default_factory=dict)
    format: Format = field(default_factory=Format)
    only_file: str | None = None
    """Its path, if one file holds every document."""
    ranked: bool = False
    is_gold: bool = False
    converting: bool = False
    """Whether to report what no score depends on, and is otherwise read past."""
    _mentions: int = 0

    @property
    def needs_codes(self) -> bool:
        return self.settings.kind.has_codes

    def lines(self, file: SourceFile) -> Iterator[str]:
        return read_lines(file, self.limits)

    def document(self, name: str, file: str, line: int | None = None) -> ParsedDocument | None:
        """Where to put a document's annotations, or None if it isn't known."""
        if name in self.documents:
            return self.documents[name]
        if self.known is None or name in self.known:
            document = self.documents[name] = ParsedDocument(file)
        else:
            document = None
            self.unknown.setdefault(name, Place(file, line))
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

    def span(self, fragments: list[tuple[int, int]], place: Place) -> Span | None:
        """The fragments in text order, or None, with a finding, if one ends before it starts."""
        if len(fragments) > MOST_FRAGMENTS:
            self.findings.note(UNREADABLE, place, f"the span passes the limit of {MOST_FRAGMENTS} fragments")
            return None
        for start, end in fragments:
            if end < start:
                self.findings.note(REVERSED, place, f"from {start} to {end}")
                return None
        return tuple(sorted(fragments))

    def annotations(self) -> Annotations:
        if self.ranked:
            return Annotations(rankings={name: found.ranking for name, found in self.documents.items()})
        return Annotations(mentions={name: found.mentions for name, found in self.documents.items()})
