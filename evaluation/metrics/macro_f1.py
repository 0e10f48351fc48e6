"""Macro F1: the harmonic mean of P averaged over the predicted classes and R averaged over the gold's."""

from collections import Counter
from math import fsum

from ..model.metric import Metric, Totals
from .formulas import harmonic_mean, ratio


def _macro_f1(totals: Totals) -> float:
    return harmonic_mean(_mean_share(totals, "fp"), _mean_share(totals, "fn"))


def _mean_share(totals: Totals, error: str) -> float:
    classes = {each for outcome, each in totals if outcome in ("tp", error)}
    # fsum is exact, so the order of the classes can't reach the last digit.
    shares = (totals["tp", each] / (totals["tp", each] + totals[error, each]) for each in classes)
    return ratio(fsum(shares), len(classes))


MACRO_F1 = Metric(
    "macro_f1",
    "Macro F1",
    count=lambda gold, run: Counter(gold.settings.kind.classes(gold, run)),
    value=_macro_f1,
    no_interval="Macro F1 averages over classes and not over documents, so it has no interval or test.",
)
