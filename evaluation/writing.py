"""Write annotations in the formats that `reading` reads back."""

import re
from collections.abc import Iterable, Mapping

from .annotations import Mention

_BREAK = re.compile(r"[\t\r\n]")


def brat_text(mentions: Iterable[Mention], *, codes: bool) -> str:
    """One document's `.ann` file, with a note for each code if `codes`."""
    lines, notes = [], 0
    for number, mention in enumerate(mentions, start=1):
        offsets = ";".join(f"{start} {end}" for start, end in mention.span)
        lines.append(f"T{number}\t{mention.label} {offsets}\t{_one_line(mention.text)}\n")
        for code in mention.codes if codes else ():
            notes += 1
            lines.append(f"#{notes}\tAnnotatorNotes T{number}\t{code}\n")
    return "".join(lines)


def ranked_table(rankings: Mapping[str, Iterable[str]]) -> str:
    """A row for each code, best first. A document without codes has no row."""
    rows = (_row(document, code) for document, ranking in rankings.items() for code in ranking)
    return _row("file", "code") + "".join(rows)


def mention_table(mentions_by_document: Mapping[str, Iterable[Mention]]) -> str:
    """A row for each mention, or for each of its codes if it has several."""
    rows = [_row("filename", "label", "start_span", "end_span", "text", "code")]
    for document, mentions in mentions_by_document.items():
        for label, span, text, codes in mentions:
            starts, ends = (";".join(map(str, offsets)) for offsets in zip(*span, strict=True))
            rows += [_row(document, label, starts, ends, text, code) for code in codes or [""]]
    return "".join(rows)


def _one_line(text: str) -> str:
    return _BREAK.sub(" ", text)


def _row(*cells: str) -> str:
    quoted = ('"' + cell.replace('"', '""') + '"' if '"' in cell else cell for cell in cells)
    return "\t".join(map(_one_line, quoted)) + "\n"
