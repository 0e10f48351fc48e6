"""A toy kind: which labels occur in a document, wherever they do."""

from evaluation.metrics.f1 import F1
from evaluation.model.kind import Kind


class Presence(Kind):
    display_name = "Presence"
    unit = "label"
    metrics = (F1,)
    primary_metric = F1

    def count_matches(self, gold, run):
        expected, given = ({mention.label for mention in side.mentions} for side in (gold, run))
        return {"tp": len(expected & given), "fp": len(given - expected), "fn": len(expected - given)}


PRESENCE = Presence("presence")
