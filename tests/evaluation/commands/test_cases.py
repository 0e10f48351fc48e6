import json
from pathlib import Path

import pytest

CASES = json.loads((Path(__file__).parents[2] / "cases/cases.json").read_text(encoding="utf-8"))

pytestmark = pytest.mark.usefixtures("in_cases")


def cases_with(key):
    chosen = [case for case in CASES if key in case]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: f"{case['run']} {case['subtask']}")


def arguments(case):
    return "-p", case["run"], "-s", case["subtask"], "-c", "codes.tsv"


def score_arguments(case):
    return "score", "-g", "gold.tsv" if case["subtask"] == "coding" else "gold", *arguments(case)


def unnamed(case, findings):
    """Those of the case's `message_names` that no finding has: a number as its line, a word in its text."""
    lines = {str(finding["line"]) for finding in findings}
    text = " ".join(f"{finding['file']} {finding['message']}" for finding in findings)
    return [name for name in case.get("message_names", []) if name not in (lines if name.isdigit() else text)]


@cases_with("scores")
def test_scored(baremo_json, case):
    report = baremo_json(*score_arguments(case))
    assert {name: report["scores"]["all"][name] for name in case["scores"]} == pytest.approx(
        case["scores"], abs=1e-6
    )
    kinds = {warning["kind"] for warning in report["warnings"]}
    assert kinds >= set(case["warns"])
    assert bool(kinds) == bool(case["warns"])
    assert unnamed(case, report["warnings"]) == []
    assert report["errors"] == []


@cases_with("refused")
def test_refused(baremo_json, case):
    report = baremo_json(*score_arguments(case), exit_code=1)
    assert report["scores"] == {}
    assert report["errors"]
    assert unnamed(case, report["errors"] + report["warnings"]) == []


@cases_with("cantemist-2020")
def test_cantemist_2020(baremo_json, case):
    scores = baremo_json(*score_arguments(case), "--rules", "cantemist-2020")["scores"]["all"]
    assert {name: round(scores[name], 3) for name in case["cantemist-2020"]} == case["cantemist-2020"]


@cases_with("run")
def test_check_finds_from_the_texts_what_score_finds(baremo_json, case):
    def places(report):
        return [(each["kind"], each["file"], each["line"]) for each in report["errors"] + report["warnings"]]

    exit_code = int("refused" in case)
    label = "--label", "MORFOLOGIA_NEOPLASIA"
    checked = baremo_json("check", *arguments(case), *label, "--texts", "gold", exit_code=exit_code)
    assert places(checked) == places(baremo_json(*score_arguments(case), exit_code=exit_code))
