"""Split a table's row into cells.

The csv module won't do: there a lone `"` opens a field that swallows the following rows, and in a
mention's text it is just text.
"""

import re
from functools import cache

SEPARATORS = ("\t", ";", ",", " ")
"""In order of precedence. The space stands for any run of white space."""
# pandas and Excel double a quote inside quotes; R puts a backslash before it.
_QUOTED = r'(?:"((?:[^"]|"")*+)"(?={end})|"((?:\\"|[^"])*+)"(?={end}))'


def separator_of(line: str) -> str:
    line = line.strip()
    return next((separator for separator in SEPARATORS if separator in line), " ")


def split_plain(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else line.split(separator)


def split_cells(line: str, separator: str) -> list[str]:
    """A cell loses its quotes only if they enclose all of it."""
    if '"' not in line:
        return split_plain(line, separator)
    line = line.strip() if separator == " " else line
    cells, position = [], 0
    while match := _cell(separator).match(line, position):
        doubled, escaped, plain, more = match.groups()
        if doubled is not None:
            cells.append(doubled.replace('""', '"'))
        else:
            cells.append(plain if escaped is None else escaped.replace('\\"', '"'))
        if not more:
            break
        position = match.end()
    return cells


def filled(cells: list[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell]


@cache
def _cell(separator: str) -> re.Pattern[str]:
    if separator == " ":
        quoted = _QUOTED.format(end=r"\s|\Z")
        return re.compile(rf"(?:{quoted}|(\S*+))(\s++|\Z)")
    quoted = _QUOTED.format(end=rf" *+(?:{separator}|\Z)")
    return re.compile(rf"(?: *+{quoted} *+|([^{separator}]*+))({separator}|\Z)")
