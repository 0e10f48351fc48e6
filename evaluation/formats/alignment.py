"""Finding tokens in their text. Both are compared without their spaces, a whole document in one step."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from ..model.patterns import lazy_pattern
from .parsed import squeezed

_BLANK = lazy_pattern(r"[^\S ]|\ufeff")


class MissingToken(Exception):
    def __init__(self, token: str, line: int) -> None:
        self.token, self.line = token, line
        """How many lines stand before it."""


class Alignment:
    """Places the last token of each stretch of tokens.

    In a stretch, a space follows each token and a line break each sentence.
    Whole sentences may be left out, but no token inside one.
    """

    def __init__(self, stretches: Sequence[str], text: str) -> None:
        self.text, self._stretches = text, stretches
        parts = list(map(squeezed, stretches))
        self._ends = list(accumulate(map(len, parts)))
        self._sentences, self._shifts = [0], [0]
        """Where each sentence starts among the tokens' characters, and how many of the text's it skips."""
        if not (whole := squeezed(text)).startswith("".join(parts)):
            self._find_sentences(whole)
        self._spaced = _BLANK.sub(" ", text)
        self._offset = self._seen = 0

    def offsets(self, first: int, last: int) -> tuple[int, int]:
        """Give where the last token of one stretch starts, and that of another ends. Ask in text order."""
        token = self._stretches[first].rpartition(" ")[2]
        start, end = self._ends[first] - len(squeezed(token)), self._ends[last]
        if start == end:
            return 0, 0
        shift = self._shifts[bisect_right(self._sentences, start) - 1]
        return self._after(start + shift + 1) - 1, self._after(end + shift)

    def _after(self, characters: int) -> int:
        """Give the offset before which the text has so many characters, not counting spaces."""
        while lacking := characters - self._seen:
            self._seen += lacking - self._spaced.count(" ", self._offset, self._offset + lacking)
            self._offset += lacking
        return self._offset

    def _find_sentences(self, whole: str) -> None:
        done = at = line = 0
        for sentence in " ".join(self._stretches).split("\n"):
            characters = squeezed(sentence)
            if (found := whole.find(characters, at)) < 0:
                for index, token in enumerate(sentence.split(" ")):
                    if not whole.startswith(squeezed(token), at):
                        raise MissingToken(token, line + index)
                    at += len(squeezed(token))
            self._sentences.append(done)
            self._shifts.append(found - done)
            done, at, line = done + len(characters), found + len(characters), line + sentence.count(" ") + 1
