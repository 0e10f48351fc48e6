"""A hash of what a run predicts, whatever its format, spelling and order of documents."""

import hashlib
import json
from functools import cache

from ..matching.relations import unit_of
from ..matching.selection import documents_of
from ..model.annotations import Annotations
from ..model.ids import code_key
from ..model.labels import scored_label
from ..model.settings import Settings


def fingerprint(annotations: Annotations, settings: Settings) -> str:
    label, key = scored_label(settings.for_run), cache(code_key)
    digest, encode = hashlib.sha256(), json.JSONEncoder(check_circular=False).encode
    for name in annotations.documents:
        if annotations.mentions.get(name) == [] and not (annotations.rankings or annotations.relations):
            continue
        mentions = [m for m in annotations.mentions.get(name, ()) if label(m.label) is not None]
        predictions: list[object]
        if name in annotations.rankings:
            predictions = list(dict.fromkeys(map(key, annotations.rankings[name])))
        elif name in annotations.relations:
            (document,) = documents_of(annotations, [name], settings, {})
            predictions = [*sorted(set(map(unit_of, document.relations)))]
        elif settings.kind.ranks_mentions:
            guesses = ((m.span, key(code)) for m in mentions for code in m.codes + m.other_ids)
            predictions = [*sorted(dict.fromkeys(guesses), key=lambda guess: guess[0])]
        elif not settings.kind.has_codes:
            predictions = [*sorted({(m.span, label(m.label) or "") for m in mentions})]
        else:
            predictions = [*sorted({(m.span, key(code)) for m in mentions for code in m.codes})]
        if predictions:  # A table has no row where Brat has an empty file.
            digest.update(encode([name, predictions]).encode())
    return digest.hexdigest()
