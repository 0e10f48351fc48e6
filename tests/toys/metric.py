"""A toy metric: the share of documents without an error."""

from evaluation.metrics.formulas import count_matches, ratio
from evaluation.model.metric import Metric


def count_flawless(gold, run):
    counts = count_matches(gold, run)
    return {"flawless": int(counts["fp"] == counts["fn"] == 0), "seen": 1}


FLAWLESS = Metric(
    "flawless",
    "Flawless documents",
    count_flawless,
    lambda n: ratio(n["flawless"], n["seen"]),
    kinds=["presence"],
)
