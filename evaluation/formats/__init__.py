"""The formats of runs and golds. Each is one module, and one line of `FORMATS`."""

from ..model.annotations import Content
from ..model.wording import alternatives
from ..sources.paths import is_readme
from .base import Format, Sample
from .brat import Brat
from .mention_table import MentionTable
from .pubtator import PubTator
from .ranked_table import RankedTable

FORMATS: dict[str, Format] = {
    each.key: each
    for each in (
        Brat(),
        PubTator(),
        MentionTable(),
        RankedTable(),
    )
}
"""They are asked in this order, and the ranked table takes nearly anything."""


def format_named_by(path: str) -> Format | None:
    return next((each for each in FORMATS.values() if path.lower().endswith(each.suffixes)), None)


def recognise(sample: Sample) -> Format | None:
    """Tell a file's format by its name, or else by what it starts with."""
    return format_named_by(sample.file.path) or next(
        (each for each in FORMATS.values() if each.recognises(sample)), None
    )


def is_text(path: str) -> bool:
    return path.lower().endswith(".txt") and not format_named_by(path) and not is_readme(path)


def formats_holding(content: Content) -> list[Format]:
    return [each for each in FORMATS.values() if each.content == content]


def format_titles() -> str:
    """Name them all, as in "Brat, PubTator or a table"."""
    return alternatives(dict.fromkeys(each.title for each in FORMATS.values()))
