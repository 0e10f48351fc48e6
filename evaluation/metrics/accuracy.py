"""Accuracy: the share of the gold's mentions or documents that get the right answer. None is a wrong one."""

from ..model.metric import Metric
from .formulas import count_matches, ratio

ACCURACY = Metric("accuracy", "Accuracy", count_matches, lambda n: ratio(n["tp"], n["tp"] + n["fn"]))
