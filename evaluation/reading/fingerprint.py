"""A hash of what a run predicts, whatever its format, spelling and order of documents."""

import hashlib
import json
from functools import cache

from ..model.annotations import Annotations
from ..model.ids import code_key
from ..model.labels import scored_label
from ..model.settings import Settings


def fingerprint(annotations: Annotations, settings: Settings) -> str:
    label, key = scored_label(settings), cache(code_key)
    digest = hashlib.sha256()
    for name in annotations.documents:
        mentions = [m for m in annotations.mentions.get(name, ()) if label(m.label) is not None]
        predictions: list[object]
        if name in annotations.rankings:
            predictions = list(dict.fromkeys(map(key, annotations.rankings[name])))
        elif not settings.kind.has_codes:
            predictions = [*sorted({(m.span, label(m.label) or "") for m in mentions})]
        else:
            predictions = [*sorted({(m.span, key(code)) for m in mentions for code in m.codes})]
        if predictions:  # A table has no row where Brat has an empty file.
            digest.update(json.dumps([name, predictions]).encode())
    return digest.hexdigest()
