"""Sending runs, and taking them back."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone

from accounts.models import User
from challenges.errors import NotAllowed
from challenges.mail import mail_about
from challenges.models import Phase, ScoresShown, Split, Subtrack, Team
from challenges.phases import scores_shown_on
from challenges.roles import (
    act_as_organizer,
    ensure_may_get_texts,
    ensure_organizer,
    participating_team,
    team_of,
)
from jobs.handlers import queue_job
from jobs.models import Queue

from .models import Run, Upload
from .quota import allowance_of, update_membership_lock
from .reading import Entry, entries_of
from .signals import results_changed
from .uploads import receiving


def submit_runs(
    *,
    sender: User,
    phase: Phase,
    subtrack: Subtrack | None,
    file: File,
    name: str = "",
    description: str = "",
    trained_on: list[str] | None = None,
) -> list[Run]:
    """Send one run for the sender's team or, with no subtrack, every run of a team archive: all or none."""
    team = participating_team(sender, phase.challenge)
    ensure_may_get_texts(sender, phase)
    with receiving(file, sender=sender) as upload:
        entries = entries_of(upload, phase, subtrack, name)
        with transaction.atomic():
            split = phase.split.locked()
            phase = _afresh(phase, split, entries)
            # The sender may have left, or the team gone, while the file was on its way.
            if (
                not Team.objects.select_for_update(no_key=True).filter(pk=team.pk)
                or team_of(sender, phase.challenge) != team
            ):
                raise NotAllowed("You are no longer in the team that this file was sent for.")
            replaced = {
                each: allowance_of(team, phase, each).admit(count, at=upload.received_at)
                for each, count in Counter(entry.subtrack for entry in entries).items()
            }
            told = {"description": description, "trained_on": trained_on}
            runs = [
                _new_run(team, phase, upload, entry, replaces=replaced[entry.subtrack].pop(), **told)
                for entry in entries
            ]
            return _take(runs, split, team)


def submit_for_team(
    *,
    actor: User,
    team: Team,
    phase: Phase,
    subtrack: Subtrack | None,
    file: File,
    name: str = "",
    trained_on: list[str] | None = None,
) -> list[Run]:
    """An organizer's upload counts towards the team's quota, but neither that nor a deadline stops it."""
    ensure_organizer(actor, phase.challenge)
    ensure_may_get_texts(actor, phase)
    with receiving(file, sender=actor) as upload:
        entries = entries_of(upload, phase, subtrack, name)
        with transaction.atomic():
            act_as_organizer(actor, team.challenge, f"Uploaded {upload} for {team} to {phase}")
            split = phase.split.locked()
            phase = _afresh(phase, split, entries)
            # It stands for a replacement that the team is owed, so that the team can't send that too.
            owed = {
                entry.subtrack: iter(
                    allowance_of(team, phase, entry.subtrack).replaceable(upload.received_at)
                )
                for entry in entries
            }
            runs = [
                _new_run(
                    team,
                    phase,
                    upload,
                    entry,
                    trained_on=trained_on,
                    replaces=next(owed[entry.subtrack], None),
                )
                for entry in entries
            ]
            return _take(runs, split, team)


def withdrawal_returns_slot(run: Run) -> bool:
    """Only before the deadline, and only if the team never could see the run's score."""
    split = run.phase.split
    if run.team is None or not allowance_of(run.team, run.phase, run.subtrack).is_timely(timezone.now()):
        return False
    if run.finished_at is None:
        return True
    was_shown = bool(split.scores_hidden_at and run.finished_at <= split.scores_hidden_at)
    return scores_shown_on(split) == ScoresShown.ON_PUBLICATION and not was_shown


def may_withdraw(run: Run) -> bool:
    hidden = scores_shown_on(run.phase.split) != ScoresShown.AT_ONCE and not run.phase.published_at
    return hidden and Run.objects.standing().filter(pk=run.pk).exists()


@transaction.atomic
def withdraw_run(*, run: Run, actor: User) -> Run:
    _ensure_member(actor, run)
    split = run.phase.split.locked()
    run = Run.objects.get(pk=run.pk)
    run.phase.split = split
    if not may_withdraw(run):
        raise NotAllowed("Only a run that stands can be withdrawn, and only while the board is hidden.")
    run.holds_slot = not withdrawal_returns_slot(run)
    run.withdrawn_at = timezone.now()
    run.save(update_fields=["holds_slot", "withdrawn_at"])
    results_changed.send(Run, phase=run.phase, subtrack=run.subtrack)
    return run


def describe_run(
    *,
    run: Run,
    actor: User,
    description: str,
    method_tags: Sequence[str],
    trained_on: list[str] | None = None,
) -> None:
    """A team may do this at any time, after closing too."""
    _ensure_member(actor, run)
    run.description, run.method_tags = description, list(method_tags)
    if trained_on is not None:
        run.trained_on = trained_on
    run.save(update_fields=["description", "method_tags", "trained_on"])


def _ensure_member(actor: User, run: Run) -> None:
    if run.team is None or team_of(actor, run.phase.challenge) != run.team:
        raise PermissionDenied("Only the team's members may do this.")


def _afresh(phase: Phase, split: Split, entries: Sequence[Entry]) -> Phase:
    """The phase as it stands under its split's lock."""
    fresh = split.phases.filter(pk=phase.pk).first()
    if fresh is None:
        raise NotAllowed(f"The organizers have just changed {phase}. Send the file again.")
    for entry in entries:
        if entry.subtrack not in fresh.offered_subtracks:
            raise NotAllowed(f"{phase} no longer takes runs for {entry.subtrack}.")
    return fresh


def _new_run(team: Team, phase: Phase, upload: Upload, entry: Entry, **fields: Any) -> Run:
    return Run(
        team=team,
        phase=phase,
        upload=upload,
        subtrack=entry.subtrack,
        name=entry.name,
        path=entry.path,
        **fields,
    )


def _take(runs: list[Run], split: Split, team: Team) -> list[Run]:
    upload, challenge = runs[0].upload, team.challenge
    Run.objects.bulk_create(runs)
    if not split.first_run_at:
        split.first_run_at = upload.received_at
        split.save(update_fields=["first_run_at"])
    update_membership_lock(team)
    queue_job("score_upload", queue=Queue.FRESH, scope=challenge.job_scope, upload_id=str(upload.id))
    context = {
        "challenge": challenge,
        "team": team,
        "upload": upload,
        "runs": runs,
        "site": settings.SITE_URL,
    }
    mail_about(
        challenge,
        to=team.members.values_list("email", flat=True),
        subject=f"Receipt for {upload}",
        body=render_to_string("submissions/receipt.txt", context),
    )
    return runs
