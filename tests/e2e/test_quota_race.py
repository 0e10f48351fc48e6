from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.fixtures.servers import seeded, serving
from tests.fixtures.task import CASES

RUNS = "challenges/task/phases/test/runs/"


def test_twenty_uploads_at_once_by_two_teammates_leave_exactly_five(
    tmp_path, description, either_environment
):
    tokens = seeded(tmp_path, description, either_environment)
    content, start = (CASES / "runs/clean.tsv").read_bytes(), Barrier(20)
    with serving(tmp_path, "serve", env=either_environment) as server:

        def upload(role):
            start.wait()
            return server.api(
                "POST", RUNS, tokens[role], data={"subtrack": "coding"}, files={"file": ("a.tsv", content)}
            )

        with ThreadPoolExecutor(20) as pool:
            replies = list(pool.map(upload, ["member", "teammate"] * 10))
        assert Counter(reply.status_code for reply in replies) == {202: 5, 409: 15}
        runs = server.api("GET", RUNS, tokens["member"]).json()["results"]
        assert [server.outcome(run["url"], tokens["member"])["status"] for run in runs] == ["scored"] * 5
