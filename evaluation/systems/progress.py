"""A progress bar on standard error."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(title: str, unit: str, steps: Iterable[Any] | None = None, **counts: int) -> Any:
    """In a log file, each update would stay, so there it comes once a minute."""
    seconds = 0.2 if sys.stderr.isatty() else 60
    return tqdm(steps, title, unit=unit, mininterval=seconds, maxinterval=seconds, leave=False, **counts)
