from jobs.handlers import handles
from submissions.signals import results_changed

from . import comparing, resampling
from .analysis import tasks  # noqa: F401 (it declares its own handlers)
from .report import tasks as report_tasks  # noqa: F401

handles("board_statistics")(resampling.update_statistics)
handles("complete_publication")(resampling.complete_publication)
handles("compare_runs", on_failure=comparing.forget_comparison)(comparing.compare_runs)

results_changed.connect(resampling.queue_statistics)
