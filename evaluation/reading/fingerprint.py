"""A hash of what a run predicts, whatever its format, spelling and order of documents."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from json.encoder import encode_basestring_ascii

from ..matching.relations import unit_of
from ..matching.selection import documents_of
from ..model.annotations import Annotations, Span
from ..model.ids import code_key
from ..model.labels import scored_label
from ..model.settings import Settings


def fingerprint(annotations: Annotations, settings: Settings) -> str:
    """Hash `[name, predictions]` as JSON, for each document that has any. Stored runs fix that form."""
    label, key, quoted = scored_label(settings.for_run), cache(code_key), cache(encode_basestring_ascii)
    kind, digest = settings.kind, hashlib.sha256()

    def as_json(units: Iterable[tuple[Span, str]]) -> str:
        """Give the same as `json.dumps`, in half the time."""
        rows = [
            f"[[[{span[0][0]}, {span[0][1]}]], {quoted(value)}]"
            if len(span) == 1
            else json.dumps([span, value])
            for span, value in units
        ]
        return f"[{', '.join(rows)}]"

    for name in annotations.documents:
        if name in annotations.rankings:
            predictions = json.dumps(list(dict.fromkeys(map(key, annotations.rankings[name]))))
        elif name in annotations.relations:
            (document,) = documents_of(annotations, [name], settings, {})
            predictions = json.dumps(sorted(set(map(unit_of, document.relations))))
        elif not (mentions := annotations.mentions[name]):
            continue
        elif not kind.has_codes:
            predictions = as_json(
                sorted({(m.span, own) for m in mentions if (own := label(m.label)) is not None})
            )
        else:
            scored = [m for m in mentions if label(m.label) is not None]
            if kind.ranks_mentions:
                guesses = ((m.span, key(code)) for m in scored for code in m.codes + m.other_ids)
                predictions = as_json(sorted(dict.fromkeys(guesses), key=lambda guess: guess[0]))
            else:
                predictions = as_json(sorted({(m.span, key(code)) for m in scored for code in m.codes}))
        if predictions != "[]":  # A table has no row where Brat has an empty file.
            digest.update(f"[{encode_basestring_ascii(name)}, {predictions}]".encode())
    return digest.hexdigest()
