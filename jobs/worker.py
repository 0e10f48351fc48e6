"""What a Celery worker does: perform the jobs whose ids arrive, and sweep."""

import logging
import os
import threading
from typing import Any

from celery.signals import worker_ready, worker_shutting_down
from django.db import connection

from .broker import TASK, app
from .running import perform, sweep

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 3

_stopping = threading.Event()
_sweeping = threading.Lock()
# A process forked in mid-sweep would inherit the sweep's open connection and held locks.
os.register_at_fork(
    before=_sweeping.acquire, after_in_parent=_sweeping.release, after_in_child=_sweeping.release
)

app.task(name=TASK)(perform)


@worker_ready.connect
def start_sweeping(**_: Any) -> None:
    threading.Thread(target=_keep_sweeping, daemon=True).start()


@worker_shutting_down.connect
def stop_sweeping(**_: Any) -> None:
    _stopping.set()


def _keep_sweeping() -> None:
    while not _stopping.is_set():
        with _sweeping:
            try:
                sweep()
            except Exception as error:
                logger.warning("The sweep failed, and will be tried again: %s", error)
            finally:
                connection.close()
        _stopping.wait(SWEEP_SECONDS)
