"""Small cases of faults that were met in public corpora."""

import json
from pathlib import Path

import pytest

REPORTS = Path(__file__).parents[2] / "reports"
CASES = json.loads((REPORTS / "reports.json").read_text(encoding="utf-8"))


def cases_with(key):
    return pytest.mark.parametrize(
        "case", [case for case in CASES if key in case], ids=lambda case: case["folder"]
    )


@cases_with("scores")
def test_scored(baremo_json, monkeypatch, case):
    monkeypatch.chdir(REPORTS / case["folder"])
    scores = baremo_json("score", *case["args"])["scores"]["all"]
    assert {name: scores[name] for name in case["scores"]} == case["scores"]


@cases_with("refused")
def test_refused(baremo_json, monkeypatch, case):
    monkeypatch.chdir(REPORTS / case["folder"])
    errors = json.dumps(baremo_json("score", *case["args"], exit_code=1)["errors"], ensure_ascii=False)
    assert [words for words in case.get("message_names", []) if words not in errors] == []
    assert [words for words in case.get("message_lacks", []) if words in errors] == []


@pytest.mark.parametrize(
    ("folder", "of_gold", "of_run"),
    [
        ("comment-taken-for-code", ["comment", "no-code"], ["no-code"]),
        ("label-absent-from-gold", [], ["unknown-label"]),
        ("gold-relevance-zero", ["not-relevant"], []),
        ("fragments-out-of-order", [], []),
        ("newline-fragments", [], []),
        ("quotes-blanked-in-mention", ["text-mismatch"], ["text-mismatch"]),
        ("raw-line-break-in-gold", ["line-break"], []),
        ("wrong-offsets-trusted", ["text-mismatch"], []),
    ],
)
def test_what_was_passed_over_is_said(baremo_json, monkeypatch, folder, of_gold, of_run):
    monkeypatch.chdir(REPORTS / folder)
    report = baremo_json("score", *next(case["args"] for case in CASES if case["folder"] == folder))
    assert [[each["kind"] for each in report[key]] for key in ("gold_warnings", "warnings")] == [
        of_gold,
        of_run,
    ]
