"""The results that belong on one board, under one gold version."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from challenges.models import Phase, Subtrack, SubtrackGold
from challenges.models.subtrack import ALL
from submissions.models import Evaluation, Run
from submissions.visibility import Sight

from .ranking import Entry, Row, RowKind, rank

BASELINE_TEAM = "Baseline"


@dataclass(frozen=True)
class Standings:
    title: str
    metrics: list[str]
    primary_metric: str
    variants: list[str]
    gold_number: int | None
    is_ranked: bool
    entries: list[Entry]

    def seen_with(self, sight: Sight) -> Self:
        """What one person may see of it. Call this before ranking."""
        entries = [
            entry._replace(scores=scores, interval=entry.interval and _rounded(entry.interval, sight))
            for entry in self.entries
            if (scores := sight.scores(entry.scores, team_id=entry.team_id)) is not None
        ]
        return replace(self, entries=entries, is_ranked=self.is_ranked and sight.board)

    def rows(self, *, variant: str = ALL, every_run: bool = False) -> list[Row]:
        return rank(
            self.entries,
            variant=variant,
            metric=self.primary_metric,
            every_run=every_run,
            ranked=self.is_ranked,
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(replace(self, entries=[])) | {"entries": [entry._asdict() for entry in self.entries]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        entries = [Entry(**entry | {"kind": RowKind(entry["kind"])}) for entry in data["entries"]]
        return replace(cls(**data), entries=entries)


def standings_of(phase: Phase, subtrack: Subtrack, gold_version_id: int | None) -> Standings:
    """Everything, unrounded: only for storing, or for `seen_with`."""
    gold = (
        SubtrackGold.objects.filter(version=gold_version_id, subtrack=subtrack)
        .select_related("version")
        .first()
    )
    reported = [
        Entry(RowKind.REPORTED, result.team, result.run, result.scores, source=result.source)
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
        entries=_measured(phase, subtrack, gold_version_id) + reported,
    )


def _measured(phase: Phase, subtrack: Subtrack, gold_version_id: int | None) -> list[Entry]:
    evaluations = Evaluation.objects.filter(
        gold_version=gold_version_id,
        is_latest=True,
        run__in=Run.objects.standing().filter(phase=phase, subtrack=subtrack),
    ).order_by("run__upload__received_at", "run__name")
    columns = ("run_id", "run__name", "run__team_id", "run__team__name", "run__is_unofficial")
    entries = []
    for run_id, name, team_id, team, unofficial, team_unofficial, scores in evaluations.values_list(
        *columns, "run__team__is_unofficial", "scores"
    ):
        if team_id is None:
            kind, team = RowKind.BASELINE, BASELINE_TEAM
        else:
            kind = RowKind.UNOFFICIAL if unofficial or team_unofficial else RowKind.OFFICIAL
        entries.append(Entry(kind, team, name, scores, team_id, str(run_id)))
    return entries


def _rounded(interval: tuple[float, float], sight: Sight) -> tuple[float, float]:
    return sight.figure(interval[0]), sight.figure(interval[1])
