"""An evaluation's per-document counts, as one stored array."""

import hashlib
import io
import zlib

import numpy as np
from numpy.typing import NDArray

from challenges.models import SubtrackGold
from evaluation.model.result import Counts, Result


def pack_counts(result: Result, gold: SubtrackGold) -> bytes:
    """Store an array of variants by sorted documents, with a field for each count."""
    variants = [result.columns[variant] for variant in gold.variants]
    names = dict.fromkeys(name for columns in variants for name in columns)
    counts = np.zeros((len(variants), len(result.documents)), dtype=[(name, "<f8") for name in names])
    for rows, columns in zip(counts, variants, strict=True):
        for name, values in columns.items():
            rows[name] = values
    buffer = io.BytesIO()
    np.save(buffer, counts)
    return zlib.compress(buffer.getvalue())


def digest_of(stored: bytes) -> str:
    return hashlib.blake2b(stored, digest_size=16).hexdigest()


def unpack_counts(stored: bytes | memoryview) -> list[dict[str, NDArray[np.float64]]]:
    """Give each variant's counts by name. The first release stored five columns without their names."""
    counts = np.load(io.BytesIO(zlib.decompress(stored)))
    if counts.dtype.names is None:
        return [dict(zip(Counts._fields, rows.T, strict=True)) for rows in counts]
    return [{name: rows[name] for name in counts.dtype.names} for rows in counts]
