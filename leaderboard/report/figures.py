"""A figure as plain data, and the files that a worker draws from it."""

import io
import zipfile
from dataclasses import dataclass
from typing import Any, ClassVar

LIGHT, DARK, PDF = "svg", "dark.svg", "pdf"
MOST_ROWS = 30
"""More wouldn't fit a page."""


@dataclass(frozen=True)
class Figure:
    noun: ClassVar[str] = "figure"

    name: str
    title: str
    note: str
    drawn: bytes
    """What `draw_figure` gave."""

    def file(self, extension: str) -> bytes:
        with zipfile.ZipFile(io.BytesIO(self.drawn)) as archive:
            return archive.read(extension)


def draw_figure(inputs: dict[str, Any]) -> bytes:
    """`inputs` names a plot of `plots`, and holds its arguments."""
    # Every process loads the jobs' handlers, and only a worker should pay for matplotlib.
    from .drawing import draw

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for extension in (LIGHT, DARK, PDF):
            archive.writestr(extension, draw(inputs["plot"], inputs["data"], extension))
    return buffer.getvalue()
