"""Three taggers' real output on tmVar v3, against the HunFlair2 study and an independent implementation."""

import json

import pytest

from evaluation import load_gold, score

TAGGERS = ["bern2", "hunflair2", "pubtator"]
SETTINGS = {
    "standard": [
        *(f"{kind} {spans}" for kind in ("ner", "norm") for spans in ("exact", "near", "nested")),
        "coding",
    ],
    "hunflair2-2024": ["norm near", "ner near", "ner nested", "coding"],
}
CASES = [(rules, setting) for rules, settings in SETTINGS.items() for setting in settings]


@pytest.fixture(scope="module")
def tmvar(reference):
    return reference / "data/tmvar"


@pytest.fixture(scope="module")
def expected(tmvar):
    return json.loads((tmvar / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def golds(tmvar):
    return {kind: load_gold(tmvar / "gold.txt", kind, labels="gene") for kind in ("ner", "norm", "coding")}


def test_every_expected_value_is_tested(expected):
    listed = {
        name: {rules: list(values) for rules, values in sets.items()} for name, sets in expected.items()
    }
    assert listed == dict.fromkeys(TAGGERS, SETTINGS)


@pytest.mark.parametrize("tagger", TAGGERS)
@pytest.mark.parametrize(("rules", "setting"), CASES)
def test_expected_values(tmvar, golds, expected, tagger, rules, setting):
    kind, _, spans = setting.partition(" ")
    result = score(golds[kind], tmvar / f"{tagger}.txt", rules=rules, spans=spans or "exact")
    for metric, value in expected[tagger][rules][setting].items():
        # The study's figures have four places. Equally large matchings may differ in their macro average.
        tolerance = 0.00005 if rules != "standard" else 0.002 if metric == "macro_f1" else 1e-8
        assert result[metric] == pytest.approx(value, abs=tolerance), metric


@pytest.mark.parametrize(("tagger", "f1"), [("bern2", 0.4396), ("hunflair2", 0.7675), ("pubtator", 0.8602)])
def test_command_gives_table_12(baremo_json, tmvar, tagger, f1):
    files = ["-g", tmvar / "gold.txt", "-p", tmvar / f"{tagger}.txt"]
    report = baremo_json("score", *files, "-s", "norm", "--label", "gene", "--spans", "near")
    assert round(report["scores"]["all"]["f1"], 4) == f1


def test_whole_gold_is_read(golds):
    gold = golds["ner"]
    assert len(gold.annotations.documents) == len(gold.texts) == 500
    assert sum(map(len, gold.annotations.mentions.values())) == 7837


def test_converted_gold_and_run_score_the_same(baremo, tmvar, expected, tmp_path):
    gold, run = tmp_path / "gold", tmp_path / "run.tsv"
    baremo("convert", tmvar / "gold.txt", "--to", "brat", "--as", "gold", "--out", gold)
    baremo("convert", tmvar / "pubtator.txt", "--to", "table", "--as", "run", "--out", run)
    result = score(gold, run, "norm", labels="gene")
    assert result["f1"] == pytest.approx(expected["pubtator"]["standard"]["norm exact"]["f1"], abs=1e-8)
