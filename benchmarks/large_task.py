"""Import, scoring, analyses and pages with 2,000 and 20,000 scored documents, among three times the texts."""

import re
import statistics
import tempfile
import threading
import time
import timeit
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import requests

from .installation import PHASE, Installation, cantemist, seed
from .large_corpus import DESCRIPTION, run_files, write_corpus
from .scaling import zipped

MANAGE = "challenges/cantemist/manage"
TEAMS = 3
VIEWS = 40


class Timing(NamedTuple):
    seconds: float
    pace: float
    """The processor time of a short loop meanwhile. The machine's speed may change between two steps."""


@contextmanager
def step(installation: Installation, name: str, timings: dict[str, Timing]) -> Iterator[None]:
    """Time a step. Watch the memory meanwhile, since a swollen process is replaced."""
    over, peaks, paces = threading.Event(), {b"celery": 0.0, b"gunicorn": 0.0}, []

    def watch(is_last: bool = False) -> None:
        while not is_last:
            is_last = over.wait(0.2)
            peaks.update({each: max(peak, installation.peak_mb(each)) for each, peak in peaks.items()})
            paces.append(timeit.timeit("sum(n * n for n in range(10**5))", timer=time.thread_time, number=1))

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    started = time.perf_counter()
    yield
    installation.rest()
    seconds = time.perf_counter() - started
    over.set()
    watcher.join()
    timings[name], (worker, web) = Timing(seconds, statistics.mean(paces)), peaks.values()
    print(f"{name}: {seconds:.1f} s; peaks so far: worker {worker:.0f} MB, web {web:.0f} MB")


def last_split(installation: Installation) -> str:
    ids = re.findall(r"/splits/([0-9]+)/", installation.page(f"{MANAGE}/set-up/").text)
    return f"{MANAGE}/splits/{max(map(int, ids))}"


def import_corpus(installation: Installation, corpus: Path) -> None:
    form = installation.page(f"{last_split(installation)}/upload/")
    token = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[0]
    requests.post(
        form.url,
        data={"csrfmiddlewaretoken": token},
        files={"file": corpus.open("rb")},
        cookies=installation.cookies | form.cookies.get_dict(),
        timeout=600,
    ).raise_for_status()
    seed(installation.env, "request_corpus_import")


def analyse(installation: Installation, run_id: str, timings: dict[str, Timing]) -> None:
    for name, path in {
        "error analysis": f"runs/{run_id}/errors/",
        "board analysis": f"{PHASE}/leaderboard/norm/analysis/",
        "silver standard": f"{PHASE}/leaderboard/norm/silver/",
        "report": "challenges/cantemist/report/",
    }.items():
        with step(installation, name, timings):
            installation.seconds_to_page(path)


def browse(installation: Installation, run_id: str) -> None:
    viewer, taken, document = f"runs/{run_id}/documents/", [], ""
    for _ in range(VIEWS):
        started = time.perf_counter()
        page = installation.page(f"{viewer}?document={document}" if document else viewer)
        taken.append(time.perf_counter() - started)
        document = re.findall(r'<option value="([^"]+)">[^<]+\)</option>', page.text)[-1]
    print(f"viewer: {statistics.median(taken):.3f} s, worst {max(taken):.1f} s, {len(page.content):,} bytes")
    split = last_split(installation)
    versions = re.findall(r'href="([^"]+/gold/[0-9]+/)"', installation.page(f"{split}/").text)
    others = [f"{MANAGE}/", f"{split}/", *versions[:1], "challenges/cantemist/data/", f"runs/{run_id}/"]
    for path in [f"{viewer}?q=nowhere", *others, f"{PHASE}/leaderboard/norm/"]:
        print(f"{path}: {min(installation.seconds_to_page(path) for _ in range(3)):.2f} s")


def measure(scored: int, scratch: Path) -> dict[str, Timing]:
    print(f"{scored:,} scored documents")
    timings: dict[str, Timing] = {}
    (scratch / "challenge.toml").write_text(DESCRIPTION)
    write_corpus(scratch / "train.zip", ["train"], scored)
    write_corpus(scratch / "test.zip", ["gold", "background"], scored)
    runs = [zipped(run_files(scored, team)) for team in range(TEAMS)]
    with cantemist(scratch / "train.zip", scratch / "challenge.toml") as installation:
        with step(installation, "import and baseline", timings):
            import_corpus(installation, scratch / "test.zip")
        with step(installation, "scoring", timings):
            ids = [installation.upload(team, "norm", run).json()["id"] for team, run in enumerate(runs)]
        analyse(installation, ids[0], timings)
        with step(installation, "pages", timings):
            browse(installation, ids[0])
    return timings


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(scored, Path(folder)) for scored in (2_000, 20_000))
    for name in small:
        ratio, slowdown = large[name].seconds / small[name].seconds, large[name].pace / small[name].pace
        print(f"{name}: {ratio:.1f} times, and {ratio / slowdown:.1f} times at the same pace")
