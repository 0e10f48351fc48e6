from typing import Any

from django import template

from submissions.visibility import SeenRun

from ..boards import board_for
from ..live import live_standings

register = template.Library()


@register.inclusion_tag("leaderboard/_placing.html")
def placing_of(seen: SeenRun) -> dict[str, Any]:
    """Give a run's place on its board. For a run's page, whose view can't import this app."""
    run = seen.run
    board = board_for(live_standings(run.phase, run.subtrack), seen.visibility, {})
    return {"run": run, "standings": board.standings, "placing": board.placing_of(str(run.pk))}
