"""Brat standoff: one `.ann` file for each document."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..model.annotations import Annotations, Mention, Span
from ..model.findings import Refused
from ..model.ids import without_namespace
from ..model.wording import quote, shorten
from ..sources.cells import on_one_line
from ..sources.finding_collector import Place, Problem
from ..sources.paths import document_name, is_debris
from ..sources.source import SourceFile
from .base import Format, Loss
from .parsed import UNREADABLE, Parsed, ParsedDocument

# The two lines that make up nearly every file, exactly as brat writes them.
_PLAIN_MENTION = re.compile(r"(T[0-9]++)\t(\S++) ([0-9]{1,9}) ([0-9]{1,9})\t([^\t]*+)").fullmatch
_PLAIN_NOTE = re.compile(r"#[0-9]++\tAnnotatorNotes (T[0-9]++)\t(\S++)").fullmatch

_OFFSET = r"[0-9]{1,9}(?:\.0++)?"
_FRAGMENT = rf"{_OFFSET}[ \t]++{_OFFSET}"
_MENTION = re.compile(
    rf"(T\S*+)\s++(\S++(?: ++[^\W\d]\S*+)*+)\s++({_FRAGMENT}(?: *+; *+{_FRAGMENT})*+)"
    r"(?: *+\t(.*)|\s++([^\t]*+)\s*+)?"
).fullmatch
_NOTE = re.compile(r"#\S*+\s++([^\W\d]++)\s++([TREAMN]\S*+)(?:\s++(.*))?").fullmatch
_REFERENCE = re.compile(r"N\S*+\s++\S++\s++([TREAM]\S*+)\s++(\S++)").match
_READ_PAST = re.compile(r"(?:[REAM][0-9]\S*+|\*)\s.*?[TER][0-9]").match
_GLUED = re.compile(
    r"T[0-9]{1,9}\t\S{1,99} [0-9]+ [0-9]|[#N][0-9]{1,9}\t(?:AnnotatorNotes|Reference)\s"
).search

_SPACE_IN_LABEL = re.compile(r"\s(?![^\W\d])|[^\S ]")

_EXPECTED = {
    "T": "a mention must be its id, a tab, “LABEL START END”, a tab and its text",
    "#": "a note must be its id, a tab, “AnnotatorNotes T1”, a tab and the code",
    "N": "a reference must be its id, a tab and “Reference T1 NAMESPACE:CODE”",
}
_NO_KIND = (
    "the line doesn't start with a Brat id such as T1 or #1. Remove placeholders and comments, "
    "and write a line break in a mention's text as a space"
)
_REUSED_ID = Problem(
    "reused-id",
    "code belongs",
    "codes belong",
    "{count} to a mention id that is used twice in its file, here {first}. Give each mention its own id.",
    refuses=True,
)
_ORPHAN = Problem(
    "orphan-note",
    "code is",
    "codes are",
    "{count} left out for naming a mention that isn't in the file, here {first}. Check the ids.",
)
_NOT_TEXT = Problem("wrong-format", "file", "files", "{count} can't be read. {first}", refuses=True)


class Brat(Format):
    key = option = "brat"
    title = "Brat"
    description = "Brat files named DOCUMENT.ann, in a zip or tar.gz"
    file_noun = ".ann file"
    suffixes = (".ann", ".ann.txt")  # Notepad adds .txt to whatever name it is given.
    extension = ".ann"
    is_folder = True
    how_to_list_document = "add an empty .ann file"

    def read(self, files: Sequence[SourceFile], parsed: Parsed) -> None:
        paths: dict[str, str] = {}
        for entry in files:
            name = document_name(entry.path)
            if name in paths:
                parsed.note_second_file(paths[name], Place(entry.path))
                continue
            paths[name] = entry.path
            # An unknown document is read too: a run's faults must not depend on which documents are scored.
            document = parsed.document(name, entry.path) or ParsedDocument(entry.path)
            try:
                _File(entry, document, parsed).read()
            except Refused as refused:
                if refused.errors[0].kind != _NOT_TEXT.kind:
                    raise
                parsed.findings.note(_NOT_TEXT, Place(entry.path), refused.errors[0].message)

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        files = {f"{name}.ann": brat_text(rows) for name, rows in annotations.mentions.items()}
        return files | {f"{name}.txt": text for name, text in texts.items()}

    def losses(self, annotations: Annotations, texts: Mapping[str, str]) -> Iterator[Loss]:
        message = (
            "A name that starts with a dot or ~$ makes a hidden file, which isn't read, for {count}: {cases}."
        )
        yield Loss("document-name", "document", message, list(filter(is_debris, annotations.mentions)))


def brat_text(mentions: Iterable[Mention]) -> str:
    """Write one document's `.ann` file, with a note for each code."""
    lines, notes = [], 0
    for number, mention in enumerate(mentions, start=1):
        offsets = ";".join(f"{start} {end}" for start, end in mention.span)
        # After a space, a digit would start the offsets. Labels compare the same with "_".
        label = _SPACE_IN_LABEL.sub("_", mention.label)
        lines.append(f"T{number}\t{label} {offsets}\t{on_one_line(mention.text)}\n")
        for code in mention.codes:
            notes += 1
            lines.append(f"#{notes}\tAnnotatorNotes T{number}\t{code}\n")
    return "".join(lines)


