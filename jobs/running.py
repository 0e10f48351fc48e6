"""Carrying out a job, and picking up those that were lost."""

import logging
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from celery.exceptions import SoftTimeLimitExceeded
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from . import broker
from .claims import MAX_ATTEMPTS, Claim, ClaimLost, claim_job, lapsed
from .handlers import FAILURE_HANDLERS, HANDLERS
from .models import Job, Queue

logger = logging.getLogger(__name__)

SWEEP_SIZE = 500


def perform(job_id: UUID | str) -> None:
    claim = claim_job(job_id)
    if claim is None:
        return
    job = claim.job
    try:
        with claim.renewing():
            HANDLERS[job.name](claim, **job.arguments)
    except ClaimLost:
        logger.warning("%s was taken over by another worker", job)
    except SoftTimeLimitExceeded:
        give_up(claim, f"It passed the time limit of {settings.JOB_TIME_LIMIT_SECONDS} seconds.")
    except MemoryError:
        give_up(claim, "It passed the memory limit.")
    except Exception as error:
        logger.exception("Attempt %d at %s failed", job.attempt, job)
        if job.attempt < MAX_ATTEMPTS:
            # Counting it as just sent leaves a passing fault some time before the sweep sends it again.
            claim.row.update(state=Job.State.QUEUED, error=repr(error), sent_at=timezone.now())
        else:
            give_up(claim, repr(error))
    else:
        logger.info("Finished %s", job)


def give_up(claim: Claim, reason: str) -> None:
    with suppress(ClaimLost), claim.finishing(Job.State.FAILED, reason):
        logger.error("Gave up %s: %s", claim.job, reason)
        if on_failure := FAILURE_HANDLERS.get(claim.job.name):
            on_failure(**claim.job.arguments)


def sweep() -> None:
    """Send again what is unclaimed or past its lease, and give up what keeps killing its worker."""
    for job in Job.objects.filter(lapsed(), attempt__gte=MAX_ATTEMPTS):
        give_up(Claim(job), f"Its worker stopped in each of {MAX_ATTEMPTS} attempts.")
    long_ago = timezone.now() - timedelta(seconds=settings.JOB_LEASE_SECONDS)
    lost = Job.objects.filter(
        Q(state=Job.State.QUEUED) | lapsed(), Q(sent_at=None) | Q(sent_at__lt=long_ago)
    ).order_by("created_at")
    for queue in Queue:
        broker.send(lost.filter(queue=queue)[:SWEEP_SIZE])
