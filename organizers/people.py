"""The organizers' decisions on teams, and on each other."""

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from challenges.dates import zoned
from challenges.errors import NotAllowed
from challenges.models import Challenge, Extension, Phase, Team
from challenges.roles import act_as_organizer, team_of
from submissions.models import Run
from submissions.signals import results_changed

from .notices import mail_teams


@transaction.atomic
def add_organizer(*, challenge: Challenge, user: User, actor: User) -> Team | None:
    """An organizer sees the gold, so adding one turns their team unofficial. It gives that team."""
    team = team_of(user, challenge)
    action = f"Added {user.email} as an organizer" + (f", which makes {team} unofficial" if team else "")
    act_as_organizer(actor, challenge, action)
    if challenge.organizers.filter(pk=user.pk).exists():
        raise NotAllowed(f"{user.email} is an organizer already.")
    challenge.organizers.add(user)
    if team:
        for phase, subtrack in {
            (run.phase, run.subtrack) for run in team.runs.select_related("phase", "subtrack")
        }:
            results_changed.send(Run, phase=phase, subtrack=subtrack)
    return team


@transaction.atomic
def remove_organizer(*, challenge: Challenge, user: User, actor: User) -> None:
    # Two organizers may remove each other at once.
    Challenge.objects.select_for_update(no_key=True).get(pk=challenge.pk)
    act_as_organizer(actor, challenge, f"Removed {user.email} from the organizers")
    if not challenge.organizers.exclude(pk=user.pk).exists():
        raise NotAllowed("A challenge needs an organizer. Add another one first.")
    challenge.organizers.remove(user)


@transaction.atomic
def set_approval(*, team: Team, approved: bool, actor: User) -> None:
    action = "Approved" if approved else "Withdrew the approval of"
    act_as_organizer(actor, team.challenge, f"{action} the team {team}")
    changed = Team.objects.filter(pk=team.pk, is_approved=not approved).update(is_approved=approved)
    if changed and approved:
        body = f"Your team {team} is approved. It can get the data and send runs as each phase opens."
        mail_teams(team.challenge, [team], subject="Your team is approved", body=body)


@transaction.atomic
def grant_extension(*, extension: Extension, actor: User) -> None:
    team, terms = extension.team, terms_of(extension)
    reason = f": {extension.reason}" if extension.reason else ""
    act_as_organizer(actor, team.challenge, f"Granted {team} {terms}{reason}")
    phase = _unpublished(extension.phase)
    if not extension.closes_at and not extension.extra_runs:
        raise NotAllowed("Give a later deadline, more runs or both.")
    if extension.closes_at and phase.closes_at is None:
        raise NotAllowed(f"{phase} never closes, so it needs no later deadline.")
    if (
        extension.closes_at
        and phase.closes_at
        and extension.closes_at <= max(phase.closes_at, timezone.now())
    ):
        closing = zoned(phase.closes_at, team.challenge)
        raise NotAllowed(
            f"Give a deadline that is still to come, and later than the phase's own ({closing})."
        )
    if extension.extra_runs and phase.runs_per_team is None:
        raise NotAllowed(f"{phase} takes any number of runs already.")
    extension.save()
    mail_teams(team.challenge, [team], subject="Your team has an extension", body=f"{team} now has {terms}.")


@transaction.atomic
def revoke_extension(*, extension: Extension, actor: User) -> None:
    """Runs that the team has sent under it stay."""
    team, terms = extension.team, terms_of(extension)
    act_as_organizer(actor, team.challenge, f"Took back from {team}: {terms}")
    _unpublished(extension.phase)
    extension.delete()
    mail_teams(
        team.challenge, [team], subject="An extension has ended", body=f"{team} no longer has {terms}."
    )


def terms_of(extension: Extension) -> str:
    terms = []
    if extension.extra_runs:
        terms.append(f"{extension.extra_runs} more run{'s' if extension.extra_runs > 1 else ''}")
    if extension.closes_at:
        terms.append(f"time until {zoned(extension.closes_at, extension.team.challenge)}")
    return f"{' and '.join(terms)} for {extension.subtrack or 'each subtrack'} in {extension.phase}"


def _unpublished(phase: Phase) -> Phase:
    """The phase afresh, under the lock that publishing takes too."""
    phase = phase.split.locked().phases.get(pk=phase.pk)
    if phase.published_at:
        raise NotAllowed(f"The results of {phase} are published, so its terms can't change for a team.")
    return phase
