"""An organizer's decisions on a single run."""

from django.db import transaction

from accounts.models import User
from challenges.roles import act_as_organizer

from .models import Run
from .signals import results_changed


@transaction.atomic
def set_unofficial(*, run: Run, unofficial: bool, actor: User) -> None:
    word = "unofficial" if unofficial else "official"
    act_as_organizer(
        actor, run.phase.challenge, f"Marked the run {run} of {run.team} ({run.subtrack}) {word}"
    )
    run.is_unofficial = unofficial
    run.save(update_fields=["is_unofficial"])
    results_changed.send(Run, phase=run.phase, subtrack=run.subtrack)


@transaction.atomic
def set_disqualification(*, run: Run, reason: str, actor: User) -> None:
    """Take a run off the board, or with no reason put it back. It keeps its slot."""
    what = f"the run {run} of {run.team} ({run.subtrack})"
    act_as_organizer(
        actor, run.phase.challenge, f"Disqualified {what}: {reason}" if reason else f"Reinstated {what}"
    )
    run.disqualification = reason
    run.save(update_fields=["disqualification"])
    results_changed.send(Run, phase=run.phase, subtrack=run.subtrack)
