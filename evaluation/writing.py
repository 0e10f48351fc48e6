"""Write annotations in the formats that `reading` reads back."""

import re
from collections.abc import Iterable, Mapping

from .model.annotations import Mention

_BREAK = re.compile(r"[\t\r\n]")
_SPACE_IN_LABEL = re.compile(r"\s(?![^\W\d])|[^\S ]")


def brat_text(mentions: Iterable[Mention], *, codes: bool) -> str:
    """One document's `.ann` file, with a note for each code if `codes`."""
    lines, notes = [], 0
    for number, mention in enumerate(mentions, start=1):
        offsets = ";".join(f"{start} {end}" for start, end in mention.span)
        # After a space, a digit would start the offsets. Labels compare the same with "_".
        label = _SPACE_IN_LABEL.sub("_", mention.label)
        lines.append(f"T{number}\t{label} {offsets}\t{_one_line(mention.text)}\n")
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
        for label, span, text, codes, _ in mentions:
            starts, ends = (";".join(map(str, offsets)) for offsets in zip(*span, strict=True))
            rows += [_row(document, label, starts, ends, text, code) for code in codes or [""]]
    return "".join(rows)


def pubtator_text(
    mentions_by_document: Mapping[str, Iterable[Mention]], texts: Mapping[str, str], *, gold: bool
) -> str:
    """A gold's codes share a line. A run's each get their own, since a line means only its first id.

    A text's first line is the title. Discontinuous mentions have no form here, and are left out.
    """
    lines = []
    for document, mentions in mentions_by_document.items():
        if document in texts:
            title, _, abstract = map(_one_line, texts[document].partition("\n"))
            lines += [f"{document}|t|{title}", f"{document}|a|{abstract}"]
        for label, span, text, codes, other_ids in mentions:
            id_lists = [codes] if gold else [codes[:1] + other_ids, *((code,) for code in codes[1:])]
            for ids in id_lists if len(span) == 1 else ():
                cells = (document, *map(str, span[0]), text, label, ",".join(ids))
                lines.append("\t".join(map(_one_line, cells)))
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def _one_line(text: str) -> str:
    return _BREAK.sub(" ", text)


def _row(*cells: str) -> str:
    quoted = ('"' + cell.replace('"', '""') + '"' if '"' in cell else cell for cell in cells)
    return "\t".join(map(_one_line, quoted)) + "\n"
