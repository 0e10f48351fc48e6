"""The embedded default's broker: messages as files in the data folder."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        # Kombu writes in place, and a worker that reads the still empty file dies.
        path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
        draft = path.with_suffix(".draft")
        draft.write_text(dumps(payload), encoding="utf-8")
        draft.replace(path)


class Transport(filesystem.Transport):
    Channel = Channel
    polling_interval = 0.05

    def drain_events(self, connection: Any, timeout: float | None = None, **kwargs: Any) -> None:
        # Celery acknowledges finished tasks only between these calls, and asks for two seconds each.
        super().drain_events(connection, timeout=self.polling_interval)
