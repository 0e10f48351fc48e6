"""What the sections' tables share."""

from collections.abc import Iterable

from ...ranking import Row
from ..boards import KIND, RUN, TEAM
from ..figures import Figure
from ..scope import MOST_SYSTEMS, Contest, Scope
from ..table import Column, Printed, Table

Item = Table | Figure


def contest_columns(scope: Scope) -> list[Column]:
    return [
        Column("Subtrack" if scope.phase else "Entity type", names_block=True),
        Column("Corpus", printed=Printed.IF_USED, names_block=True),
    ]


def system_columns(scope: Scope) -> list[Column]:
    return [*contest_columns(scope), TEAM, RUN, KIND]


def system_cells(contest: Contest, row: Row) -> list[object]:
    return [contest.task, contest.corpus, row.entry.team, row.entry.run, row.entry.kind.value]


def systems_note(contests: Iterable[Contest]) -> str:
    contests = list(contests)
    across = any(contest.phase.split.corpus_name for contest in contests)
    note = "A system is a team’s best run of one name." if across else "Each team’s best run."
    is_cut = any(sum(bool(row.entry.run_id) for row in each.systems) > MOST_SYSTEMS for each in contests)
    return note + (f" Only a board’s first {MOST_SYSTEMS} are studied." if is_cut else "")
