"""How long after each fault is mended an acknowledged run is scored, with the default settings.

    python -m benchmarks.recovery

The clock starts when the operator's part does, so starting a server counts. It needs initdb and
redis-server, and takes about ten minutes.
"""

import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.faults.site import Site, running_site

TESTS = Path(__file__).parent.parent / "tests"
TARGET_SECONDS = 60
OUTAGE_SECONDS = 60

Fault = Iterator[dict[str, Any]]
"""It yields the run at the moment from which recovery is timed."""


def pool_process_killed(site: Site) -> Fault:
    with site.run_being_read() as run:
        os.kill(site.process_of(run), signal.SIGKILL)
        yield run


def worker_killed(site: Site) -> Fault:
    with site.run_being_read() as run:
        site.worker.child.kill()
        site.worker.child.wait()
        yield run


def everything_killed(site: Site) -> Fault:
    with site.run_being_read() as run:
        site.kill()
    yield run


def redis_down(site: Site) -> Fault:
    site.redis.kill()
    run = site.send()
    time.sleep(OUTAGE_SECONDS)
    yield run


def redis_hung(site: Site) -> Fault:
    os.kill(site.redis.pid, signal.SIGSTOP)
    run = site.send()
    time.sleep(OUTAGE_SECONDS)
    os.kill(site.redis.pid, signal.SIGCONT)
    yield run


def redis_flushed(site: Site) -> Fault:
    site.worker.kill()
    run = site.send()
    site.redis.client.flushall()
    yield run


def postgresql_down(site: Site) -> Fault:
    with site.locked():
        run = site.send()
        site.blocked()
        site.postgres.kill()
    time.sleep(OUTAGE_SECONDS)
    yield run


ANYWHERE = [pool_process_killed, worker_killed, everything_killed]
FAULTS = {
    "embedded": ANYWHERE,
    "production": [*ANYWHERE, redis_down, redis_hung, redis_flushed, postgresql_down],
}


def seconds_to_recover(site: Site, fault: Callable[[Site], Fault]) -> float:
    site.start()
    with contextmanager(fault)(site) as run:
        started = time.perf_counter()
        site.start_programs()
        site.end_of(run)
        seconds = time.perf_counter() - started
    site.assert_scored_once(run)
    return seconds


def describe(folder: Path) -> Path:
    """The tests' small task: scoring takes no time to speak of, so what is measured is the wait."""
    cases = TESTS / "cases"
    for split in ("train", "test"):
        shutil.copytree(cases / "gold", folder / "corpus" / split)
    (folder / "corpus/background").mkdir()
    (folder / "corpus/background/caso4.txt").write_text("Control.")
    shutil.copy(cases / "gold.tsv", folder / "corpus/test.tsv")
    shutil.copy(cases / "codes.tsv", folder)
    return Path(shutil.copy(TESTS / "fixtures/task.toml", folder / "challenge.toml"))


def main() -> None:
    slowest = 0.0
    for kind, faults in FAULTS.items():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            with running_site(folder, describe(folder), production=kind == "production", env={}) as site:
                for fault in faults:
                    seconds = seconds_to_recover(site, fault)
                    print(f"{kind:<12}{fault.__name__.replace('_', ' '):<22}{seconds:>5.1f} s", flush=True)
                    slowest = max(slowest, seconds)
    if slowest > TARGET_SECONDS:
        sys.exit(f"Recovery took over {TARGET_SECONDS} seconds.")


if __name__ == "__main__":
    main()
