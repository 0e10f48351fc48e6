"""Running the web server and a worker side by side."""

import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Self

import click

HOST = "127.0.0.1"


def web_command(*, host: str, port: int, processes: int = 2) -> list[str]:
    # The sync worker would kill slow uploads.
    return [
        *(
            sys.executable,
            "-P",
            "-m",
            "gunicorn",
            "baremo.wsgi",
            f"--bind={host}:{port}",
            "--log-level=warning",
        ),
        *("--worker-class=gthread", f"--workers={processes}", "--threads=8", "--graceful-timeout=10"),
    ]


def worker_command(*, processes: int = 2) -> list[str]:
    # Only the prefork pool enforces time limits.
    return [
        *(sys.executable, "-P", "-m", "celery", "--quiet", "--app=baremo.celery", "worker", "--pool=prefork"),
        *(f"--concurrency={processes}", "--without-gossip", "--without-mingle", "--without-heartbeat"),
    ]


def ensure_port_is_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise click.ClickException(
            f"Port {port} can't be used ({error.strerror}). Try another --port."
        ) from error


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Processes:
    """Children that stop with this process, on Ctrl-C or SIGTERM."""

    def __init__(self) -> None:
        self._children: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        return self

    def start(self, command: Sequence[str]) -> None:
        self._children.append(subprocess.Popen(command, stdin=subprocess.DEVNULL))

    def wait(self, until: Callable[[], bool] = lambda: False) -> None:
        while not until():
            if any(child.poll() is not None for child in self._children):
                raise click.ClickException("The web server or the worker stopped. Its messages are above.")
            time.sleep(0.2)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        for child in self._children:
            child.terminate()
        for child in self._children:
            try:
                child.wait(timeout=15)
            except subprocess.TimeoutExpired:
                child.kill()
        return isinstance(error, KeyboardInterrupt)
