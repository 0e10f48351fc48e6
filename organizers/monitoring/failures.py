"""A challenge's background work as its organizers see it, and what they can do about a failure."""

from collections import Counter

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from challenges.errors import NotAllowed
from challenges.models import Challenge
from challenges.roles import act_as_organizer
from jobs.handlers import queue_job
from jobs.models import Job, Queue
from submissions.intake.quota import allowance_of, update_membership_lock
from submissions.models import Run

from ..models import CorpusImport

WORK = {
    "score_upload": "Scoring an upload",
    "rescore_run": "Scoring a run again",
    "check_upload": "Checking a file",
    "make_baseline": "Making the baseline",
    "import_corpus": "Importing texts or gold",
    "send_mail": "Sending mail",
    "board_statistics": "Testing a board's differences",
    "complete_publication": "Testing a publication's differences",
    "count_gold": "Counting a gold for the report",
    "study_run": "Studying a run for the report",
    "draw_figure": "Drawing a figure of the report",
    "compare_runs": "Comparing two runs",
    "analyse_run": "Analysing a run's errors",
    "analyse_board": "Analysing a board's errors",
    "make_silver": "Making the silver standard",
}
NOT_RETRIED = ("check_upload", "compare_runs")
"""Somebody asked for these and was told that they failed. Asking again starts them afresh."""


def jobs_of(challenge: Challenge) -> QuerySet[Job]:
    return Job.objects.filter(scope=challenge.job_scope)


def describe_job(job: Job) -> str:
    work = WORK.get(job.name, job.name.replace("_", " ").capitalize())
    if run := _runs_of(job).select_related("team", "subtrack").first():
        return f"{work}: {run} of {run.team or 'the baseline'} ({run.subtrack})"
    return f"{work}: {job.arguments['subject']}" if "subject" in job.arguments else work


@transaction.atomic
def retry_job(*, challenge: Challenge, job: Job, actor: User) -> None:
    """Queue the same work as a new job, so that no earlier attempt can write its result."""
    act_as_organizer(actor, challenge, f"Tried again: {describe_job(job)}")
    deleted, _ = jobs_of(challenge).filter(pk=job.pk, state=Job.State.FAILED).delete()
    if not deleted:
        raise NotAllowed("Only work that has failed can be tried again.")
    if job.name in NOT_RETRIED:
        raise NotAllowed("Whoever asked for this can ask again, at no cost.")
    if job.name == "score_upload":
        _revive(_runs_of(job))
    if job.name == "import_corpus":
        CorpusImport.objects.filter(pk=job.arguments["import_id"]).update(status=CorpusImport.Status.QUEUED)
    queue_job(job.name, queue=Queue(job.queue), scope=job.scope, batch=job.batch, **job.arguments)


@transaction.atomic
def dismiss_job(*, challenge: Challenge, job: Job, actor: User) -> None:
    """Take a failure off the dashboard. It still counts as one in its batch."""
    act_as_organizer(actor, challenge, f"Dismissed a failure: {describe_job(job)}")
    if not jobs_of(challenge).filter(pk=job.pk, state=Job.State.FAILED).update(scope="", arguments={}):
        raise NotAllowed("Only work that has failed can be dismissed.")


def _runs_of(job: Job) -> QuerySet[Run]:
    if "run_id" in job.arguments:
        return Run.objects.filter(pk=job.arguments["run_id"])
    return (
        Run.objects.filter(upload=job.arguments["upload_id"])
        if "upload_id" in job.arguments
        else Run.objects.none()
    )


def _revive(runs: QuerySet[Run]) -> None:
    """A failed run gave its slot back. It takes one again, so the quota must still have room."""
    first = runs.earliest("pk")
    first.phase.split.locked()
    if team := first.team:
        if Run.objects.counted().filter(replaces__in=runs).exists():
            raise NotAllowed(f"{team} has already sent a run in its place.")
        for subtrack, count in Counter(run.subtrack for run in runs).items():
            left = allowance_of(team, first.phase, subtrack).left
            if left is not None and count > left:
                raise NotAllowed(f"{team} has no room for this run in {subtrack}. Grant it more runs first.")
    runs.update(status=Run.Status.QUEUED, errors=[], finished_at=None)
    if team:
        update_membership_lock(team)
