"""What the server's benchmarks put straight into an installation. `installation.seed` runs it."""

# Django starts before its models are imported.
# ruff: noqa: E402

import json
import os
import sys
import time
from pathlib import Path

import numpy as np

from baremo.commands.environment import start_django
from evaluation.metrics.counting import totals_of
from evaluation.metrics.f1 import F1
from evaluation.metrics.precision import PRECISION
from evaluation.metrics.recall import RECALL

start_django(Path(os.environ["BAREMO_DATA_DIR"]))

from django.core.files import File
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import Token, User
from baremo.demo.examples import FOLDER
from challenges.models import Membership, Phase, Team
from challenges.stored import annotations_of
from evaluation.model.result import Result
from jobs.celery.broker import TASK
from jobs.models import Job
from leaderboard.resampling import queue_statistics
from organizers.setup.loading import load_challenge
from submissions.intake.submitting import submit_runs
from submissions.models import Evaluation, Run
from submissions.scoring.counts import digest_of, pack_counts, unpack_counts


def cantemist(corpus: str, codes: str, teams: str) -> dict[str, object]:
    """The challenge with that many teams. It gives their API tokens and the organizer's."""
    organizer = User.objects.create_user("organizer@example.org")
    challenge, _ = load_challenge(
        FOLDER / "cantemist/challenge.toml", organizer=organizer, corpus=Path(corpus), codes=Path(codes)
    )
    # Only the open phase is measured, and the blind one would hide its boards.
    challenge.phases.filter(slug="test").delete()
    tokens = []
    for number in range(int(teams)):
        member = User.objects.create_user(f"team{number}@example.org")
        team = Team.objects.create(challenge=challenge, name=f"Team {number}", is_approved=True)
        Membership.objects.create(challenge=challenge, team=team, user=member)
        tokens.append(Token.objects.create(member)[1])
    return {"organizer": Token.objects.create(organizer)[1], "teams": tokens}


def board(size: str) -> str:
    """A new phase whose Norm board has that many runs: each is a real one that skips random documents."""
    real = Evaluation.objects.filter(run__subtrack__slug="norm", run__team__isnull=False).latest("id")
    run, counts, random = real.run, unpack_counts(real.counts), np.random.default_rng(0)
    gold, teams = real.gold_version.parts.get(subtrack=run.subtrack), list(Team.objects.all())
    phase = Phase.objects.create(
        challenge=run.phase.challenge,
        slug=f"board-{size}",
        title=size,
        split=run.phase.split,
        opens_at=timezone.now(),
        scores_shown="at_once",
    )
    shared = {"phase": phase, "subtrack": run.subtrack, "upload": run.upload, "status": Run.Status.SCORED}
    runs = [Run(team=teams[n % len(teams)], name=f"run {n}", **shared) for n in range(int(size))]
    evaluations = []
    for each in Run.objects.bulk_create(runs):
        kept = random.random(gold.documents) >= random.random() / 2
        columns = {
            name: {"tp": n["tp"] * kept, "fp": n["fp"] * kept, "fn": n["fn"] + n["tp"] * ~kept}
            for name, n in zip(gold.variants, counts, strict=True)
        }
        scores = {}
        for name, totals in zip(columns, map(totals_of, columns.values()), strict=True):
            figures = {metric.key: metric.value(totals) for metric in (PRECISION, RECALL, F1)}
            scores[name] = real.scores[name] | totals | figures
        packed = pack_counts(Result(scores, {}, annotations_of(gold).documents, {}, columns=columns), gold)
        evaluations.append(
            Evaluation(
                run=each,
                gold_version=real.gold_version,
                scorer_version=real.scorer_version,
                scores=scores,
                label_scores=real.label_scores,
                counts=packed,
                counts_digest=digest_of(packed),
            )
        )
    Evaluation.objects.bulk_create(evaluations, batch_size=500)
    connection.cursor().execute("ANALYZE")
    queue_statistics(phase=phase, subtrack=run.subtrack)
    return f"/challenges/cantemist/phases/{phase.slug}/leaderboard/norm/"


def scoring_seconds(subtrack: str, path: str) -> float:
    """The least processor time of seven jobs that each score that run, as a worker's process does them."""
    from baremo.celery import app

    phase, member, seconds = Phase.objects.get(slug="open"), Membership.objects.earliest("pk").user, []
    for _ in range(7):
        with Path(path).open("rb") as file, transaction.atomic():
            track = phase.challenge.subtracks.get(slug=subtrack)
            (run,) = submit_runs(sender=member, phase=phase, subtrack=track, file=File(file))
            started = time.process_time()
            app.tasks[TASK].run(Job.objects.get(subject=f"upload_id={run.upload_id}").id)
            seconds.append(time.process_time() - started)
            assert run.evaluations.exists()
            transaction.set_rollback(True)
    return min(seconds)


def queries(path: str) -> int:
    client = Client(SERVER_NAME="localhost")
    client.get(path)
    with CaptureQueriesContext(connection) as captured:
        client.get(path)
    return len(captured)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
