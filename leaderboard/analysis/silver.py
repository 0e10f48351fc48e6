"""The silver standard of one board: the consenting teams' vote on the background documents."""

from collections.abc import Sequence
from itertools import chain

from challenges.models import Phase, Subtrack, SubtrackGold
from challenges.stored import annotations_of, settings_from, texts_of, unpack_annotations, zip_of
from evaluation.analysis.silver import Silver, silver_files, vote
from evaluation.settings import Kind
from submissions.models import Run

from .keeping import Inputs, Order
from .sources import best_official_runs, stored_gold


def voting_runs(phase: Phase, subtrack: Subtrack) -> list[Run]:
    """The best official run of each team that shares its predictions."""
    return [run for run in best_official_runs(phase, subtrack) if run.team and run.team.shares_predictions]


def background_of(gold: SubtrackGold) -> dict[str, str]:
    """The texts that no subtrack scores."""
    scored = {name for part in gold.version.parts.all() for name in annotations_of(part).documents}
    return {name: text for name, text in texts_of(gold.version.split).items() if name not in scored}


def order_silver(phase: Phase, gold: SubtrackGold, runs: Sequence[Run], *, threshold: int) -> Order:
    inputs = {
        "title": f"{phase.challenge}, {phase}, {gold.subtrack}",
        "gold": gold.pk,
        "texts": phase.split.texts.name,
        "voters": [f"{run.team}: {run}" for run in runs],
        "predictions": [run.predictions.name for run in runs],
        "threshold": threshold,
    }
    return Order("make_silver", phase, f"silver {gold.subtrack_id}, threshold {threshold}", inputs)


def make_silver(inputs: Inputs) -> bytes:
    gold = stored_gold(inputs["gold"])
    settings, background = settings_from(gold.scoring), background_of(gold)
    runs = (unpack_annotations(predictions, only=background) for predictions in inputs["predictions"])
    silver = vote(runs, settings, background, threshold=inputs["threshold"])
    folder = "silver/txt" if settings.kind == Kind.CODING else "silver"
    return zip_of(
        chain(
            [("README.md", _readme(inputs, silver, settings.kind))],
            ((f"silver/{name}", text) for name, text in silver_files(silver, settings.kind)),
            ((f"{folder}/{name}.txt", text) for name, text in background.items()),
        )
    )


def _readme(inputs: Inputs, silver: Silver, kind: Kind) -> str:
    unit, support = (
        ("code", "`support` column") if kind == Kind.CODING else ("mention", "`Support` attribute")
    )
    voters = "".join(f"    {voter}\n" for voter in inputs["voters"])
    return (
        f"# Silver standard\n\n    {inputs['title']}\n\n"
        "These are systems' predictions merged by vote. Nobody has checked them.\n\n"
        f"- Background documents: {len(silver):,}\n"
        f"- {unit.capitalize()}s: {sum(map(len, silver.values())):,}\n"
        f"- Votes needed: {inputs['threshold']} of {len(inputs['voters'])}\n\n"
        f"The {support} gives the number of teams that predicted each {unit}. "
        f"The teams, each with the run that voted:\n\n{voters}"
    )
