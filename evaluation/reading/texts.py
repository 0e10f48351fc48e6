"""The documents' texts, exactly as stored, since offsets depend on every character."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..findings import Finding
from .names import document_name, is_text
from .report import Place, Problem, Report
from .source import Entry, Source
from .wording import counted, finding, listed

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
    """Every `.txt` but a readme or licence, by document name."""
    report = Report(source)
    texts = decode_texts((entry for entry in source.entries if is_text(entry.path)), report)
    report.close()
    return texts


def decode_texts(entries: Iterable[Entry], report: Report) -> dict[str, str]:
    texts: dict[str, str] = {}
    files: dict[str, str] = {}
    for entry in entries:
        data = b"".join(entry.chunks())
        try:
            text = data.decode()
        except UnicodeDecodeError as error:
            place = Place(entry.path, data.count(b"\n", 0, error.start) + 1)
            report.note(_NOT_UTF8, place, f"byte {error.start:,} is {data[error.start]:#04x}")
            continue
        name = document_name(entry.path)
        if "\0" in text:
            report.note(_NOT_UTF8, Place(entry.path), "it has NUL characters, as UTF-16 does")
        elif texts.setdefault(name, text) != text:
            report.note(_TWO_TEXTS, Place(entry.path), f"{files[name]} and {entry.path}")
        else:
            files.setdefault(name, entry.path)
    return texts


def shared_texts(splits: Mapping[str, Mapping[str, str]]) -> list[Finding]:
    """A warning if a text is in two splits, under any name and however it is spaced."""
    homes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for split, texts in splits.items():
        for name, text in sorted(texts.items()):
            if words := " ".join(text.removeprefix("\ufeff").split()):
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
