"""The list of valid codes: one on each row, perhaps with its name."""

import re

from ..model.ids import code_key
from ..model.labels import label_key
from ..model.wording import listed, quote, refusal
from ..sources.cells import SEPARATORS, filled, split_cells
from ..sources.finding_collector import FindingCollector, Place
from ..sources.lines import read_lines
from ..sources.paths import is_readme
from ..sources.source import Source, SourceFile
from ..sources.spreadsheets import REWRITTEN, SPREADSHEET_CODES
from ..sources.table import TITLE_ROWS, Column

_CODE_COLUMNS = (*Column.CODE.value, "conceptid", "taxid", "id")
_NAME_COLUMNS = ("name", "term", "description", "label", "nombre", "término", "descripción", "descriptor")
_FIRST_SEPARATOR = re.compile(r'\s*+(?:"[^"]*+"|[^\t;, ]*+) *?([\t;,]| (?=[^\t;, ]))')
_NEEDS_CARE = re.compile(r'[\s;,"+|\ufeff]').search
_COMMENT = re.compile(r"\n#.*")
_AFTER_FIRST_CELL = re.compile(r"\t.*")
_ROW_OF_CELLS = re.compile(r"\n([^\t\n]*+\t.*)")
_INDENTED_ROW = re.compile(r"\n(\t.*)")


def read_codes(source: Source, *, names: bool = True) -> dict[str, str]:
    """Each code as `code_key` gives it, with its name or "". Without `names`, any name may be left out."""
    entry = only_file(source, "code list")
    lines = list(read_lines(entry, source.limits))
    start, separator, at_code, at_name = _header(lines)
    codes: dict[str, str] = {}
    text = _COMMENT.sub("", "\n".join(["", *lines[start:]]))
    firsts = _AFTER_FIRST_CELL.sub("", text)
    if separator in (None, "\t") and at_code == 0 and not _NEEDS_CARE(firsts.replace("\n", "")):
        # The usual list, of tens of thousands of plain rows, is read whenever a run is scored.
        codes = dict.fromkeys(firsts.upper().split("\n"), "")
        rows = (_ROW_OF_CELLS if names else _INDENTED_ROW).findall(text)
    else:
        rows = text.split("\n")
    for row in rows:
        cells = split_cells(row.lstrip("\ufeff"), separator or _separator_of(row))
        if separator is None:
            cells = filled(cells)
        if at_code < len(cells) and not codes.get(key := code_key(cells[at_code])):
            spaced = at_name > at_code and (separator or _separator_of(row)) == " "
            codes[key] = " ".join(cells[at_name : None if spaced else at_name + 1]).strip()
    codes.pop("", None)
    _check(codes, lines, entry, source)
    return codes


def _separator_of(row: str) -> str:
    """The one right after the code, since a name may hold the others."""
    match = _FIRST_SEPARATOR.match(row)
    return match[1] if match else "\t"


def only_file(source: Source, what: str) -> SourceFile:
    files = [entry for entry in source.entries if not is_readme(entry.path)] or source.entries
    if len(files) != 1:
        holds = listed([entry.path for entry in files]) or "none"
        raise refusal("wrong-format", f"A {what} is one file, but this holds {holds}.", source.label)
    return files[0]


def _header(lines: list[str]) -> tuple[int, str | None, int, int]:
    """The number of lines to pass, the separator if a header shows it, and the code's and name's columns."""
    for number, line in enumerate(lines[: TITLE_ROWS + 1], start=1):
        for separator in SEPARATORS:
            header = list(map(label_key, split_cells(line, separator)))
            code = next((header.index(name) for name in _CODE_COLUMNS if name in header), None)
            name = next((header.index(name) for name in _NAME_COLUMNS if name in header), None)
            if code is None or any(cell[:1].isdigit() for cell in header):
                continue
            if separator != " " or (name is not None and len(header) <= 3):
                below = "".join(lines[number : number + 1])
                # R numbers the rows, and gives that column no cell in the header.
                shift = below.startswith('"1"') and len(split_cells(below, _separator_of(below))) > len(
                    header
                )
                shown = _separator_of(below) if shift else separator if len(header) > 1 else None
                return number, shown, code + shift, (code + 1 if name is None else name) + shift
    return 0, None, 0, 1


def _check(codes: dict[str, str], lines: list[str], entry: SourceFile, source: Source) -> None:
    if not codes:
        raise refusal("no-codes", "The code list is empty. Give one code on each row.", entry.path)
    if (
        len(codes) == 1
        and len(filled(lines)) == 1
        and len(re.findall(r"[0-9][,; \t]++\w?[0-9]", filled(lines)[0])) > 1
    ):
        raise refusal("unreadable-line", "The codes share one line. Give each its own row.", entry.path, 1)
    if rewritten := REWRITTEN.findall("\n".join(codes)):
        findings = FindingCollector(source)
        number = next((n for n, line in enumerate(lines, start=1) if rewritten[0] in line.upper()), None)
        findings.note(SPREADSHEET_CODES, Place(entry.path, number), quote(rewritten[0]), len(rewritten))
        findings.close()
