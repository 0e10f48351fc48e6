"""Bringing the database up to date, once, however many processes start together."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

ADVISORY_LOCK = int.from_bytes(b"baremo")


def cache_table() -> str:
    return str(settings.CACHES["default"]["LOCATION"])


def migrate() -> None:
    if not _is_current():
        with schema_lock():
            call_command("migrate", verbosity=0)
            call_command("createcachetable")
        from challenges.files import record_missing_digests

        record_missing_digests()


@contextmanager
def schema_lock() -> Iterator[None]:
    """Hold the lock for changing tables. It ends with its process, so a crash leaves none behind."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
    else:
        with _file_lock("schema.lock"):
            yield


def connect() -> None:
    # SQLite doesn't wait for another process that is putting a new database into WAL mode.
    with _file_lock("connect.lock"):
        connection.ensure_connection()


@contextmanager
def _file_lock(name: str) -> Iterator[None]:
    with (settings.DATA_DIR / name).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _is_current() -> bool:
    if cache_table() not in connection.introspection.table_names():
        return False
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
