"""Telling apart the ids of two vocabularies that have the same value.

Ids compare by value, unless both have a namespace that the gold uses and these differ. That isn't
transitive, since `7` is both `HP:7` and `MONDO:7`. So each such id of a run is given the key of the gold's id
that it agrees with in its place, and all that follows compares plain keys.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Set
from dataclasses import replace

from ..model.annotations import Annotations, Span, overlap_of
from ..model.ids import code_key, namespaces_of, qualified, qualifiers_of, unqualified

Namespaces = tuple[str, ...]


def tell_apart(
    gold: Annotations, run: Annotations, used: Set[str] | None = None
) -> tuple[Annotations, Annotations]:
    """Qualify the ids whose value stands under two of the `used` namespaces, by default the gold's."""
    used = namespaces_in(gold) if used is None else used
    if len(used) < 2:
        return gold, run
    spaces = {
        code: tuple(each if each in used else "" for each in namespaces_of(code))
        for code in gold.codes | run.codes
    }
    by_key: dict[str, set[Namespaces]] = defaultdict(set)
    for code, own in spaces.items():
        by_key[code_key(code)].add(own)
    contested = {code: own for code, own in spaces.items() if _conflict(by_key[code_key(code)])}
    if not contested:
        return gold, run

    def own_key(code: str) -> str:
        return qualified(code_key(code), contested[code])

    offered: dict[tuple[str, str], list[tuple[Span, str]]] = defaultdict(list)
    for name, span, code in _occurrences(gold):
        if code in contested:
            offered[name, code_key(code)].append((span, code))

    def agreeing_key(name: str, span: Span, code: str) -> str:
        choices = (
            (at != span, -overlap_of(at, span), contested[other] != contested[code], own_key(other))
            for at, other in offered[name, code_key(code)]
            if not _conflict([contested[other], contested[code]])
        )
        return min(choices, default=(own_key(code),))[-1]

    return _renamed(gold, contested, lambda name, span, code: own_key(code)), _renamed(
        run, contested, agreeing_key
    )


def namespaces_in(annotations: Annotations) -> set[str]:
    return {each for code in annotations.codes if ":" in code for each in namespaces_of(code)} - {""}


def shared_keys(gold: Annotations) -> Callable[[str], str]:
    """Make a function that gives a key of `tell_apart` as it is for every run.

    It drops a qualifier that only another id of the same run called for.
    """
    by_key: dict[str, set[Namespaces]] = defaultdict(set)
    for code in gold.codes:
        by_key[code_key(code)].add(namespaces_of(code))

    def shared(key: str) -> str:
        value = unqualified(key)
        return key if _conflict([*by_key.get(value, ()), qualifiers_of(key)]) else value

    return shared


def _conflict(ids: Iterable[Namespaces]) -> bool:
    return any(len(set(of_part) - {""}) > 1 for of_part in zip(*ids, strict=False))


def _occurrences(annotations: Annotations) -> Iterator[tuple[str, Span, str]]:
    for name, rows in annotations.mentions.items():
        yield from ((name, each.span, code) for each in rows for code in each.codes)
    for name, ranking in annotations.rankings.items():
        yield from ((name, (), code) for code in ranking)


def _renamed(
    annotations: Annotations, codes: Container[str], rename: Callable[[str, Span, str], str]
) -> Annotations:
    def renamed(name: str, span: Span, ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(rename(name, span, code) if code in codes else code for code in ids)

    return replace(
        annotations,
        mentions={
            name: [
                m._replace(codes=renamed(name, m.span, m.codes), other_ids=renamed(name, m.span, m.other_ids))
                for m in rows
            ]
            for name, rows in annotations.mentions.items()
        },
        rankings={name: list(renamed(name, (), ranking)) for name, ranking in annotations.rankings.items()},
    )
