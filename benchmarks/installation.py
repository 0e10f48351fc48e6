"""A real installation of Cantemist on loopback, for the benchmarks that need one."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import requests

from tests.fixtures.servers import Server, eventually, plain_environment, production_environment, serving

PHASE = "challenges/cantemist/phases/open"
TEAMS = 66


def reference() -> Path:
    return Path(os.environ["BAREMO_REFERENCE_DATA"]).resolve()


def seed(env: dict[str, str], *arguments: object) -> Any:
    command = [sys.executable, "-m", "benchmarks.seed", *map(str, arguments)]
    return json.loads(
        subprocess.run(command, env=plain_environment() | env, stdout=subprocess.PIPE, check=True).stdout
    )


@dataclass
class Installation:
    server: Server
    env: dict[str, str]
    organizer: str
    teams: list[str]

    def upload(self, team: int, subtrack: str, content: bytes) -> requests.Response:
        file = ("run.tsv" if subtrack == "coding" else "run.zip", content)
        token = self.teams[team]
        return self.server.api(
            "POST", f"{PHASE}/runs/", token, data={"subtrack": subtrack}, files={"file": file}
        )

    def seconds_to_board(self, subtrack: str, content: bytes) -> float:
        """From the start of an upload until the public board has its row."""
        self.rest()
        started = time.perf_counter()
        run_id, board = (
            self.upload(0, subtrack, content).json()["id"],
            f"{PHASE}/leaderboard/{subtrack}/?runs=all",
        )
        eventually(lambda: run_id in self.server.api("GET", board).text, seconds=300)
        return time.perf_counter() - started

    def rest(self) -> None:
        eventually(lambda: not requests.get(f"{self.server.url}/healthz").json()["jobs_waiting"], seconds=900)

    def worker_peak_mb(self) -> float:
        """The largest peak resident memory among the worker's processes."""
        peaks = []
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                if b"celery" in (folder / "cmdline").read_bytes() and self.is_ours(folder):
                    peaks.append(int((folder / "status").read_text().split("VmHWM:")[1].split()[0]))
            except OSError:
                continue
        return max(peaks) * 1024 / 1e6

    def is_ours(self, process: Path) -> bool:
        return os.fsencode(self.server.data_dir) in (process / "environ").read_bytes()


@contextmanager
def cantemist(corpus: Path) -> Iterator[Installation]:
    """On PostgreSQL and Redis if BAREMO_TEST_DATABASE_URL is set, and otherwise on the embedded default."""
    services = production_environment() if os.environ.get("BAREMO_TEST_DATABASE_URL") else nullcontext({})
    with tempfile.TemporaryDirectory() as folder, services as env:
        env = env | {"BAREMO_DATA_DIR": f"{folder}/data", "BAREMO_LOG_LEVEL": "WARNING"}
        tokens = seed(env, "cantemist", corpus, reference() / "data/valid-codes.tsv", TEAMS)
        with serving(Path(folder), "serve", env=env) as server:
            installation = Installation(server, env, **tokens)
            installation.rest()
            yield installation
