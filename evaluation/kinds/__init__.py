"""The kinds of subtrack. Each is one module, and one line of `KINDS`."""

from ..model.kind import Kind
from .classification import CLASSIFICATION
from .coding import CODING
from .linking import LINKING
from .ner import NER
from .norm import NORM
from .relations import RELATIONS

KINDS: dict[str, Kind] = {
    str(kind): kind
    for kind in (
        NER,
        NORM,
        CODING,
        LINKING,
        RELATIONS,
        CLASSIFICATION,
    )
}
