"""The one whole installation that `make test` starts: SQLite, files as the broker, and a Celery worker."""

from tests.fixtures.servers import seeded, serving
from tests.fixtures.task import case

PHASE = "challenges/task/phases/test"


def test_an_upload_reaches_the_board_on_the_embedded_default(tmp_path, description):
    token = seeded(tmp_path, description)["member"]
    with serving(tmp_path, "serve") as server:
        sent = server.api(
            "POST", f"{PHASE}/runs/", token, data={"subtrack": "norm"}, files={"file": case("clean")}
        )
        assert server.outcome(sent.json()["url"], token)["status"] == "scored"
        rows = server.api("GET", f"{PHASE}/leaderboard/norm/").json()["results"]
    ranked = [(row["team"], row["rank"], row["scores"]["all"]["f1"]) for row in rows if row["rank"]]
    assert ranked == [("Roble", 1, round(6 / 11, 3))]
