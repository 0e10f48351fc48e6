"""The options that compare across corpora, on PubTator files."""

from pathlib import Path

import pytest

from tests.evaluation.reading.test_pubtator import FILE

NORM = ["score", "-g", "gold.txt", "-p", "run.txt", "-s", "norm"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gold.txt").write_text(FILE, encoding="utf-8")
    Path("run.txt").write_text(
        "7\t0\t7\tBRCA1/2\tgene\t675\n7\t51\t55\tp53.\tprotein\tHGNC:11998\n8|t|Nothing.\n"
    )
    Path("ids.tsv").write_text("HGNC:11998\t7157\nHGNC:1101\t675\n")


def kinds(report):
    return [warning["kind"] for warning in report["warnings"]]


def test_second_mention_needs_an_alias_a_mapping_and_near_spans(baremo_json):
    options = ["--alias=protein=gene", "--mapping=ids.tsv", "--spans=near"]
    report = baremo_json(*NORM, *options)
    assert (report["scores"]["all"]["f1"], kinds(report)) == (1, [])
    for left_out in options:
        assert baremo_json(*NORM, *set(options) - {left_out})["scores"]["all"]["tp"] == 1


def test_check_takes_pubtator_texts_and_the_same_options(baremo_json):
    check = ["check", "run.txt", "-s", "norm", "--label", "gene", "--texts", "gold.txt"]
    assert kinds(baremo_json(*check)) == ["unknown-label"]
    Path("ids.tsv").write_text("HGNC:1101\t675\n")
    assert kinds(baremo_json(*check, "--alias", "protein=gene", "--mapping", "ids.tsv")) == ["unmapped-code"]


def test_baseline_learns_from_and_annotates_pubtator(baremo, baremo_json):
    assert baremo("baseline", "--train", "gold.txt", "--texts", "gold.txt", "--out", "out").exit_code == 0
    assert baremo_json("score", "-g", "gold.txt", "-p", "out/norm", "-s", "norm")["scores"]["all"]["f1"] == 1


def test_discontinuous_mentions_may_be_left_out(baremo_json):
    Path("gold.tsv").write_text("file\tlabel\tstart\tend\na\tX\t0\t1\na\tX\t2;5\t3;6\n")
    Path("run.tsv").write_text("file\tlabel\tstart\tend\na\tX\t0\t1\na\tX\t2;7\t3;8\n")
    command = ["score", "-g", "gold.tsv", "-p", "run.tsv", "-s", "ner"]
    assert baremo_json(*command)["scores"]["all"]["f1"] == 0.5
    report = baremo_json(*command, "--skip-discontinuous")
    assert (report["scores"]["all"]["f1"], kinds(report)) == (1, ["discontinuous"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--rules hunflair2-2024", "only with near spans"),
        ("--rules hunflair2-2024 --spans near -c ids.tsv", "no list of valid codes"),
        ("--rules hunflair2-2024 --spans near --without 1", "no score without a code"),
        ("--rules cantemist-2020 --spans near", "match spans exactly"),
        ("-s coding --spans nested", "no nested span matching"),
        ("--alias protein", "OTHER=LABEL"),
        ("--alias a=b --alias a=c", "only one label"),
    ],
)
def test_wrong_usage(baremo, options, words):
    outcome = baremo(*NORM, *options.split())
    assert (outcome.exit_code, words in outcome.stderr) == (2, True)