class _File:
    def __init__(self, entry: SourceFile, document: ParsedDocument, parsed: Parsed) -> None:
        self.entry, self.document, self.parsed = entry, document, parsed
        self.mentions: list[tuple[str, str, Span, str, int]] = []
        self.codes: list[tuple[str, str, int]] = []
        self.broken: set[str] = set()
        """The ids of mentions that were refused, whose notes need no finding of their own."""

    def read(self) -> None:
        mentions, codes, room = self.mentions, self.codes, self.parsed.limits.mentions
        for number, line in enumerate(self.parsed.lines(self.entry), start=1):
            if match := _PLAIN_MENTION(line):
                identifier, label, start, end, text = match.groups()
                fragment = (int(start), int(end))
                if fragment[0] <= fragment[1]:
                    mentions.append((identifier, label, (fragment,), text, number))
                else:
                    self._read_unusual(line, number)
            elif match := _PLAIN_NOTE(line):
                codes.append((match[1], match[2], number))
            else:
                self._read_unusual(line, number)
            if number > room and max(len(mentions), len(codes)) > room:
                break
        if mentions or codes:
            self.parsed.count_mentions(max(len(mentions), len(codes)), self.entry.path)
            self._join()

    def _read_unusual(self, line: str, number: int) -> None:
        # Files joined end to end have a byte-order mark in the middle.
        line = line.lstrip("\ufeff \t").rstrip("\r")
        if not line or line.isspace():
            return
        place = Place(self.entry.path, number)
        if line[0] in "T#NREAM*" and _GLUED(line, 1):
            self.parsed.findings.note(
                UNREADABLE, place, "two lines have run together. End each with a line break"
            )
        elif match := _MENTION(line):
            offsets = [int(float(offset)) for offset in match[3].replace(";", " ").split()]
            if span := self.parsed.span(list(zip(offsets[::2], offsets[1::2], strict=True)), place):
                text = (match[4] or match[5] or "").strip("\t")
                self.mentions.append((match[1], match[2], span, text, number))
            else:
                self.broken.add(match[1])
        elif match := _NOTE(line):
            if match[1].lower() == "annotatornotes" and match[3]:
                self.codes.append((match[2], match[3].strip(), number))
            elif match[3]:
                self.parsed.note_unread("note", place)
        elif match := _REFERENCE(line):
            if code := without_namespace(match[2]):
                self.codes.append((match[1], code, number))
        elif _READ_PAST(line):
            self.parsed.note_unread("relation, event or attribute", place)
        else:
            self.broken.add(line.split(maxsplit=1)[0])
            self.parsed.findings.note(UNREADABLE, place, _EXPECTED.get(line[0], _NO_KIND))

    def _join(self) -> None:
        """Give each mention its codes, which may stand anywhere in the file."""
        codes: dict[str, list[str]] = {mention[0]: [] for mention in self.mentions}
        reused = self._reused_ids() if len(codes) < len(self.mentions) else set()
        for target, code, number in self.codes:
            if target in codes:
                codes[target].append(code)
                self.document.code_lines.setdefault(code, number)
                if target not in reused:
                    continue
            if target[0] != "T":
                self.parsed.note_unread("note", Place(self.entry.path, number))
            elif self.parsed.needs_codes and target not in self.broken:
                problem = _REUSED_ID if target in reused else _ORPHAN
                detail = f"{shorten(target)} with {quote(code)}"
                self.parsed.findings.note(problem, Place(self.entry.path, number), detail)
        self.document.mentions = [
            Mention(label, span, text, tuple(codes[identifier]))
            for identifier, label, span, text, _ in self.mentions
        ]
        self.document.lines.extend([mention[4] for mention in self.mentions])

    def _reused_ids(self) -> set[str]:
        return {name for name, uses in Counter(mention[0] for mention in self.mentions).items() if uses > 1}
