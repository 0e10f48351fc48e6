"""Deleting stored files that no row names: a transaction neither removes nor restores them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from django.core.files.storage import default_storage
from django.db import Error, transaction

_new_files: ContextVar[list[str] | None] = ContextVar("new_files", default=None)


def delete_on_commit(names: Iterable[str | None]) -> None:
    """Delete these files once the transaction that drops or replaces them has gone through."""
    stored = {name for name in names if name}

    def delete() -> None:
        for name in stored:
            default_storage.delete(name)

    transaction.on_commit(delete, robust=True)


def note_new_file(name: str) -> None:
    if (names := _new_files.get()) is not None:
        names.append(name)


@contextmanager
def deleting_new_files_on_error() -> Iterator[None]:
    """Delete the files that models store inside this block if it fails. Put it around a transaction.

    After a database error they stay, since a commit may have gone through unanswered.
    """
    names: list[str] = []
    token = _new_files.set(names)
    try:
        yield
    except Exception as error:
        for name in [] if isinstance(error, Error) else names:
            with suppress(OSError):
                default_storage.delete(name)
        raise
    finally:
        _new_files.reset(token)
    for name in names:
        note_new_file(name)  # An enclosing block may still fail.
