"""What every format's reader fills: the annotations, and where each one stood."""

from array import array
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from ..model.annotations import Annotations, Mention, Span, join_lines
from ..model.limits import Limits
from ..model.settings import Settings
from ..model.wording import limit_passed, refusal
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


class ParsedDocument:
    """One document's mentions or ranking, with the line of each."""

    __slots__ = ("code_lines", "file", "lines", "mentions", "ranking", "second_file")

    def __init__(self, file: str) -> None:
        self.file = file
        self.mentions: list[Mention] = []
        self.ranking: list[str] = []
        self.lines = array("I")
        self.code_lines: dict[str, tuple[str, int]] = {}
        """The first file and line of each code that isn't on its mention's line."""
        self.second_file: tuple[int, str] | None = None
        """If it has two files, the index from which its mentions are the second's, and that file."""

    def place(self, index: int) -> Place:
        first, second = self.second_file or (0, self.file)
        return Place(second if index >= first else self.file, self.lines[index])

    def place_of_code(self, code: str, index: int) -> Place:
        return Place(*self.code_lines[code]) if code in self.code_lines else self.place(index)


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

    def lines(self, file: SourceFile, *, allow_nul: bool = False) -> Iterator[str]:
        """Read a file's lines. Bytes that aren't UTF-8 refuse a gold, and give a run a warning."""
        return read_lines(file, self.limits, partial(self._note_replaced, file.path), allow_nul=allow_nul)

    def split_ids(self, ids: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Give a list's `codes` and `other_ids`: a gold accepts any of them, and a run means the first."""
        return (ids, ()) if self.is_gold else (ids[:1], ids[1:])

    def join_lines(self, texts: Mapping[str, str | None]) -> None:
        for name, document in self.documents.items():
            if any(len(each.span) > 1 for each in document.mentions) and (text := texts.get(name)):
                document.mentions = join_lines(document.mentions, text)

    def document(self, name: str, file: str, line: int | None = None) -> ParsedDocument | None:
        """Give where to put a document's annotations, or None if it isn't known."""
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
        if self.ranked:
            return Annotations(rankings={name: found.ranking for name, found in self.documents.items()})
        return Annotations(mentions={name: found.mentions for name, found in self.documents.items()})

    def _note_replaced(self, path: str, line: int) -> None:
        if self.is_gold:
            raise refusal(_REPLACED.kind, "The line isn't UTF-8. Save the gold's files as UTF-8.", path, line)
        self.findings.note(_REPLACED, Place(path, line), "bytes replaced")
