"""What a metric is made of."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from .document import Document

Totals = Mapping[Any, Any]
"""Each count's sum over documents: a number or, in resampling, an array of them. An absent count is 0."""


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    count: Callable[[Document, Document], Mapping[Any, float]]
    """Counts, by name, what a document of the gold and the same one of the run add to the score."""
    value: Callable[[Totals], Any]
    """The one formula of the score, its interval and its test. Like `ratio`, it must take arrays too."""
    kinds: Collection[str] = ()
    """The kinds that give it, besides those that list it themselves."""
    short_title: str = ""
    is_score: bool = True
    """A score lies between 0 and 1, and can rank runs. Any other figure only describes one."""
    is_document_mean: bool = False
    """Whether every document weighs the same, however much it holds."""
    no_interval: str = ""
    """Why it has no interval and no test, if it has none. Its counts are then summed and not kept."""
