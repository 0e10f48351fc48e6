"""What happens on the server at the worst moment of a backup: after its first look at the rows."""

import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

from django.core.files.storage import default_storage
from django.db import connection

from baremo.backup.saving import back_up
from submissions.models import Upload
from tests.fixtures.task import new_task


def backed_up_during(action, path, monkeypatch):
    """Act on another connection before the first file is copied. Gives the manifest and uploads' files."""
    actions, open_file = [action], default_storage.open

    def act(action):
        try:
            action()
        finally:
            connection.close()

    def open_late(name, *arguments):
        if actions:
            with ThreadPoolExecutor() as pool:
                pool.submit(act, actions.pop()).result()
        return open_file(name, *arguments)

    monkeypatch.setattr(default_storage, "open", open_late)
    manifest = back_up(path)
    assert not actions
    column = manifest.tables["submissions_upload"]["columns"].index("file")
    with zipfile.ZipFile(path) as archive, archive.open("tables/submissions_upload.jsonl") as lines:
        return manifest, {json.loads(line)[column] for line in lines}


def test_a_run_sent_meanwhile_is_taken_at_once_and_stays_out(
    transactional_db, description, tmp_path, monkeypatch
):
    task = new_task(description)
    before = set(Upload.objects.values_list("file", flat=True))
    _, uploads = backed_up_during(task.send, tmp_path / "backup.zip", monkeypatch)
    assert Upload.objects.count() == len(before) + 1
    assert uploads == before


def test_a_file_deleted_meanwhile_is_named_by_no_row(transactional_db, description, tmp_path, monkeypatch):
    upload = new_task(description).send().upload
    name = upload.file.name
    manifest, uploads = backed_up_during(upload.file.delete, tmp_path / "backup.zip", monkeypatch)
    assert name not in uploads
    assert uploads - {""} <= set(manifest.files)
    assert manifest.lost_files == []
