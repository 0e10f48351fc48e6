"""A figure as plain data, and the files that a worker draws from it."""

import io
import zipfile
from dataclasses import dataclass
from typing import ClassVar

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
    """What `draw_files` gave."""

    def file(self, extension: str) -> bytes:
        with zipfile.ZipFile(io.BytesIO(self.drawn)) as archive:
            return archive.read(extension)
