"""Precision: TP / (TP + FP)."""

from ..model.metric import Metric
from .formulas import count_matches, ratio

PRECISION = Metric(
    "precision", "Precision", count_matches, lambda n: ratio(n["tp"], n["tp"] + n["fp"]), short_title="P"
)
