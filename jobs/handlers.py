"""Declaring a kind of job, and queueing one.

A handler lives in its app's `tasks` module. It computes outside any transaction and writes its
result inside `claim.finishing()`. It may run more than once; that block runs once.
"""

from collections.abc import Callable
from typing import Any, TypeVar
from uuid import UUID

from django.db import transaction

from .celery import broker
from .models import Batch, Job, Queue

Function = TypeVar("Function", bound=Callable[..., None])

HANDLERS: dict[str, Callable[..., None]] = {}
FAILURE_HANDLERS: dict[str, Callable[..., None]] = {}
SUBJECTS: dict[str, Callable[..., str]] = {}


def handles(name: str, *, on_failure: Callable[..., None] | None = None) -> Callable[[Function], Function]:
    """`on_failure` gets the job's arguments when it is given up, to make that visible."""

    def register(function: Function) -> Function:
        HANDLERS[name] = function
        if on_failure:
            FAILURE_HANDLERS[name] = on_failure
        return function

    return register


def names_subject_of(name: str) -> Callable[[Callable[..., str]], Callable[..., str]]:
    """The function gets a job's arguments, and says what each line of the log about that job names."""
    return lambda function: SUBJECTS.setdefault(name, function)


def queue_job(
    name: str, *, queue: Queue, scope: str = "", batch: UUID | None = None, **arguments: Any
) -> Job:
    """Record a job in the caller's transaction, and wake a worker once that commits."""
    job = Job.objects.create(name=name, queue=queue, scope=scope, batch=batch, arguments=arguments)
    transaction.on_commit(lambda: broker.send([job]))
    return job


def queue_jobs(name: str, arguments: list[dict[str, Any]], *, scope: str, batch: UUID | None = None) -> None:
    """The same for bulk work, with one job for each set of arguments."""
    if batch:
        Batch.objects.create(id=batch, size=len(arguments))
    jobs = Job.objects.bulk_create(
        Job(name=name, queue=Queue.BULK, scope=scope, batch=batch, arguments=each) for each in arguments
    )
    transaction.on_commit(lambda: broker.send(jobs))
