"""Read runs, golds, texts and code lists as people send them, and say what is wrong with them."""

from ..sources.opening import open_source
from ..sources.source import Source
from .codes import read_codes
from .gold import Gold, open_gold, read_gold, read_mentions
from .mapping import read_mapping
from .run import CheckedRun, read_run
from .team_archive import FoundRun, find_runs
from .texts import read_texts, shared_texts

__all__ = [
    "CheckedRun",
    "FoundRun",
    "Gold",
    "Source",
    "find_runs",
    "open_gold",
    "open_source",
    "read_codes",
    "read_gold",
    "read_mapping",
    "read_mentions",
    "read_run",
    "read_texts",
    "shared_texts",
]
