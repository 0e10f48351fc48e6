"""Deadline night on the real corpus: uploads, re-scoring and boards, through a real server and worker."""

import io
import random
import socket
import statistics
import threading
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from urllib.parse import urlsplit

import requests

from .installation import PHASE, TEAMS, Installation, cantemist, reference, seed

FILES = {"ner": "ner.zip", "norm": "norm.zip", "coding": "coding.tsv"}
RUNS_IN_2020 = {"ner": 62, "norm": 30, "coding": 29}
RUNS_A_TEAM, LAST_MINUTE, VISITORS, PAUSE = 5, 55, 8, 0.5
VARIED_DOCUMENTS, STALLED = 12, 200


@cache
def scored_documents() -> list[str]:
    with zipfile.ZipFile(reference() / "data/cantemist.zip") as corpus:
        rows = corpus.read("test-set/cantemist-coding/test-coding.tsv").decode().splitlines()
    return list(dict.fromkeys(row.split("\t")[0] for row in rows[1:]))[:VARIED_DOCUMENTS]


@cache
def parts(subtrack: str) -> tuple[bytes, dict[str, bytes]]:
    """The `crf` run less a few scored documents, and what it says of each of those."""
    content, varied = (reference() / "runs/crf" / FILES[subtrack]).read_bytes(), scored_documents()
    if subtrack == "coding":
        rows = [(row.split(b"\t")[0].decode(), row) for row in content.splitlines(keepends=True)]
        own = {name: b"".join(row for document, row in rows if document == name) for name in varied}
        return b"".join(row for document, row in rows if document not in own), own
    rest, own = io.BytesIO(), {}
    with zipfile.ZipFile(io.BytesIO(content)) as whole, zipfile.ZipFile(rest, "w") as archive:
        for member in whole.infolist():
            if member.filename.rpartition("/")[2].removesuffix(".ann") in varied:
                own[member.filename] = whole.read(member)
            else:
                archive.writestr(member, whole.read(member))
    return rest.getvalue(), own


def distinct_run(subtrack: str, number: int) -> bytes:
    """A full run that no other equals, since equal runs would share their statistics."""
    rest, own = parts(subtrack)
    kept = {name: content if number >> bit & 1 else b"" for bit, (name, content) in enumerate(own.items())}
    if subtrack == "coding":
        return rest + b"".join(kept.values())
    buffer = io.BytesIO(rest)
    with zipfile.ZipFile(buffer, "a") as archive:
        for name, content in kept.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def p95_ms(seconds: list[float]) -> str:
    return f"{1000 * statistics.quantiles(seconds, n=20)[-1]:.0f} ms"


def fetch(url: str) -> float:
    started = time.perf_counter()
    requests.get(url, timeout=60).raise_for_status()
    return time.perf_counter() - started


def upload_to_board(installation: Installation) -> None:
    for subtrack in FILES:
        seconds = [
            installation.seconds_to_board(subtrack, distinct_run(subtrack, 4000 + n)) for n in range(5)
        ]
        print(f"{subtrack} to board: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")
    installation.rest()
    used = seed(installation.env, "scoring_seconds", "ner", reference() / "runs/crf/ner.zip")
    print(f"a worker's processor time for a NER run: {used:.2f} s")


def rescoring(installation: Installation) -> None:
    for subtrack, runs in RUNS_IN_2020.items():
        # Five are there already, and so is the baseline.
        for number in range(runs - 6):
            installation.upload(
                number % TEAMS, subtrack, distinct_run(subtrack, 1000 + number)
            ).raise_for_status()
    installation.rest()
    started, token = time.perf_counter(), installation.organizer
    url = installation.server.api("POST", "challenges/cantemist/rescore/", token).json()["url"]
    ended = installation.server.outcome(url, token)
    print(f"re-scoring {ended['done']} of {ended['total']} runs: {time.perf_counter() - started:.1f} s")


