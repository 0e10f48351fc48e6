"""The results that belong on one board, under one gold version."""

import json
from collections.abc import Callable, Hashable
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any, Self, TypeVar, cast

from django.db.models import QuerySet

from challenges.models import Phase, Subtrack, SubtrackGold
from challenges.models.subtrack import plain_settings
from evaluation.model.result import ALL
from evaluation.model.rounding import LegacyFigure
from evaluation.rules import why_no_interval
from submissions.models import Evaluation, standing
from submissions.visibility import Visibility

from .ranking import BoardEntry, Row, RowKind, rank

BASELINE_TEAM = "Baseline"

Derived = TypeVar("Derived")


@dataclass(frozen=True)
class Standings:
    title: str
    metrics: list[str]
    primary_metric: str
    variants: list[str]
    gold_number: int | None
    is_ranked: bool
    entries: list[BoardEntry]
    no_statistics: str = ""
    """Why its primary metric has no intervals and tests, if it has none."""
    has_legacy_rounding: bool = False
    """It was published by 0.1.0, and keeps the figures and ranks that it had then."""

    def seen_with(self, visibility: Visibility) -> "Standings":
        """What one person may see of it. Call this before ranking."""
        shared = replace(visibility, team_id=None) if visibility.can_see_board else visibility

        def seen() -> "Standings":
            entries = [each for entry in self.entries if (each := _seen(entry, shared))]
            return replace(self, entries=entries, is_ranked=self.is_ranked and shared.can_see_board)

        return self.memoized(shared, seen)

    def rows(self, *, variant: str = ALL, every_run: bool = False) -> list[Row]:
        ranking = partial(
            rank, variant=variant, metric=self.primary_metric, every_run=every_run, ranked=self.is_ranked
        )
        return list(self.memoized(("rows", variant, every_run), lambda: ranking(self.entries)))

    def memoized(self, key: Hashable, make: Callable[[], Derived]) -> Derived:
        """Live standings serve many requests, so they keep what is derived from them alone."""
        if key not in self._derived:
            self._derived[key] = make()
        return cast(Derived, self._derived[key])

    @cached_property
    def _derived(self) -> dict[Hashable, object]:
        return {}

    def to_json(self) -> dict[str, Any]:
        return asdict(replace(self, entries=[])) | {"entries": [entry._asdict() for entry in self.entries]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        if "has_legacy_rounding" not in data:
            data = with_legacy_figures(data) | {"has_legacy_rounding": True}
        entries = [BoardEntry(**entry | {"kind": RowKind(entry["kind"])}) for entry in data["entries"]]
        return replace(cls(**data), entries=entries)


def with_legacy_figures(data: dict[str, Any]) -> dict[str, Any]:
    """A copy of stored JSON in which every float is a `LegacyFigure`."""
    return dict(json.loads(json.dumps(data), parse_float=LegacyFigure))


def standings_of(phase: Phase, subtrack: Subtrack, gold_version_id: int | None) -> Standings:
    """Everything, unrounded: only for storing, or for `seen_with`."""
    gold = (
        SubtrackGold.objects.filter(version=gold_version_id, subtrack=subtrack)
        .select_related("version")
        .first()
    )
    reported = [
        BoardEntry(RowKind.REPORTED, result.team, result.run, result.scores, source=result.source)
        for result in phase.reported_results.filter(subtrack=subtrack)
    ]
    return Standings(
        title=subtrack.title,
        metrics=subtrack.metrics,
        primary_metric=subtrack.primary_metric,
        variants=gold.variants if gold else [ALL],
        gold_number=gold.version.number if gold else None,
        # Rules that can be gamed never rank a phase that takes runs from teams.
        is_ranked=not (gold and gold.can_be_gamed and phase.runs_per_team != 0),
        entries=_measured(evaluations_on(phase, subtrack, gold_version_id)) + reported,
        no_statistics=(gold and why_no_interval(subtrack.primary_metric, plain_settings(gold.scoring))) or "",
    )


def evaluations_on(phase: Phase, subtrack: Subtrack, gold_version_id: int | None) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(
        standing("run__"),
        gold_version=gold_version_id,
        is_latest=True,
        run__phase=phase,
        run__subtrack=subtrack,
    )


def _measured(evaluations: QuerySet[Evaluation]) -> list[BoardEntry]:
    rows = evaluations.order_by("run__upload__received_at", "run__name").values_list(
        *("run__team__name", "run__is_unofficial", "run__team__is_unofficial", "run__name", "scores"),
        *("run__team_id", "run_id", "run__trained_on", "counts_digest"),
    )
    entries = []
    for team, unofficial, team_unofficial, name, scores, team_id, run_id, trained_on, digest in rows:
        if team_id is None:
            kind, team = RowKind.BASELINE, BASELINE_TEAM
        else:
            kind = RowKind.UNOFFICIAL if unofficial or team_unofficial else RowKind.OFFICIAL
        entries.append(
            BoardEntry(
                kind, team, name, scores, team_id, str(run_id), trained_on=trained_on, counts_digest=digest
            )
        )
    return entries


def _seen(entry: BoardEntry, visibility: Visibility) -> BoardEntry | None:
    scores = visibility.scores(entry.scores, team_id=entry.team_id)
    if scores is None:
        return None
    return entry._replace(
        scores=scores,
        intervals={
            variant: list(map(visibility.figure, bounds)) for variant, bounds in entry.intervals.items()
        },
        # A test against the leader is a comparison.
        p_values=entry.p_values if visibility.can_see_board else {},
        level_with_leader=entry.level_with_leader if visibility.can_see_board else (),
    )
