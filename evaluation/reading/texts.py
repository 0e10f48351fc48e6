"""The documents' texts, exactly as stored, since offsets depend on every character."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ..formats.pubtator_lines import TEXT_LINE, is_pubtator, pubtator_lines
from ..model.findings import Finding
from ..model.wording import counted, finding, limit_passed, listed
from ..sources.finding_collector import FindingCollector, Place, Problem
from ..sources.paths import document_name, is_named_pubtator, is_text, tidy_path
from ..sources.source import Source, SourceFile

_NOT_UTF8 = Problem(
    "not-utf-8",
    "text isn't",
    "texts aren't",
    "{count} UTF-8: here {first}. Save them as UTF-8, and check that the offsets still fit.",
    refuses=True,
)
_TWO_TEXTS = Problem(
    "two-files",
    "document has",
    "documents have",
    "{count} two different texts: {first}. Keep one, or rename one.",
    refuses=True,
)


def read_texts(source: Source) -> dict[str, str]:
    """By document name: every `.txt` but a readme or licence, and the texts inside PubTator files."""
    findings = FindingCollector(source)
    alone = len(source.entries) == 1
    texts = decode_texts(
        (e for e in source.entries if alone or is_text(e.path) or is_named_pubtator(e.path)), findings
    )
    findings.close()
    return texts


def decode_texts(entries: Iterable[SourceFile], findings: FindingCollector) -> dict[str, str]:
    """A PubTator file gives only the texts inside it. Its mentions may be a gold, and are never a text."""
    texts: dict[str, str] = {}
    places: dict[str, Place] = {}
    for entry in entries:
        for name, text, place in _texts_in(entry, findings):
            if texts.setdefault(name, text) != text:
                findings.note(_TWO_TEXTS, place, f"{places[name]} and {place}")
            places.setdefault(name, place)
    return texts


def _texts_in(entry: SourceFile, findings: FindingCollector) -> Iterator[tuple[str, str, Place]]:
    data = b"".join(entry.chunks())
    held = entry.held(data)
    if (b"|" in data or b"\t" in data) and is_pubtator(held, findings.source.limits):
        found = list(_pubtator_texts(held, findings))
        # Reading by lines replaces what it can't decode, which would shift the offsets.
        if (
            not any("\ufffd" in text for _, text, _ in found)
            or _decode(data, entry.path, findings) is not None
        ):
            yield from found
    elif is_text(entry.path) and (text := _decode(data, entry.path, findings)) is not None:
        yield document_name(entry.path), text, Place(entry.path)


def _decode(data: bytes, path: str, findings: FindingCollector) -> str | None:
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        place = Place(path, data.count(b"\n", 0, error.start) + 1)
        findings.note(_NOT_UTF8, place, f"byte {error.start:,} is {data[error.start]:#04x}")
        return None
    if "\0" in text:
        findings.note(_NOT_UTF8, Place(path), "it has NUL characters, as UTF-16 does")
        return None
    return text


def _pubtator_texts(entry: SourceFile, findings: FindingCollector) -> Iterator[tuple[str, str, Place]]:
    """Title and abstract are joined by a line break, so that they can be written apart again."""
    parts: dict[str, dict[str, tuple[str, Place]]] = defaultdict(dict)
    limits = findings.source.limits
    for number, line in pubtator_lines(entry, limits):
        if match := TEXT_LINE(line):
            name, here = document_name(tidy_path(match[1].strip())), Place(entry.path, number)
            text, first = parts[name].setdefault(match[2], (match[3], here))
            if text != match[3]:
                findings.note(_TWO_TEXTS, here, f"{first} and {here}")
            if len(parts) > limits.files:
                raise limit_passed("documents", limits.files, entry.path, number)
    for name, lines in parts.items():
        ordered = [lines[part] for part in "ta" if part in lines]
        if name:
            yield name, "\n".join(text for text, _ in ordered).removesuffix("\n"), ordered[0][1]


def text_key(text: str) -> str:
    """Equal for copies of a text, however they are spaced and their accents composed."""
    return unicodedata.normalize("NFC", " ".join(text.removeprefix("\ufeff").split()))


def shared_texts(splits: Mapping[str, Mapping[str, str]]) -> list[Finding]:
    """A warning if a text is in two splits, under any name and however it is spaced."""
    homes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for split, texts in splits.items():
        for name, text in sorted(texts.items()):
            if words := text_key(text):
                homes[words].append((split, name))
    shared = [
        " = ".join(f"{name} ({split})" for split, name in copies)
        for copies in homes.values()
        if len({split for split, _ in copies}) > 1
    ]
    if not shared:
        return []
    message = (
        f"{counted(len(shared), 'text is', 'texts are')} in more than one split: {listed(shared)}. "
        "A system that was trained on one copy has seen the other."
    )
    return [finding("shared-text", message, count=len(shared), examples=shared)]
