"""What pages and exports call each metric, and how they print its figures."""

from evaluation.model.rounding import format_score, format_signed, round_figure

METRIC_NAMES = {
    "map": "MAP",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "macro_f1": "Macro F1",
    "codes_per_document": "Codes per document",
    "tp": "TP",
    "fp": "FP",
    "fn": "FN",
}


def format_difference(value: float) -> str:
    return format_signed(value).replace("-", "−")


def format_p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else format_score(value)


def format_figure(value: float | None, metric: str = "") -> str:
    if value is None:
        return "–"
    if metric in ("tp", "fp", "fn"):
        return f"{value:,.0f}"
    if metric == "codes_per_document":
        # From the three places that everybody may see, so that an organizer and a team read the same.
        return format_score(round_figure(value), 1)
    return format_score(value)
