"""Classification: each document has one label."""

from collections.abc import Iterable, Mapping

from ..metrics.accuracy import ACCURACY
from ..metrics.f1 import F1
from ..metrics.precision import PRECISION
from ..metrics.recall import RECALL
from ..model.annotations import Annotations, Content, Entities, Mention
from ..model.document import Document
from ..model.frequency import most_frequent_first
from ..model.kind import Kind
from ..model.labels import label_key
from ..model.outcomes import Outcome, Verdict


class Classification(Kind):
    display_name = "Classification"
    unit = "document"
    metrics, primary_metric = (ACCURACY,), ACCURACY
    label_metrics = (PRECISION, RECALL, F1)
    reads = (Content.CLASSES,)
    format_key = "classes"
    errors = (Verdict.MISSED, Verdict.SPURIOUS, Verdict.WRONG_LABEL)
    baseline_name = "Most frequent class"
    baseline_description = "It gives every document the most frequent label of the training data."

    def count_matches(self, gold: Document, run: Document) -> dict[str, int]:
        expected, predicted = ({mention.label for mention in side.mentions} for side in (gold, run))
        return {
            "tp": len(expected & predicted),
            "fp": len(predicted - expected),
            "fn": len(expected - predicted),
        }

    def judge(self, gold: Document, run: Document) -> list[Outcome]:
        expected, predicted = (next(iter(side.mentions), None) for side in (gold, run))
        if expected and predicted:
            verdict = Verdict.CORRECT if expected.label == predicted.label else Verdict.WRONG_LABEL
        else:
            verdict = Verdict.MISSED if expected else Verdict.SPURIOUS
        return [Outcome(verdict, expected, predicted)] if expected or predicted else []

    def baseline(
        self, training: Iterable[Annotations], texts: Mapping[str, str | None], given: Entities
    ) -> Annotations:
        labels = [rows[0].label for gold in training for rows in gold.mentions.values() if rows]
        commonest = [Mention(label, ()) for label in most_frequent_first(labels, label_key)[:1]]
        return Annotations(dict.fromkeys(texts, commonest))


CLASSIFICATION = Classification("classification")
