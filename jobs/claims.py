"""A worker's hold on one attempt at a job."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from .models import Job

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3


class ClaimLost(Exception):
    """The lease ran out and the job was taken over, so this attempt's result is dropped."""


@dataclass(frozen=True)
class Claim:
    job: Job

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt is its current one."""
        return Job.objects.filter(id=self.job.id, attempt=self.job.attempt, state=Job.State.RUNNING)

    def waiting_repeats(self) -> list[UUID]:
        """Jobs that ask for the same work. Whatever queued them is committed, so this attempt will see it."""
        same = Job.objects.filter(state=Job.State.QUEUED, name=self.job.name, arguments=self.job.arguments)
        return list(same.values_list("id", flat=True))

    @contextmanager
    def finishing(
        self, state: Job.State = Job.State.DONE, error: str = "", *, also: Sequence[UUID] = ()
    ) -> Iterator[None]:
        """The transaction that writes the job's result. Of all its attempts, only one gets in.

        `also` names waiting jobs whose work it has done too.
        """
        with transaction.atomic():
            if not self.row.update(state=state, error=error, finished_at=timezone.now()):
                raise ClaimLost
            Job.objects.filter(id__in=also, state=Job.State.QUEUED).update(
                state=state, finished_at=timezone.now()
            )
            yield

    @contextmanager
    def renewing(self) -> Iterator[None]:
        finished = threading.Event()

        def renew() -> None:
            while not finished.wait(settings.JOB_LEASE_SECONDS / 4):
                try:
                    self.row.update(lease_until=_lease_end())
                except DatabaseError as error:
                    logger.warning("The lease of %s could not be renewed: %s", self.job, error)
                finally:
                    connection.close()

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            finished.set()


def lapsed() -> Q:
    return Q(state=Job.State.RUNNING, lease_until__lt=timezone.now())


def claim_job(job_id: UUID | str) -> Claim | None:
    """Take a job that is waiting or whose worker went silent. A repeated message gets None."""
    claimable = Job.objects.filter(Q(state=Job.State.QUEUED) | lapsed(), id=job_id, attempt__lt=MAX_ATTEMPTS)
    job = claimable.first()
    if job is None:
        return None
    taken = claimable.filter(attempt=job.attempt).update(
        state=Job.State.RUNNING, attempt=job.attempt + 1, lease_until=_lease_end()
    )
    job.attempt += 1
    return Claim(job) if taken else None


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)
