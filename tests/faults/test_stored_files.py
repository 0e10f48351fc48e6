"""A stored file is on the disk before it is acknowledged, and harm to it never counts against the team."""

import errno
import io
import os
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from jobs.execution.claims import MAX_ATTEMPTS
from jobs.execution.running import perform
from jobs.models import Job
from submissions.intake.submitting import submit_runs
from submissions.models import Run
from tests.fixtures.task import case, work, zipped


def attempt(run, times):
    job = Job.objects.get(arguments__upload_id=str(run.upload_id))
    for _ in range(times):
        perform(job.id)
    return Run.objects.get(pk=run.pk)


def test_the_file_and_its_name_are_synced_before_the_run_exists(task, monkeypatch):
    synced, sync = {}, os.fsync

    def noting(descriptor):
        sync(descriptor)
        synced[os.fstat(descriptor).st_ino] = Run.objects.filter(team=task.team).count()

    monkeypatch.setattr(os, "fsync", noting)
    path = Path(task.send().upload.file.path)
    assert [synced.get(each.stat().st_ino) for each in (path, *path.parents[:2])] == [0, 0, 0]


def test_a_file_that_changed_on_the_disk_is_never_scored(task):
    run = task.send("clean.tsv", "coding")
    path = Path(run.upload.file.path)
    path.write_bytes(path.read_bytes().splitlines(keepends=True)[0])
    assert attempt(run, MAX_ATTEMPTS).status == "failed"
    assert "SHA-256" in Job.objects.get(state="failed").error


class FailingDisk(io.BytesIO):
    """It reads through once, as for the checksum, and then no more."""

    is_worn = False

    def read(self, size=-1):
        if self.is_worn:
            raise OSError(errno.EIO, "Input/output error")
        content = super().read(size)
        self.is_worn = not content
        return content


@pytest.mark.parametrize(("name", "subtrack"), [("clean", "norm"), ("clean.tsv", "coding")])
def test_an_error_in_reading_is_not_taken_for_a_damaged_upload(task, monkeypatch, name, subtrack):
    run = task.send(name, subtrack)
    content = Path(run.upload.file.path).read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "open", lambda name: FailingDisk(content))
        assert attempt(run, MAX_ATTEMPTS).status == "scoring"
    work()
    assert Run.objects.get(pk=run.pk).status == "scored"


def test_a_refused_archive_leaves_no_predictions_behind(task):
    files = {"coding/good.tsv": case("clean.tsv").read(), "coding/bad.tsv": b"\x00\xff\x00"}
    before = set(default_storage.listdir("run")[1])
    archive = SimpleUploadedFile("all.zip", zipped(files))
    submit_runs(sender=task.member, phase=task.phase, subtrack=None, file=archive)
    work()
    assert [run.status for run in task.team.runs.all()] == ["refused", "refused"]
    assert set(default_storage.listdir("run")[1]) == before
