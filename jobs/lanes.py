"""Taking turns. A lane is one party's jobs, such as a team's, and never has every process that takes uploads.

Its further jobs are held. Each joins the back of its queue when an earlier one ends, so busy lanes alternate.
"""

import logging
from collections import Counter

from django.db import Error, connection, transaction
from django.db.models import Q, Sum

from .celery import broker
from .models import Job, Queue
from .upkeep.health import live_workers

logger = logging.getLogger(__name__)

MAIL = "mail"
"""The one lane that is never released: `jobs.mailer` takes its jobs."""
# A job that waits to be tried again holds up nothing behind it.
_UNDER_WAY = Q(state=Job.State.RUNNING) | Q(state=Job.State.QUEUED, is_held=False, attempt=0)


def release_next(lane: str) -> None:
    """Send as many of a lane's held jobs as it has room for. It never raises: the sweep does it again."""
    if lane in ("", MAIL):
        return
    try:
        _release(lane)
        # A sweep may have just released one and not sent it yet, and this process would take bulk work.
        unsent = Job.objects.filter(lane=lane, state=Job.State.QUEUED, is_held=False, sent_at=None)
        broker.send(list(unsent.order_by("created_at")))
    except Error as error:
        logger.warning("Held jobs could not be released, and wait for the next sweep: %s", error)


def release_all() -> None:
    """Release what is held in any lane that isn't full. On a deadline's night, most are."""
    lanes = set(Job.objects.filter(state=Job.State.QUEUED, is_held=True).values_list("lane", flat=True))
    if not lanes:
        return
    # One that waits in the bulk queue may have to be moved.
    settled = Job.objects.filter(_UNDER_WAY).exclude(state=Job.State.QUEUED, queue=Queue.BULK)
    busy, size = Counter(settled.filter(lane__in=lanes).values_list("lane", flat=True)), _lane_size()
    for lane in lanes:
        if busy[lane] < size:
            release_next(lane)


def _lane_size() -> int:
    processes: int = live_workers().aggregate(count=Sum("fresh_processes", default=0))["count"]
    return max(processes - 1, 1)


def _release(lane: str) -> None:
    jobs = Job.objects.filter(lane=lane)
    held = jobs.filter(state=Job.State.QUEUED, is_held=True)
    if not held.exists():
        return
    size = _lane_size()
    with transaction.atomic():
        if connection.vendor == "postgresql":  # On SQLite, the transaction itself is the lock.
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [lane])
        under_way = jobs.filter(_UNDER_WAY)
        room = size - under_way.count()
        released = list(held.order_by("-queue", "created_at")[: max(room, 0)])  # Fresh sorts after bulk.
        Job.objects.filter(id__in=[job.id for job in released]).update(is_held=False)
        # A fresh job would otherwise wait for all the bulk work that is ahead of its lane's.
        if held.filter(queue=Queue.FRESH).exists():
            under_way.filter(state=Job.State.QUEUED, queue=Queue.BULK).update(queue=Queue.FRESH, sent_at=None)
