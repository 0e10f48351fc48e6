"""The summary across corpora, and the in-corpus drop: the HunFlair2 study's Tables 3 and 4."""

from collections.abc import Iterator

from ..boards import summary_tables
from ..scope import Scope
from .common import Item


def corpora(scope: Scope) -> Iterator[Item]:
    if scope.phase is None:
        for kind in dict.fromkeys(contest.subtrack.kind for contest in scope.contests if contest.systems):
            yield from summary_tables(scope.challenge, scope.viewer, kind)
