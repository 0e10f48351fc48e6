"""Stored files when something goes wrong: a fault of ours never passes for the team's, and leaves nothing."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import Error

from jobs.execution.outages import Outage, outage_behind

HELD_BYTES = 32 * 2**20


class StorageFault(Exception):
    """No OSError, which a reader would report as a damaged upload."""


class _Stored(File):
    def read(self, size: int = -1) -> bytes:
        try:
            return self.file.read(size)  # type: ignore[union-attr]
        except OSError as error:
            raise StorageFault(f"{self.name} can't be read: {error}") from error


@contextmanager
def verified(name: str, sha256: str) -> Iterator[File]:
    """Open a stored file, if it still is what was received."""
    with default_storage.open(name) as opened:
        file = _Stored(opened, name)
        if digest_of_file(file) != sha256:
            raise StorageFault(f"{name} no longer has the SHA-256 of its receipt. Restore it from a backup.")
        size = file.tell()
        file.seek(0)
        # A zip of thousands of small files takes three reads and a seek for each.
        yield File(BytesIO(file.read()), name) if size <= HELD_BYTES else file


def digest_of_file(file: File) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def on_rollback(clean_up: Callable[[], None]) -> Iterator[None]:
    """Clean up after an error, unless a lost connection leaves it open whether a commit went through."""
    try:
        yield
    except Exception as error:
        if outage_behind(error) != Outage.DATABASE:
            with suppress(Error, OSError):
                clean_up()
        raise
