import hashlib
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from accounts.models import Token
from submissions.models import Upload
from tests.fixtures.task import CASES, case, work

RUNS = "/api/v1/challenges/task/phases/test/runs/"


def with_token(user):
    return Client(headers={"Authorization": f"Token {Token.objects.create(user)[1]}"})


@pytest.fixture
def api(task):
    return with_token(task.member)


def test_a_run_goes_from_queued_to_scored(api):
    reply = api.post(RUNS, {"subtrack": "coding", "name": "mine", "file": case("clean.tsv")})
    assert (reply.status_code, reply.json()["status"], reply.json()["scores"]) == (202, "queued", None)
    work()
    run = api.get(f"/api/v1/runs/{reply.json()['id']}/").json()
    assert (run["status"], run["errors"], run["scores"]["all"]["precision"]) == ("scored", [], 0.667)
    assert run["receipt"]["sha256"] == hashlib.sha256((CASES / "runs/clean.tsv").read_bytes()).hexdigest()


def test_a_refusal_has_file_and_line(api):
    url = api.post(RUNS, {"subtrack": "ner", "file": case("no-offsets")}).json()["url"]
    work()
    run = api.get(url).json()
    assert (run["status"], run["scores"]) == ("refused", None)
    assert run["errors"][0]["file"].endswith(".ann")
    assert run["errors"][0]["line"] > 0


@pytest.mark.parametrize(
    ("data", "status", "words"),
    [
        ({"subtrack": "nre"}, 404, "ner, norm, coding"),
        ({}, 400, "subtrack"),
        ({"subtrack": "ner"}, 409, "0 runs"),
    ],
)
def test_an_error_says_what_is_wrong(task, api, data, status, words):
    task.edit_phase(runs_per_team=0)
    reply = api.post(RUNS, data | {"file": case("clean")})
    assert reply.status_code == status
    assert words in reply.json()["detail"]


def test_a_wrong_token_is_refused(task):
    assert Client(headers={"Authorization": "Token abcd"}).get(RUNS).status_code == 401


@pytest.mark.parametrize(("size", "status"), [(2**20 + 1, 409), (3 * 2**20, 413)])
def test_an_upload_past_the_limit_is_refused_by_name_and_not_kept(task, api, settings, size, status):
    settings.LIMITS = replace(settings.LIMITS, upload_bytes=2**20)
    reply = api.post(RUNS, {"subtrack": "ner", "file": SimpleUploadedFile("large.zip", b"x" * size)})
    assert reply.status_code == status
    assert "limit of 1 MiB" in reply.json()["detail"]
    assert not Upload.objects.filter(sender=task.member).exists()


def test_the_servers_limits_hold_inside_an_archive(task, settings):
    settings.LIMITS = replace(settings.LIMITS, files=2)
    (error,) = task.score().errors
    assert "more files than the limit of 2" in error["message"]


def test_rescoring_reports_its_progress(task):
    task.score()
    organizer = with_token(task.organizer)
    reply = organizer.post("/api/v1/challenges/task/rescore/")
    assert (reply.status_code, reply.json()["status"], reply.json()["total"]) == (202, "running", 4)
    work()
    ended = organizer.get(reply.json()["url"]).json()
    assert (ended["status"], ended["done"]) == ("done", 4)
