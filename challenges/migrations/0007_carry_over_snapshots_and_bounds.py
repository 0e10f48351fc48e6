"""Mend what 0.1.0 stored: snapshots as final results, and numbers and times too large to work with."""

from datetime import UTC, datetime

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.db.models import F, Q
from django.utils import timezone

EARLIEST, LATEST = datetime(1901, 1, 2, tzinfo=UTC), datetime(2999, 12, 30, tzinfo=UTC)
BOUNDS = [
    ("Challenge", "grace_hours", 0, 2**15 - 1),
    ("Phase", "runs_per_team", 0, 2**31 - 1),
    ("Phase", "opens_at", EARLIEST, LATEST),
    ("Phase", "closes_at", EARLIEST, LATEST),
    ("Extension", "extra_runs", 0, 2**15 - 1),
]


def mark_snapshots(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A published phase can't reopen, so one that is open was published while it never closed."""
    is_open = Q(closes_at=None) | Q(closes_at__gt=timezone.now())
    published = apps.get_model("challenges", "Phase").objects.exclude(published_at=None)
    published.filter(is_open, scores_shown="at_once").update(snapshot_at=F("published_at"), published_at=None)


def bring_within_bounds(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for model, field, least, most in BOUNDS:
        rows = apps.get_model("challenges", model).objects
        rows.filter(**{f"{field}__lt": least}).update(**{field: least})
        rows.filter(**{f"{field}__gt": most}).update(**{field: most})


class Migration(migrations.Migration):
    dependencies = [("challenges", "0006_phase_snapshot_at")]

    operations = [migrations.RunPython(mark_snapshots), migrations.RunPython(bring_within_bounds)]
