"""F1: 2TP / (2TP + FP + FN)."""

from ..model.metric import Metric
from .formulas import count_matches, f1_of

F1 = Metric("f1", "F1", count_matches, lambda n: f1_of(n["tp"], n["fp"], n["fn"]))
