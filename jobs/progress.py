"""How far a batch of jobs has come."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Q

from .models import UNFINISHED, Batch, Job


@dataclass(frozen=True)
class Progress:
    total: int
    done: int
    failed: int

    @property
    def status(self) -> str:
        if self.done + self.failed < self.total:
            return "running"
        return "failed" if self.failed else "done"


def progress_of(batch: UUID) -> Progress:
    counts = Job.objects.filter(batch=batch).aggregate(
        rows=Count("id"),
        unfinished=Count("id", filter=Q(state__in=UNFINISHED)),
        failed=Count("id", filter=Q(state=Job.State.FAILED)),
    )
    total = Batch.objects.filter(id=batch).values_list("size", flat=True).first() or counts["rows"]
    return Progress(total, done=total - counts["unfinished"] - counts["failed"], failed=counts["failed"])
