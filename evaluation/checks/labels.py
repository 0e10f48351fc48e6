"""Check a run's labels against a gold's. A server never does, since the finding would tell of the gold."""

from collections import Counter

from ..model.annotations import Annotations
from ..model.findings import Finding
from ..model.labels import label_spellings, labels_in, scored_label
from ..model.settings import Settings
from ..model.wording import counted, finding, listed


def check_other_labels(gold: Annotations, run: Annotations, settings: Settings) -> tuple[Finding, ...]:
    """Warn of labels that the gold lacks, where every label is scored."""
    if settings.labels or not labels_in(gold):
        return ()
    resolve, known = scored_label(settings), label_spellings(settings, gold)
    used = Counter(each.label for rows in run.labelled.values() for each in rows if each.label)
    if not (others := {label: count for label, count in used.items() if resolve(label) not in known}):
        return ()
    unit = "mention" if settings.kind.has_codes else settings.kind.unit
    count = sum(others.values())
    effect = "They are scored by their codes" if settings.kind.has_codes else "Each is a false positive"
    message = (
        f"{counted(count, f'{unit} has', f'{unit}s have')} a label that the gold lacks: {listed(others)}. "
        f"{effect}, since all labels are scored."
    )
    return (finding("unknown-label", message, count=count, examples=others),)
