"""What pages and exports call each metric."""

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
    return f"{value:+z.3f}".replace("-", "−")


def format_p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def format_figure(value: float | None, metric: str = "") -> str:
    if value is None:
        return "–"
    if metric in ("tp", "fp", "fn"):
        return f"{value:,.0f}"
    return f"{value:,.1f}" if metric == "codes_per_document" else f"{value:.3f}"
