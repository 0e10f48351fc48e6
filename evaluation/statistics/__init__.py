"""Which differences are real: intervals and tests that resample a score's documents.

Every function takes a run's per-document counts: one variant of `Result.columns`, or the same as arrays.
Runs that are compared list the same documents in the same order.
"""

from .bootstrap import Interval, difference_interval, intervals
from .comparison import Comparison, compare_counts
from .holm import ALPHA, holm
from .randomisation import p_value, p_values

__all__ = [
    "ALPHA",
    "Comparison",
    "Interval",
    "compare_counts",
    "difference_interval",
    "holm",
    "intervals",
    "p_value",
    "p_values",
]
