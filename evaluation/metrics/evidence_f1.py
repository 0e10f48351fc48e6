"""P, R and F1 of a document's codes. One is right if one of its spans closely holds a gold one.

As in Coding, a run's invalid codes are left out, and the gold's are missed.
"""

from collections import defaultdict
from collections.abc import Set

from ..model.document import Document
from ..model.ids import cached_code_key, is_valid
from .formulas import f1_metrics

SPARE = 10
"""How many characters a predicted span may add at each end."""


def _count(gold: Document, run: Document) -> dict[str, int]:
    expected, predicted = _evidence(gold, None), _evidence(run, run.settings.valid_codes)
    tp = sum(
        any(
            (start + before, end - after) in expected[code]
            for start, end in predicted[code]
            for before in range(SPARE + 1)
            for after in range(SPARE + 1)
        )
        for code in expected.keys() & predicted.keys()
    )
    return {"tp": tp, "fp": len(predicted) - tp, "fn": len(expected) - tp}


def _evidence(document: Document, valid_codes: Set[str] | None) -> dict[str, set[tuple[int, int]]]:
    """Give each valid code's spans, each from its first start to its last end."""
    spans = defaultdict(set)
    for mention in document.mentions:
        for code in map(cached_code_key, mention.codes):
            if is_valid(code, valid_codes):
                spans[code].add((mention.span[0][0], max(end for _, end in mention.span)))
    return spans


EVIDENCE = f1_metrics(
    "evidence",
    "Evidence {}",
    _count,
    kinds=("norm",),
    gameable="Wrong spans cost nothing, so a run can offer every span of a text as a code's evidence.",
)
