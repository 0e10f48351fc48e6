"""Which differences are real: intervals and tests that resample a score's documents.

Every function takes a run's per-document counts: one variant of `Result.counts`, or the same as an array of
documents by tp, fp, fn, AP and ranked. Runs that are compared list the same documents in the same order.
"""

from .board import ALPHA, RunStatistics, board_statistics
from .bootstrap import Interval, difference_interval, interval, intervals
from .comparison import Comparison, compare_counts
from .holm import holm
from .metrics import why_no_interval
from .randomisation import p_value, p_values

__all__ = [
    "ALPHA",
    "Comparison",
    "Interval",
    "RunStatistics",
    "board_statistics",
    "compare_counts",
    "difference_interval",
    "holm",
    "interval",
    "intervals",
    "p_value",
    "p_values",
    "why_no_interval",
]
