"""How the tables say who may use a route."""

from collections.abc import Callable
from dataclasses import dataclass

VISITOR, RIVAL, TEAMMATE = "visitor", "member of another team", "teammate"
OTHER_ORGANIZER, ORGANIZER, OPERATOR = "another challenge's organizer", "organizer", "operator"

LOGGED_IN = frozenset({RIVAL, TEAMMATE, OTHER_ORGANIZER, ORGANIZER, OPERATOR})
EVERYBODY = LOGGED_IN | {VISITOR}
TEAMS = frozenset({RIVAL, TEAMMATE})


@dataclass(frozen=True)
class Route:
    """`arguments` and `data` get the task. Its challenge's and phase's slugs are filled in where needed."""

    name: str
    method: str
    allowed: set[str] | frozenset[str]
    arguments: Callable = lambda task: {}
    data: Callable = lambda task: {}

    def __str__(self):
        return f"{self.method} {self.name}"
