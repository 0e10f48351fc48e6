"""What a gold or a run says about its documents, whatever format it came in."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain
from typing import Any, NamedTuple, Self

Span = tuple[tuple[int, int], ...]
"""A mention's fragments in text order, each (start, end) in code points with the end exclusive."""


class Content(StrEnum):
    """Which part of `Annotations` a format fills."""

    MENTIONS = "mentions"
    RANKINGS = "rankings"


class Mention(NamedTuple):
    """A labelled span. Label and codes keep the spelling of their file; comparison ignores it."""

    label: str
    span: Span
    text: str = ""
    codes: tuple[str, ...] = ()
    """In a gold, the acceptable codes. In a run, each is a prediction."""
    other_ids: tuple[str, ...] = ()
    """The ids that a run's list of ids holds after its first. The standard rules don't score them."""


@dataclass(frozen=True)
class Annotations:
    """Mentions, or for a ranked table each document's codes in order. A document may have none."""

    mentions: dict[str, list[Mention]] = field(default_factory=dict)
    rankings: dict[str, list[str]] = field(default_factory=dict)

    @property
    def documents(self) -> list[str]:
        return sorted(self.mentions.keys() | self.rankings.keys())

    @property
    def codes(self) -> set[str]:
        """Every id that it holds, as written."""
        of_mentions = (each.codes + each.other_ids for rows in self.mentions.values() for each in rows)
        return set(chain.from_iterable(chain(of_mentions, self.rankings.values())))

    def only(self, documents: Iterable[str]) -> "Annotations":
        names = list(documents)
        return Annotations(
            {name: self.mentions[name] for name in names if name in self.mentions},
            {name: self.rankings[name] for name in names if name in self.rankings},
        )

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        mentions = {
            document: [
                Mention(label, tuple((start, end) for start, end in span), text, *map(tuple, ids))
                for label, span, text, *ids in rows
            ]
            for document, rows in data["mentions"].items()
        }
        return cls(mentions, data["rankings"])


def text_at(mention: Mention, text: str | None) -> str:
    return mention.text if text is None else " ".join([text[start:end] for start, end in mention.span])


def length_of(span: Span) -> int:
    return sum(end - start for start, end in span)


def offsets_of(span: Span) -> str:
    """Write a span's offsets. As Brat writes them."""
    return ";".join(f"{start} {end}" for start, end in span)


def overlap_of(one: Span, other: Span) -> int:
    return sum(max(0, min(b, d) - max(a, c)) for a, b in one for c, d in other)


def join_lines(mentions: Iterable[Mention], text: str) -> list[Mention]:
    """Make one fragment of two that only a line break parts, since Brat splits a mention there."""

    def joined(span: Span) -> Span:
        fragments = [span[0]]
        for start, end in span[1:]:
            if text[fragments[-1][1] : start] in ("\n", "\r\n"):
                start = fragments.pop()[0]
            fragments.append((start, end))
        return tuple(fragments)

    return [each if len(each.span) == 1 else each._replace(span=joined(each.span)) for each in mentions]
