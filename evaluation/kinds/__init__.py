"""The kinds of subtrack. Each is one module, and one line of `KINDS`."""

from ..model.kind import Kind
from .coding import CODING
from .ner import NER
from .norm import NORM

KINDS: dict[str, Kind] = {
    str(kind): kind
    for kind in (
        NER,
        NORM,
        CODING,
    )
}
