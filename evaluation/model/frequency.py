"""Counting what training data says, in the same way for every baseline and analysis."""

from collections import Counter
from collections.abc import Callable, Sequence


def wording_of(text: str) -> str:
    """Give a mention's wording. Mentions are worded alike if they differ only in case and spacing."""
    return " ".join(text.casefold().split())


def most_frequent_first(spellings: Sequence[str], key: Callable[[str], str]) -> list[str]:
    """Give one spelling of each key: the most frequent key first and, of equals, the smallest."""
    frequency = Counter(map(key, spellings))
    firsts = {key(spelling): spelling for spelling in sorted(set(spellings), reverse=True)}
    return [firsts[each] for each in sorted(firsts, key=lambda each: (-frequency[each], each))]
