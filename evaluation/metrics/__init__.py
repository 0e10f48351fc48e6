"""The metrics. Each is one module, and one line of `METRICS`."""

from ..model.kind import Kind
from ..model.metric import Metric
from .codes_per_document import CODES_PER_DOCUMENT
from .f1 import F1
from .macro_f1 import MACRO_F1
from .map import MAP
from .precision import PRECISION
from .recall import RECALL

METRICS: dict[str, Metric] = {
    metric.key: metric
    for metric in (
        MAP,
        PRECISION,
        RECALL,
        F1,
        MACRO_F1,
        CODES_PER_DOCUMENT,
    )
}


def metrics_of(kind: Kind) -> dict[str, Metric]:
    """Give the metrics that a kind lists, and then those that list the kind."""
    return {each.key: each for each in (*kind.metrics, *(m for m in METRICS.values() if kind in m.kinds))}
