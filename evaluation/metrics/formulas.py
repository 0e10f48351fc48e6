"""What several metrics share. The formulas take numbers or arrays of them."""

from typing import Any

from ..model.document import Document


def count_matches(gold: Document, run: Document) -> dict[str, int]:
    """Count `tp`, `fp` and `fn` as the subtrack's kind does."""
    return gold.settings.kind.count_matches(gold, run)


def ratio(part: Any, whole: Any) -> Any:
    """Divide, giving 0 where the denominator is 0."""
    return part / (whole + (whole == 0)) * (whole != 0)


def harmonic_mean(precision: Any, recall: Any) -> Any:
    """2PR / (P + R): the F1 of a P and an R that are averages, and so have no counts."""
    return ratio(2 * precision * recall, precision + recall)
