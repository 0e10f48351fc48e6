"""Macro F1: the harmonic mean of P averaged over the predicted classes and R averaged over the gold's."""

from collections import Counter
from typing import Any

from ..model.metric import Metric, Totals
from .formulas import harmonic_mean, ratio


def _terms(n: Totals) -> dict[str, Any]:
    predicted, expected = n["tp"] + n["fp"], n["tp"] + n["fn"]
    return {
        "p": ratio(n["tp"], predicted),
        "r": ratio(n["tp"], expected),
        "run": predicted > 0,
        "gold": expected > 0,
    }


MACRO_F1 = Metric(
    "macro_f1",
    "Macro F1",
    count=lambda gold, run: Counter(gold.settings.kind.classes(gold, run)),
    per_class=_terms,
    value=lambda n: harmonic_mean(ratio(n["p"], n["run"]), ratio(n["r"], n["gold"])),
)
