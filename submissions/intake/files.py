"""Stored files when something goes wrong: a fault of ours leaves nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.db import Error

from jobs.execution.outages import Outage, outage_behind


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
