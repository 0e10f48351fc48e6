"""A real installation of Cantemist on loopback, for the benchmarks that need one."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import requests

from tests.fixtures.servers import Server, eventually, plain_environment, production_environment, serving

PHASE = "challenges/cantemist/phases/open"
TEAMS = 66
DESCRIPTION = Path(__file__).parents[1] / "baremo/demo/cantemist/challenge.toml"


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
    cookies: dict[str, str]
    """The organizer's."""

    def page(self, path: str) -> requests.Response:
        reply = requests.get(f"{self.server.url}/{path.lstrip('/')}", cookies=self.cookies, timeout=600)
        reply.raise_for_status()
        return reply

    def seconds_to_page(self, path: str) -> float:
        """From asking for a page until it has all that a worker makes for it."""
        self.rest()
        started = time.perf_counter()
        while '<div class="empty" hx-get=' in self.page(path).text:
            self.rest()
        return time.perf_counter() - started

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

    def peak_mb(self, program: bytes = b"celery") -> float:
        """The largest peak resident memory among the worker's processes, or among gunicorn's."""
        peaks = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError, IndexError):
                is_ours = os.fsencode(self.server.data_dir) in (folder / "environ").read_bytes()
                if is_ours and program in (folder / "cmdline").read_bytes():
                    peaks.append(int((folder / "status").read_text().split("VmHWM:")[1].split()[0]))
        return max(peaks) * 1024 / 1e6


@contextmanager
def cantemist(corpus: Path, description: Path = DESCRIPTION) -> Iterator[Installation]:
    """On PostgreSQL and Redis if BAREMO_TEST_DATABASE_URL is set, and otherwise on the embedded default."""
    services = production_environment() if os.environ.get("BAREMO_TEST_DATABASE_URL") else nullcontext({})
    with tempfile.TemporaryDirectory() as folder, services as env:
        env = env | {"BAREMO_DATA_DIR": f"{folder}/data", "BAREMO_LOG_LEVEL": "WARNING"}
        tokens = seed(env, "cantemist", description, corpus, reference() / "data/valid-codes.tsv", TEAMS)
        with serving(Path(folder), "serve", env=env) as server:
            installation = Installation(server, env, **tokens)
            installation.rest()
            yield installation
