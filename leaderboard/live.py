"""A live board with its statistics. A process keeps the last one that it built, for as long as it is true.

Nothing has to tell it of a change. Each request reads all that can change about the board's rows, which is
little, and compares that; the scores themselves are slow to load, but an evaluation never changes.
"""

from functools import lru_cache

from django.db.models import TextField
from django.db.models.functions import Cast

from challenges.models import Phase, Subtrack

from .models import BoardStatistics
from .resampling import ensure_statistics_are_coming
from .significance import lacks_statistics, with_statistics
from .standings import Standings, evaluations_on, standings_of

BOARDS_KEPT = 32


def live_standings(phase: Phase, subtrack: Subtrack) -> Standings:
    """Everything under the published gold version, unrounded: call `seen_with` on it."""
    version_id = phase.split.gold_id
    statistics = BoardStatistics.objects.filter(phase=phase, subtrack=subtrack, gold_version=version_id)
    rows = evaluations_on(phase, subtrack, version_id).order_by("id")
    training = Cast("run__trained_on", TextField())  # Comparing JSON needs no decoding.
    # Read before the board itself: a change in between then only causes another rebuild.
    state = (
        (version_id, phase.runs_per_team, subtrack.title, subtrack.metrics, subtrack.primary_metric),
        list(statistics.values_list("revision")),
        list(phase.reported_results.filter(subtrack=subtrack).values_list()),
        list(
            rows.values_list(
                "id",
                "run__name",
                "run__is_unofficial",
                "run__team__name",
                "run__team__is_unofficial",
                training,
            )
        ),
    )
    shelf = _board_cache(phase.challenge.created_at, phase.pk, subtrack.pk)
    for kept_state, standings in shelf:
        if kept_state == state:
            return standings
    standings = standings_of(phase, subtrack, version_id)
    standings = with_statistics(standings, statistics.values_list("data", flat=True).first())
    if lacks_statistics(standings):
        ensure_statistics_are_coming(phase, subtrack)
    shelf[:] = [(state, standings)]
    return standings


@lru_cache(maxsize=BOARDS_KEPT)
def _board_cache(*board: object) -> list[tuple[object, Standings]]:
    return []
