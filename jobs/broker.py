"""The Celery app, and how a job's id reaches a worker."""

import logging
from collections.abc import Iterable
from typing import Any

from celery import Celery
from django.conf import settings
from django.utils import timezone
from kombu import Queue as BrokerQueue

from .models import Job, Queue

logger = logging.getLogger(__name__)

TASK = "perform_job"


def _broker_options() -> dict[str, Any]:
    if settings.REDIS_URL:
        # Without these timeouts, publishing to a hung Redis blocks the request.
        options = {"socket_timeout": 2, "socket_connect_timeout": 2, "max_retries": 0}
        return {"broker_url": settings.REDIS_URL, "broker_transport_options": options}
    folder = settings.DATA_DIR / "broker"
    folder.mkdir(exist_ok=True)
    folders = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(folder))
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "jobs.transport:Transport",
        "broker_transport_options": folders,
    }


app = Celery("baremo")
app.conf.update(
    **_broker_options(),
    broker_connection_max_retries=None,
    task_queues=[BrokerQueue(queue, routing_key=queue) for queue in Queue.values],
    task_default_queue=Queue.FRESH.value,
    task_ignore_result=True,
    task_publish_retry=False,
    task_soft_time_limit=settings.JOB_TIME_LIMIT_SECONDS,
    task_time_limit=settings.JOB_TIME_LIMIT_SECONDS + 10,
    # A worker takes no message before it has a free process, so bulk work never piles up ahead of an upload.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)


def send(jobs: Iterable[Job]) -> None:
    """Wake workers for committed jobs. It never raises: the sweep sends what couldn't be sent."""
    sent = []
    try:
        try:
            for job in jobs:
                app.send_task(TASK, [str(job.id)], queue=job.queue)
                sent.append(job.id)
        finally:
            Job.objects.filter(id__in=sent).update(sent_at=timezone.now())
    except Exception as error:
        logger.warning("Jobs could not be sent, and wait for the next sweep: %s", error)
