"""An organizer's decisions on a single run."""

from django.conf import settings
from django.db import transaction

from accounts.models import User
from challenges.mail import mail_about
from challenges.roles import act_as_organizer

from .models import Run
from .rescoring import catch_up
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
    """Take a run off the board, or with no reason put it back. It keeps its slot, and its team is told."""
    what = f"the run {run} of {run.team} ({run.subtrack})"
    act_as_organizer(
        actor, run.phase.challenge, f"Disqualified {what}: {reason}" if reason else f"Reinstated {what}"
    )
    if run.team and reason != run.disqualification:
        challenge, verb = run.phase.challenge, "disqualified" if reason else "reinstated"
        lines = [f"The organizers {verb} {what}.", reason, settings.SITE_URL + run.get_absolute_url()]
        mail_about(
            challenge,
            to=run.team.members.values_list("email", flat=True),
            subject=f"Your run {run} is {verb}",
            body="\n\n".join(filter(None, lines)),
        )
    run.disqualification = reason
    # A switch of the gold takes this lock too, so it either waits for this run or is caught up with.
    run.phase.split.locked()
    run.save(update_fields=["disqualification"])
    if not reason:
        catch_up(run)
    results_changed.send(Run, phase=run.phase, subtrack=run.subtrack)
