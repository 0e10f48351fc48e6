"""Who may see a run's errors. They show the gold, the run's predictions and, in the viewer, the texts."""

from django.core.exceptions import PermissionDenied

from accounts.types import Viewer
from challenges.downloads import shares_secret_texts
from challenges.errors import NotAllowed
from challenges.models import Phase
from challenges.roles import ensure_may_get_texts
from submissions.visibility import SeenRun


def ensure_may_see_errors(seen: SeenRun) -> None:
    if not seen.sight.gold:
        raise PermissionDenied("A run's errors reveal the gold. They open when the organizers release it.")
    if not seen.may_download:
        raise PermissionDenied("Only a run's team and the organizers may see its errors.")
    if not seen.sight.is_organizer and shares_secret_texts(seen.run.phase.split):
        raise PermissionDenied(
            "Some of these texts are also in a set whose gold isn't released. A run's errors open when it is."
        )


def may_get_texts(viewer: Viewer, phase: Phase) -> bool:
    try:
        ensure_may_get_texts(viewer, phase)
    except (PermissionDenied, NotAllowed):
        return False
    return True
