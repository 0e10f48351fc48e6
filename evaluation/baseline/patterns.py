"""Find many strings in a text at once."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby

PREFIX = 6
"""A regular expression finds so many characters of a pattern, and look-ups by length find the rest."""


class PatternSet:
    def __init__(self, patterns: Collection[str], *, at_word_starts: bool = False) -> None:
        self._patterns = set(patterns)
        lengths: dict[str, set[int]] = defaultdict(set)
        for pattern in patterns:
            lengths[pattern[:PREFIX]].add(len(pattern))
        # The expression gives the longest prefix at a place, and a shorter pattern may start that.
        self._lengths = {
            prefix: sorted(own | {size for size in range(1, len(prefix)) if prefix[:size] in self._patterns})
            for prefix, own in lengths.items()
        }
        start = r"(?<![^\W_])" * at_word_starts
        self._prefixes = re.compile(f"{start}(?=({_trie(sorted(lengths)) or '(?!)'}))").finditer

    def occurrences(self, text: str) -> Iterator[tuple[str, int]]:
        """Give each pattern with each place where it starts, overlapping ones too."""
        for match in self._prefixes(text):
            start = match.start()
            for length in self._lengths[match[1]]:
                if (found := text[start : start + length]) in self._patterns and len(found) == length:
                    yield found, start


def _trie(words: list[str]) -> str:
    """Write an expression for the longest of these sorted words, which reads each character only once."""
    branches = [
        re.escape(first) + _trie([word[1:] for word in alike])
        for first, alike in groupby(filter(None, words), key=lambda word: word[0])
    ]
    return f"(?:{'|'.join(branches)}){'?' * (words[0] == '')}" if branches else ""
