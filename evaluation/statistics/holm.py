"""Holm's correction for making several tests at once."""

from collections.abc import Sequence

ALPHA = 0.05
"""A difference is significant if its p-value, corrected where many are tested, is at most this."""


def holm(p_values: Sequence[float]) -> list[float]:
    """Multiply the smallest of m p-values by m, the next by m - 1, and so on, keeping their order."""
    corrected = [1.0] * len(p_values)
    floor = 0.0
    for smaller, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = corrected[index] = min(1.0, max(floor, (len(p_values) - smaller) * p_values[index]))
    return corrected
