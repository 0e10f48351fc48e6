"""Which splits' gold is still secret, and which documents of another split would give it away."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache

from django.db.models import Q, QuerySet

from evaluation.reading.texts import text_key

from .models import Challenge, Split
from .stored import stored_texts_of, texts_of


def shares_secret_texts(split: Split) -> bool:
    """Whether showing all of its gold could give away that of a split which is still secret."""
    return bool(also_in(split, secret_splits(split.challenge)))


def secret_splits(challenge: Challenge) -> list[Split]:
    return list(unreleased_test_splits(challenge).exclude(texts=""))


def unreleased_test_splits(challenge: Challenge) -> QuerySet[Split]:
    # A split that no phase uses yet may be the test set to come.
    unreleased = challenge.splits.filter(gold_released=False)
    return unreleased.filter(Q(phases__isnull=False) | Q(trained_phases=None)).distinct()


def also_in(split: Split, secret: list[Split]) -> frozenset[str]:
    """Give its documents whose text is in a secret split, under any name.

    Background texts count too: leaving out only the scored ones would tell which those are.
    """
    digests = {digest for other in secret for digest in _digests(other, other.texts.name).values()}
    own = _digests(split, split.texts.name) if digests else {}
    return frozenset(name for name, digest in own.items() if digest in digests)


@lru_cache(maxsize=32)
def _digests(split: Split, stored_name: str) -> Mapping[str, bytes]:
    """Hash each text, however it is spaced, or in a list each name. New texts get a new `stored_name`."""
    if split.is_list:
        return {name: name.encode() for name in stored_texts_of(split)}
    return {
        name: hashlib.sha256(words.encode()).digest()
        for name, text in texts_of(split).items()
        if (words := text_key(text))
    }
