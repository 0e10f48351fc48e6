"""One run's errors under the published gold version."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from challenges.models import SubtrackGold
from challenges.stored import annotations_of, settings_from, texts_of
from evaluation.analysis.drawing import Listing, listings_of
from evaluation.analysis.outcomes import judge_run
from evaluation.analysis.summary import summarise_errors
from evaluation.model.outcomes import Outcome, Outcomes
from jobs.models import Queue
from submissions.models import Run
from submissions.scoring.derived_files import load_predictions

from ..result_cache import Inputs, Request, packed, unpacked
from .sources import code_names_of, stored_gold, training_of


def run_analysis_request(run: Run, gold: SubtrackGold, training: Sequence[SubtrackGold]) -> Request:
    inputs = {
        "gold": gold.pk,
        "texts": run.phase.split.texts.name,
        "predictions": run.predictions.name,
        "training": [each.pk for each in training],
    }
    # An organizer's may draw on blind training gold, and mustn't take the place of the team's.
    audience = "anybody" if all(each.version.split.gold_released for each in training) else "organizers"
    return Request("analyse_run", run.phase, f"run {run.pk} for {audience}", inputs, Queue.FRESH)


def make_run_analysis(inputs: Inputs) -> bytes:
    gold = stored_gold(inputs["gold"])
    outcomes = outcomes_of(inputs["predictions"], gold)
    summary = summarise_errors(
        outcomes,
        settings_from(gold.scoring),
        training=training_of(inputs["training"], gold),
        code_names=code_names_of(gold),
    )
    return packed({"summary": asdict(summary), "listings": listings_of(outcomes, summary)})


def outcomes_of(predictions: str, gold: SubtrackGold) -> Outcomes:
    """Judge the stored file that `predictions` names. Reading it is slow, so this is for workers."""
    expected = annotations_of(gold)
    run = load_predictions(predictions, only=set(expected.documents))
    return judge_run(expected, run, settings_from(gold.scoring), texts_of(gold.version.split))


def summary_in(result: bytes) -> Mapping[str, Any]:
    return dict(unpacked(result)["summary"])


def listings_in(result: bytes) -> dict[str, Listing]:
    return {
        document: Listing(list(map(Outcome.from_json, rows)), left_out)
        for document, (rows, left_out) in unpacked(result)["listings"].items()
    }