def last_minute(installation: Installation) -> None:
    chance, server, over = random.Random(0), installation.server, threading.Event()
    subtracks = chance.choices(list(RUNS_IN_2020), list(RUNS_IN_2020.values()), k=TEAMS * RUNS_A_TEAM)
    runs = [(subtrack, distinct_run(subtrack, number)) for number, subtrack in enumerate(subtracks)]
    moments = [sorted(chance.uniform(0, LAST_MINUTE) for _ in range(RUNS_A_TEAM)) for _ in range(TEAMS)]
    pages = ["", "challenges/cantemist/", *(f"{PHASE}/leaderboard/{subtrack}/" for subtrack in FILES)]

    def send(team: int) -> list[tuple[int, requests.Response]]:
        replies = []
        for number, moment in enumerate(moments[team]):
            time.sleep(max(0, started + moment - time.perf_counter()))
            replies.append((team, installation.upload(team, *runs[team * RUNS_A_TEAM + number])))
        return replies

    def browse(visitor: int) -> list[float]:
        own, seconds = random.Random(visitor), []
        while not over.wait(own.uniform(0, 2 * PAUSE)):
            seconds.append(fetch(f"{server.url}/{own.choice(pages)}"))
        return seconds

    installation.rest()
    started = time.perf_counter()
    with ThreadPoolExecutor(TEAMS + VISITORS) as pool:
        visits = pool.map(browse, range(VISITORS))
        try:
            replies = [each for team in pool.map(send, range(TEAMS)) for each in team]
            received = time.perf_counter() - started
            outcomes = Counter(
                server.outcome(reply.json()["url"], installation.teams[team])["status"]
                if reply.ok
                else reply.status_code
                for team, reply in replies
            )
        finally:
            over.set()
    # By the server's clock, since asking about 330 runs in turn takes ten seconds itself.
    delay, seconds = seed(installation.env, "last_delay"), [each for visit in visits for each in visit]
    print(f"{len(replies)} uploads in {received:.0f} s: {dict(outcomes)}, the last {delay:.0f} s later")
    print(f"{len(seconds)} pages: p95 {p95_ms(seconds)}; worker's peak {installation.peak_mb():.0f} MB")


def stalled_uploads(installation: Installation) -> None:
    server, board = installation.server, f"{installation.server.url}/{PHASE}/leaderboard/ner/"
    head = f"POST /api/v1/{PHASE}/runs/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n\r\n"
    installation.rest()
    before = [fetch(board) for _ in range(200)]
    with ExitStack() as stack:
        for _ in range(STALLED):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(server.url).port)))
            client.sendall(head.encode() + bytes(500_000))
        during = [fetch(board) for _ in range(200)]
        taken = installation.seconds_to_board("ner", distinct_run("ner", 3000))
    print(f"{STALLED} stalled uploads: p95 {p95_ms(during)}, from {p95_ms(before)}; to board {taken:.2f} s")


def board_analysis(installation: Installation) -> None:
    path = seed(installation.env, "crowd", 2000)
    print(f"board analysis with 2,000 teams: {installation.seconds_to_page(path):.0f} s")


def boards(installation: Installation) -> None:
    for size in (121, 10_000):
        installation.rest()
        path = seed(installation.env, "board", size)
        started = time.perf_counter()
        installation.rest()
        print(f"all statistics of a new board of {size} runs: {time.perf_counter() - started:.1f} s")
        for query in ("", "?runs=all"):
            seconds = [fetch(installation.server.url + path + query) for _ in range(200)]
            count = seed(installation.env, "queries", path + query)
            print(f"{size} runs{query}: p95 {p95_ms(seconds)}, worst {max(seconds):.2f} s, {count} queries")


if __name__ == "__main__":
    with cantemist(reference() / "data/cantemist.zip") as served:
        for measure in (upload_to_board, rescoring, last_minute, stalled_uploads, boards, board_analysis):
            measure(served)
