"""F1: 2TP / (2TP + FP + FN). It is one division, so equal fractions are equal numbers."""

from ..model.metric import Metric
from .formulas import count_matches, ratio

F1 = Metric("f1", "F1", count_matches, lambda n: ratio(2 * n["tp"], 2 * n["tp"] + n["fp"] + n["fn"]))
