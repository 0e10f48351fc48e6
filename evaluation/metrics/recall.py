"""Recall: TP / (TP + FN)."""

from ..model.metric import Metric
from .formulas import count_matches, ratio

RECALL = Metric(
    "recall", "Recall", count_matches, lambda n: ratio(n["tp"], n["tp"] + n["fn"]), short_title="R"
)
