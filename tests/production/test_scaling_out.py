"""Two web servers and two workers, each with a data folder of its own."""

import io
import random
import zipfile
from contextlib import ExitStack

import pytest
import requests

from tests.fixtures.servers import BAREMO, eventually, free_port, production_environment, seeded
from tests.fixtures.task import CASES, PASSWORD, files_in, zipped
from tests.production.services import RUNS, environment, logged_in, once_up, refusal, send, started

BOARD = "challenges/task/phases/test/leaderboard/norm/?runs=all"


def test_processes_that_share_only_the_three_services_do_all_the_work(tmp_path, description, object_store):
    with production_environment() as env, ExitStack() as stack:
        env |= object_store.new_bucket()
        tokens = seeded(tmp_path / "seed", description, environment(tmp_path / "seed", env))
        member, ports = tokens["member"], {"web-1": free_port(), "web-2": free_port()}

        def start(name, *arguments):
            return stack.enter_context(started(tmp_path / name, BAREMO, *arguments, env=env))

        webs = {name: start(name, "web", "--port", port, "--processes", 1) for name, port in ports.items()}
        start("fresh", "worker", "--queue", "fresh", "--processes", 1)
        first, second = (once_up(tmp_path / name, ports[name], child) for name, child in webs.items())

        # Large enough to reach the bucket in parts, and to be read back through a temporary file.
        gold = {name: data for name, data in files_in(CASES / "gold").items() if name.endswith(".ann")}
        large = zipped(gold | {"model.bin": random.Random(0).randbytes(20 * 2**20)})
        sent = first.api("POST", RUNS, member, data={"subtrack": "norm"}, files={"file": ("a.zip", large)})
        perfect, other = sent.json()["id"], send(second, tokens["rival"])
        assert second.outcome(f"runs/{perfect}/", member)["scores"]["all"]["f1"] == 1
        assert first.outcome(f"runs/{other}/", tokens["rival"])["status"] == "scored"

        def scores(server):
            return {row["run"]: row["scores"] for row in server.api("GET", BOARD, member).json()["results"]}

        before = scores(first)
        assert len(before) == 3

        rescoring = first.api("POST", "challenges/task/rescore/", tokens["organizer"]).json()["url"]
        start("bulk", "worker", "--queue", "bulk", "--processes", 1)
        assert first.outcome(rescoring, tokens["organizer"])["status"] == "done"
        assert scores(first) == scores(second) == before
        eventually(lambda: requests.get(f"{second.url}/healthz").json()["jobs_waiting"] == 0)
        # Each run was scored once by the worker of each queue: as an upload, and in the re-scoring.
        for worker in ("fresh", "bulk"):
            lines = (tmp_path / worker / "log").read_text().splitlines()
            assert sum(other in line and line.endswith("finished") for line in lines) == 1, lines

        session = logged_in(first.url, "member@example.org", PASSWORD)
        assert session.get(f"{second.url}/runs/{perfect}/file/").content == large
        texts = session.get(f"{second.url}/challenges/task/data/texts/test")
        assert len(zipfile.ZipFile(io.BytesIO(texts.content)).namelist()) == 4

        stored = object_store.files(env)
        assert large in stored.values()
        bucket = f"{object_store.endpoint}/{env['BAREMO_S3_BUCKET']}"
        assert {requests.get(f"{bucket}/{name}").status_code for name in stored} == {403}
        assert list(tmp_path.glob("*/data/files")) == []


@pytest.mark.parametrize("wrong", ["BAREMO_S3_BUCKET", "BAREMO_S3_SECRET_KEY"])
def test_a_bucket_that_cannot_be_written_stops_the_start(tmp_path, object_store, wrong):
    env = object_store.new_bucket() | {wrong: "no_such"}
    assert "Check the BAREMO_S3_ variables" in refusal(tmp_path, "worker", env=env)


def test_a_public_bucket_stops_the_start(tmp_path, object_store):
    env = object_store.new_bucket("public")
    assert "Anybody can read the bucket public" in refusal(tmp_path, "worker", env=env)
    assert object_store.files(env) == {}
