"""Servers of a test's own, which it may stop, kill and start again."""

import ctypes
import os
import pwd
import select
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import redis

from tests.fixtures.servers import eventually, free_port

SO_ATTACH_FILTER = 26


def children_of(pid, command="."):
    found = subprocess.run(["pgrep", "-P", str(pid), "-f", command], capture_output=True, text=True)
    return [int(each) for each in found.stdout.split()]


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


class Program:
    """A command in a process group of its own."""

    def __init__(self, command, log, env=None):
        self.command, self.log, self.env = command, log, env
        self.child = None

    @property
    def pid(self):
        return self.child.pid

    @property
    def is_running(self):
        return bool(self.child) and self.child.poll() is None

    def start(self):
        if not self.is_running:
            self.kill()
            with self.log.open("a") as log:
                self.child = subprocess.Popen(
                    self.command,
                    env=self.env,
                    stdout=log,
                    stderr=log,
                    cwd=self.log.parent,
                    start_new_session=True,
                )

    def kill(self):
        """`kill -9`, of its children too."""
        if self.child:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.child.wait()
            self.child = None


@contextmanager
def frozen(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


class Redis(Program):
    """It keeps nothing on disk, so a restart also flushes it."""

    def __init__(self, folder):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not on the PATH")
        port = free_port()
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        super().__init__(command, folder / "redis.log")
        self.url = f"redis://127.0.0.1:{port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        super().start()
        eventually(self._answers)

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()
        return False


class Postgres:
    """A cluster in a folder that an unprivileged account can reach, since it refuses to run as root."""

    def __init__(self):
        debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
        if not (initdb := shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *debian]))):
            pytest.skip("initdb is not on the PATH")
        self.programs, self.port = Path(initdb).resolve().parent, free_port()
        self.url = f"postgres://baremo@127.0.0.1:{self.port}/postgres"
        self.account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self.folder = self.given(Path(tempfile.mkdtemp(prefix="baremo-postgres-")))
        self._run(
            "initdb", "--username=baremo", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        )

    def given(self, folder):
        if self.account:
            os.chown(folder, self.account.pw_uid, self.account.pw_gid)
        return folder

    @property
    def is_running(self):
        return (self.folder / "data/postmaster.pid").exists()

    def start(self):
        if not self.is_running:
            options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off"
            self._run("pg_ctl", "start", "--timeout=180", "--log=log", f"--options={options}")

    def kill(self):
        """Stop with no checkpoint and no goodbye. The next start recovers as from a crash."""
        if self.is_running:
            self._run("pg_ctl", "stop", "--mode=immediate")

    def remove(self):
        self.kill()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        account = self.account
        user = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []} if account else {}
        command = [self.programs / program, "--pgdata=data", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **user)
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def small_disk(folder):
    """A real file system of 16 MiB at that folder."""
    folder.mkdir(parents=True, exist_ok=True)
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]).returncode:
        pytest.skip("Mounting a small tmpfs needs root on Linux")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk, *, leaving=0):
    """The disk has only so many bytes free."""
    ballast = disk / "ballast"
    with ballast.open("wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(2**20))
        file.truncate(file.tell() - leaving)
    try:
        yield
    finally:
        ballast.unlink()


class Relay:
    """Passes TCP on to a port of loopback, until its host seems to vanish: no packet gets any answer."""

    def __init__(self, target):
        self.target, self.sockets = target, [socket.create_server(("127.0.0.1", 0))]
        self.port = self.sockets[0].getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def vanish(self):
        drop_all = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))  # BPF: return 0
        for each in self.sockets:
            each.setsockopt(
                socket.SOL_SOCKET, SO_ATTACH_FILTER, struct.pack("HP", 1, ctypes.addressof(drop_all))
            )

    def close(self):
        for each in self.sockets:
            with suppress(OSError), each:
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                self.sockets.append(client := self.sockets[0].accept()[0])
                threading.Thread(target=self._pass_on, args=[client], daemon=True).start()

    def _pass_on(self, client):
        with suppress(OSError, ValueError), socket.create_connection(("127.0.0.1", self.target)) as server:
            while (ready := select.select([client, server], [], [])[0][0]) and (data := ready.recv(2**16)):
                (server if ready is client else client).sendall(data)
