"""What the baseline learns: each annotated string, with its usual label and code."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..model.annotations import Annotations
from ..model.ids import code_key
from ..model.labels import label_key


class DictionaryEntry(NamedTuple):
    label: str
    codes: tuple[str, ...]
    """The one code, or none if the string never had any."""


def build_dictionary(training: Iterable[Annotations]) -> dict[str, DictionaryEntry]:
    labels: dict[str, list[str]] = defaultdict(list)
    codes: dict[str, list[str]] = defaultdict(list)
    for annotations in training:
        for mentions in annotations.mentions.values():
            for mention in mentions:
                labels[mention.text].append(mention.label)
                codes[mention.text] += mention.codes
    return {
        string: DictionaryEntry(
            _most_frequent(labels[string], label_key),
            (_most_frequent(codes[string], code_key),) if codes[string] else (),
        )
        for string in sorted(labels)
        if string.strip()
    }


def _most_frequent(spellings: list[str], key: Callable[[str], str]) -> str:
    """Give the most frequent or, of equally frequent ones, the smallest."""
    frequency = Counter(map(key, spellings))
    return min(set(spellings), key=lambda spelling: (-frequency[key(spelling)], key(spelling), spelling))
