"""Asking a worker for an analysis, and keeping its result.

Every request names its inputs afresh and gets only a result that was made from just those. So nothing has to
announce a new gold version, a withdrawn run or a change of consent.
"""

import gzip
import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from challenges.models import Phase
from evaluation.scoring import SCORER_VERSION
from jobs.execution.claims import Claim
from jobs.handlers import queue_job
from jobs.models import Queue
from jobs.progress import progress_of

from .analysis.models import Analysis

ANALYSIS_VERSION = 2
"""Raise it with any change to what a stored result holds."""

Inputs = dict[str, Any]


@dataclass(frozen=True)
class Request:
    job: str
    phase: Phase
    subject: str
    inputs: Inputs
    queue: Queue = Queue.BULK


@dataclass(frozen=True)
class CachedResult:
    result: bytes | None
    has_failed: bool = False


def result_of(request: Request, *, retry: bool = False) -> CachedResult:
    """The result if it is there. Otherwise a job is on its way, or has failed and waits for `retry`."""
    inputs = request.inputs | {"versions": [ANALYSIS_VERSION, SCORER_VERSION]}
    row = Analysis.objects.filter(phase=request.phase, subject=request.subject).first()
    if row and row.inputs == inputs:
        if row.result is not None:
            return CachedResult(bytes(row.result))
        if not progress_of(row.ticket).failed:
            return CachedResult(None)
        if not retry:
            return CachedResult(None, has_failed=True)
    with transaction.atomic():
        fields = {"inputs": inputs, "ticket": uuid.uuid4(), "result": None}
        row, _ = Analysis.objects.update_or_create(fields, phase=request.phase, subject=request.subject)
        scope = request.phase.challenge.job_scope
        queue_job(request.job, queue=request.queue, scope=scope, batch=row.ticket, phase_id=request.phase.pk)
    return CachedResult(None)


def caching(make: Callable[[Inputs], bytes]) -> Callable[..., None]:
    """A job's handler that stores what `make` returns, unless newer inputs have taken its place."""

    def handler(claim: Claim, *, phase_id: int) -> None:
        rows = Analysis.objects.filter(phase=phase_id, ticket=str(claim.job.batch))
        row = rows.first()
        result = make(row.inputs) if row else None
        with claim.finishing():
            rows.update(result=result)

    return handler


def packed(data: object) -> bytes:
    return gzip.compress(json.dumps(data).encode(), compresslevel=1)


def unpacked(result: bytes) -> Any:
    return json.loads(gzip.decompress(result))
