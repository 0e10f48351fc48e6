"""All the intervals and tests of one board."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from numpy.typing import ArrayLike

from .bootstrap import Interval, intervals
from .draws import RESAMPLES, SEED
from .holm import holm
from .randomisation import p_values

Key = TypeVar("Key", bound=Hashable)

ALPHA = 0.05

_SHUFFLES_A_RIVAL = 50
"""Holm multiplies the smallest p-value, 1 / (shuffles + 1), by the number of tests. This keeps that below
0.02, or on a board of 500 runs none could ever be told apart from the leader."""


class RunStatistics(NamedTuple):
    interval: Interval
    p_value: float | None = None
    """Against the leader, uncorrected. None for the leader and for a run that wasn't tested."""
    corrected_p_value: float | None = None

    @property
    def is_level_with_leader(self) -> bool:
        """It was tested, and can't be told apart from the leader."""
        return self.corrected_p_value is not None and self.corrected_p_value > ALPHA


def board_statistics(
    runs: Mapping[Key, ArrayLike],
    metric: str,
    *,
    leader: Key | None,
    rivals: Iterable[Key] | None = None,
    seed: int = SEED,
) -> dict[Key, RunStatistics]:
    """Every run's interval, and the leader's tests against `rivals` (by default all), corrected together.

    Without a leader, as on a board that has no ranks, nothing is tested.
    """
    bounds = intervals(list(runs.values()), metric, seed=seed)
    statistics = {key: RunStatistics(each) for key, each in zip(runs, bounds, strict=True)}
    if leader is None:
        return statistics
    tested = [key for key in dict.fromkeys(runs if rivals is None else rivals) if key != leader]
    shuffles = max(RESAMPLES, _SHUFFLES_A_RIVAL * len(tested))
    raw = p_values(runs[leader], [runs[key] for key in tested], metric, resamples=shuffles, seed=seed)
    for key, p_value, corrected in zip(tested, raw, holm(raw), strict=True):
        statistics[key] = RunStatistics(statistics[key].interval, p_value, corrected)
    return statistics
