"""Fitting a table to a page's width. LaTeX can shrink a table or break it across pages, but not both."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from .latex_text import width_of
from .table import Table

LINE_WIDTH = 455
"""In points: A4 with margins of 2.5 cm."""
PADDING = 4
"""In points, on each side of a column."""
EMS = {"small": 9.25, "footnotesize": 8.5, "scriptsize": 7.97}
"""How wide an em of our estimates is in each size. Small type is cut wider."""
BOLD = 1.15
WRAPPED, SQUEEZED = 11.0, 6.0
"""In ems, how narrow a column of text may get before the type shrinks, and at the very least."""


@dataclass(frozen=True)
class Panel:
    """Some of a table's printed columns, by their numbers, which fit side by side."""

    size: str
    widths: dict[int, float]
    wrapped: set[int]
    height: int
    """In lines."""


def panels_of(table: Table) -> list[Panel]:
    """One if it can fit. Otherwise several, which each repeat the leading columns that name a row."""
    columns, natural = table.printed_columns, _natural_widths(table)

    def fitted(numbers: Sequence[int], size: str, narrowest: float) -> Panel | None:
        room = (LINE_WIDTH - 2 * PADDING * (len(numbers) - 1)) / EMS[size]
        limit = room
        while limit >= narrowest:
            widths = {j: min(natural[j], limit) if columns[j].is_text else natural[j] for j in numbers}
            if sum(widths.values()) <= room:
                wrapped = {j for j in numbers if widths[j] < natural[j]}
                return Panel(size, widths, wrapped, _height(table, {j: widths[j] for j in wrapped}))
            limit -= 0.25
        return None

    def best(numbers: Sequence[int]) -> Panel | None:
        tries = [*((size, WRAPPED) for size in EMS), ("scriptsize", SQUEEZED)]
        return next(filter(None, (fitted(numbers, *each) for each in tries)), None)

    every = range(len(columns))
    if whole := best(every):
        return [whole]
    keys = range(1 + max((j for j in every if columns[j].names_row), default=0))
    parts: list[list[int]] = [[]]
    for j in every[len(keys) :]:
        if parts[-1] and not fitted([*keys, *parts[-1], j], "scriptsize", WRAPPED):
            # A group's columns stay together, unless they fill a panel by themselves.
            moved = [each for each in parts[-1] if columns[each].group == columns[j].group]
            moved = moved if len(moved) < len(parts[-1]) else []
            parts[-1:] = [[each for each in parts[-1] if each not in moved], moved]
        parts[-1].append(j)
    return list(filter(None, (best([*keys, *part]) for part in parts)))


def _natural_widths(table: Table) -> list[float]:
    """That of the widest cell. A heading wraps to it, down to its longest ordinary word."""
    widths = []
    for j, column in enumerate(table.printed_columns):
        cells = (line.cells[j] for line in table.lines)
        words = [min(width_of(word), SQUEEZED) for word in column.heading.split()]
        body = [width_of(cell.text) * (BOLD if cell.place == 1 else 1) for cell in cells]
        widths.append(max([1.0, min(width_of(column.heading) / 2, SQUEEZED), *words, *body]))
    return widths


def _height(table: Table, wrapped: dict[int, float]) -> int:
    return sum(
        max([1, *(ceil(width_of(line.cells[j].text) / width) for j, width in wrapped.items())])
        for line in table.lines
    )
