import gzip
import json
from typing import Any

from django.db import migrations


def move_statistics(apps: Any, schema_editor: Any) -> None:
    """Boards keep their statistics. A comparison is seeded, and comes out the same when it is next asked for."""
    for board in apps.get_model("leaderboard", "BoardStatistics").objects.iterator():
        apps.get_model("leaderboard", "StoredResult").objects.create(
            phase_id=board.phase_id,
            subject=f"statistics of subtrack {board.subtrack_id} under version {board.gold_version_id}",
            result=gzip.compress(json.dumps(board.data).encode()),
        )
    apps.get_model("jobs", "Job").objects.filter(name="compare_runs").delete()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_job_subject"), ("leaderboard", "0002_stored_result")]

    operations = [migrations.RunPython(move_statistics)]
