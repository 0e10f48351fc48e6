"""Fitting a table to a page's width. LaTeX can shrink a table or break it across pages, but not both."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil

from .latex_text import width_of
from .table import Form, Table

LINE_WIDTH = 455
"""In points: A4 with margins of 2.5 cm."""
PADDING = 3.5
"""In points, on each side of a column."""
EMS = {"small": 9.25, "footnotesize": 8.5, "scriptsize": 7.97}
"""How wide an em of our estimates is in each size. Small type is cut wider."""
SMALLEST = "scriptsize"
BOLD = 1.15
ROOMY, WRAPPED, SQUEEZED = 11.0, 8.0, 5.0
"""In ems, how narrow a column of text may get: before the type shrinks, before the table splits, and ever."""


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
    columns, tight = table.printed_columns, _natural_widths(table)
    loose = [
        max(width, min(width_of(each.on_paper), ROOMY)) for each, width in zip(columns, tight, strict=True)
    ]

    def fitted(
        numbers: Sequence[int], size: str, narrowest: float, natural: list[float] = tight
    ) -> Panel | None:
        limit = room = (LINE_WIDTH - 2 * PADDING * (len(numbers) - 1)) / EMS[size]
        while limit >= narrowest:
            widths = {j: min(natural[j], limit) if columns[j].is_text else natural[j] for j in numbers}
            if sum(widths.values()) <= room:
                wrapped = {j for j in numbers if widths[j] < natural[j]}
                return Panel(size, widths, wrapped, _height(table, {j: widths[j] for j in wrapped}))
            limit -= 0.25
        return None

    def all_fitted(parts: Sequence[Sequence[int]], narrowest: float) -> list[Panel]:
        """In the largest type that suits them all, or none."""
        tries = [
            ("small", 2 * ROOMY, loose),
            *((size, ROOMY, tight) for size in EMS),
            (SMALLEST, narrowest, tight),
        ]
        for each in tries:
            panels = list(filter(None, (fitted(part, *each) for part in parts)))
            if len(panels) == len(parts):
                return panels
        return []

    every = range(len(columns))
    if whole := all_fitted([every], WRAPPED):
        return whole
    naming = (j for j in every if columns[j].names_row or columns[j].form == Form.KIND)
    keys = list(range(1 + max(naming, default=0)))
    parts = [list(keys)]
    for _, run in groupby(every[len(keys) :], key=lambda j: columns[j].group or j):
        group = list(run)
        # A group's columns stay together, unless they overfill a panel by themselves.
        for piece in [group] if fitted(keys + group, SMALLEST, WRAPPED) else [[j] for j in group]:
            if parts[-1] != keys and not fitted(parts[-1] + piece, SMALLEST, WRAPPED):
                parts.append(list(keys))
            parts[-1] += piece
    if panels := all_fitted(parts, SQUEEZED):
        return panels
    raise ValueError(f"The columns that name the rows of {table.name} leave no room for another.")


def _natural_widths(table: Table) -> list[float]:
    """That of the widest cell. A heading wraps to it, down to its longest ordinary word."""
    widths = []
    for j, column in enumerate(table.printed_columns):
        cells = (line.cells[j] for line in table.lines)
        heading = [width_of(column.on_paper) / 3, *map(width_of, column.on_paper.split())]
        body = [width_of(cell.text) * (BOLD if cell.place == 1 else 1) for cell in cells]
        widths.append(max([1.0, min(max(heading), WRAPPED), *body]))
    return widths


def _height(table: Table, wrapped: dict[int, float]) -> int:
    return sum(
        max([1, *(ceil(width_of(line.cells[j].text) / width) for j, width in wrapped.items())])
        for line in table.lines
    )
