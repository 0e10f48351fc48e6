import hashlib
import io
import zlib

import numpy as np
import pytest
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile

from challenges.models import Split
from jobs.execution.running import perform
from jobs.models import Job
from submissions.intake.quota import allowance_of
from submissions.models import Run
from submissions.scoring.counts import unpack_counts
from submissions.scoring.rescoring import preview_gold, rescore
from submissions.visibility import find_run
from tests.fixtures.task import CASES, case, files_in, work


def counts(run, variant="all"):
    figures = run.evaluations.get(is_latest=True).scores[variant]
    return figures["tp"], figures["fp"], figures["fn"]


@pytest.mark.parametrize(
    ("file", "subtrack", "expected"),
    [("clean", "ner", (4, 1, 2)), ("clean", "norm", (3, 2, 3)), ("excel.csv", "coding", (4, 2, 2))],
)
def test_a_run_is_scored(task, file, subtrack, expected):
    run = task.score(file, subtrack)
    assert (run.status, counts(run)) == ("scored", expected)


def test_counts_are_stored_for_each_variant_and_gold_document(task):
    stored = unpack_counts(task.score().evaluations.get().counts)
    assert [{name: column.tolist() for name, column in variant.items()} for variant in stored] == [
        {"tp": [2, 0, 1], "fp": [0, 2, 0], "fn": [1, 2, 0]},
        {"tp": [1, 0, 1], "fp": [0, 2, 0], "fn": [1, 1, 0]},
    ]


def test_the_first_releases_five_columns_get_their_names():
    buffer = io.BytesIO()
    np.save(buffer, np.array([[[1, 2, 3, 0.5, 1]]]))
    (counts,) = unpack_counts(zlib.compress(buffer.getvalue()))
    assert counts == {"tp": [1], "fp": [2], "fn": [3], "average_precision": [0.5], "ranked": [1]}


def test_an_upload_is_kept_byte_for_byte_and_gets_a_receipt(task):
    content = (CASES / "runs/powershell.tsv").read_bytes()
    run = task.score("powershell.tsv", "coding")
    with run.upload.file.open() as file:
        assert file.read() == content
    digest = hashlib.sha256(content).hexdigest()
    assert run.upload.sha256 == digest
    assert sorted(message.to for message in mail.outbox) == [["member@example.org"], ["teammate@example.org"]]
    assert digest in mail.outbox[0].body


def test_an_unreadable_run_is_refused_with_file_and_line_at_no_cost(task):
    run = task.score("no-offsets", "ner")
    assert (run.status, run.errors[0]["file"], run.errors[0]["line"]) == ("refused", "caso1.ann", 5)
    assert allowance_of(task.team, task.phase, run.subtrack).left == 5
    task.team.refresh_from_db()
    assert not task.team.is_locked


@pytest.mark.parametrize("content", [b"", b"\x00\xff\x00", b"PK\x03\x04junk", b"caso1\t\x00\n"])
def test_junk_is_refused(task, content):
    assert task.score(SimpleUploadedFile("run\x07.zip", content), "ner").status == "refused"


def test_our_own_fault_fails_the_run_at_no_cost(task):
    run = task.send()
    run.upload.file.storage.delete(run.upload.file.name)
    job = Job.objects.get(name="score_upload", state="queued")
    for _ in range(3):
        perform(job.id)
    run.refresh_from_db()
    assert (run.status, run.errors[0]["kind"]) == ("failed", "failed")
    assert allowance_of(task.team, task.phase, run.subtrack).left == 5


def test_the_baseline_learns_from_the_training_split_and_is_scored_like_a_run(task):
    # It knows "tumor" and "metástasis", which are three of the six gold mentions.
    baselines = {run.subtrack.slug: counts(run) for run in Run.objects.filter(team=None, withdrawn_at=None)}
    assert baselines == {"ner": (3, 0, 3), "norm": (3, 0, 3), "coding": (3, 0, 3)}


def test_rescoring_adds_an_evaluation_and_keeps_the_old_one(task):
    run = task.score()
    rescoring = rescore(challenge=task.challenge, actor=task.organizer)
    work()
    assert (rescoring.progress.status, rescoring.progress.done) == ("done", 4)
    assert list(run.evaluations.order_by("id").values_list("is_latest", flat=True)) == [False, True]


def test_rescoring_reads_the_upload_again_after_an_upgrade(task):
    run, other = task.score(), task.score("no-code")
    Run.objects.filter(pk=run.pk).update(predictions=other.predictions.name, read_by_version=0)
    rescore(challenge=task.challenge, actor=task.organizer)
    work()
    assert counts(run) == (3, 2, 3)


def test_a_phase_checks_runs_before_its_gold_exists_and_scores_them_when_it_comes(task):
    Split.objects.filter(slug="test").update(gold=None)
    good, bad = task.score(case("clean")), task.score("reversed-span")
    assert (good.status, good.awaits_gold, bad.status) == ("queued", True, "refused")
    preview_gold(version=task.new_gold(files_in(CASES / "gold")), actor=task.organizer)
    work()
    seen = find_run(task.organizer, good.id)
    assert (seen.run.status, seen.scores["all"]["tp"]) == ("scored", 3)
