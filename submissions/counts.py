"""An evaluation's per-document counts, as one stored array."""

import hashlib
import io
import zlib

import numpy as np
from numpy.typing import NDArray

from challenges.models import SubtrackGold
from evaluation.scoring import Result


def pack_counts(result: Result, gold: SubtrackGold) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, np.array([result.counts[variant] for variant in gold.variants], dtype=np.float64))
    return zlib.compress(buffer.getvalue())


def digest_of(stored: bytes) -> str:
    return hashlib.blake2b(stored, digest_size=16).hexdigest()


def unpack_counts(stored: bytes | memoryview) -> NDArray[np.float64]:
    """Indexed by variant as the gold lists them, by sorted document, and by tp, fp, fn, AP and ranked."""
    counts: NDArray[np.float64] = np.load(io.BytesIO(zlib.decompress(stored)))
    return counts
