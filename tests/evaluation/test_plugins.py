import pytest
from click.testing import CliRunner

import baremo
from evaluation.cli import main
from evaluation.plugins import guarded
from evaluation.statistics import compare_counts
from tests.fixtures.task import CASES

GOLD = {"a": [(0, 2, "X"), (3, 5, "X")], "b": [(0, 2, "X")]}
RUN = {"a": [(0, 2, "X")], "b": []}
MISSES = """
import baremo

def count(gold, run):
    return {"missed": len({m.span for m in gold.mentions} - {m.span for m in run.mentions}), "tp": 1}

MISSES = baremo.Metric(
    "misses", "Misses", count, lambda n: n["missed"] / n["tp"], ["ner"], higher_is_better=False
)
"""


def plugin(folder, text=MISSES):
    (folder / "misses.py").write_text(text)
    return folder / "misses.py"


def own(count=lambda gold, run: {"n": 1}, value=lambda totals: totals["n"], key="own", **more):
    return baremo.Metric(key=key, title="Own", count=count, value=value, **more)


def test_its_counts_are_its_own_whatever_their_names(tmp_path):
    result = baremo.score(GOLD, RUN, "ner", plugins=plugin(tmp_path))
    assert (result["misses"], result["tp"], result["f1"]) == (1, 1, 0.5)


def test_count_sees_each_gold_document_once_and_cannot_change_it():
    seen = []

    def count(gold, run):
        seen.append((gold.name, gold.text, len(gold.mentions), len(run.mentions)))
        gold.mentions.clear()
        return {}

    result = baremo.score(GOLD, RUN, "ner", metrics=[own(count), "span_f1"], texts={"a": "ab cd"})
    assert (seen, result["span_f1"]) == ([("a", "ab cd", 2, 1), ("b", None, 1, 0)], 0.5)


def test_a_formula_that_branches_gets_its_interval_and_lower_wins():
    metric = own(
        lambda gold, run: {"missed": len(gold.mentions) - len(run.mentions)},
        lambda totals: totals["missed"] if totals["missed"] < 2 else 2,
        higher_is_better=False,
    )
    first, second = (baremo.score(GOLD, run, "ner", metrics=metric).columns["all"] for run in (GOLD, RUN))
    compared = compare_counts(first, second, guarded(metric), ["a", "b"])
    assert (list(compared.scores), [list(each) for each in compared.intervals]) == ([0, 2], [[0, 0], [2, 2]])
    assert list(map(len, compared.documents_won)) == [2, 0]


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        (own(count=lambda gold, run: {}["x"]), "“own” failed: in the document a, KeyError"),
        (own(count=lambda gold, run: {"n": "1"}), "“own” failed"),
        (own(value=lambda totals: float("nan")), "a finite number"),
        (own(value=lambda totals: 1 / totals["absent"]), "ZeroDivisionError"),
        (own(key="f1"), "needs a key of its own"),
        (own(kinds=["nre"]), "names the kind 'nre'"),
    ],
)
def test_a_failure_names_the_metric(metric, words):
    with pytest.raises(baremo.PluginError, match=words):
        baremo.score(GOLD, RUN, "ner", metrics=metric)


@pytest.mark.parametrize(
    ("text", "words"),
    [("def (", "misses.py can't be loaded: SyntaxError"), ("x = 1", "misses.py has no baremo.Metric")],
)
def test_a_broken_file_is_one_line_at_the_command(tmp_path, text, words):
    options = [
        "-g",
        CASES / "gold",
        "-p",
        CASES / "runs/clean",
        "-s",
        "ner",
        "--plugin",
        plugin(tmp_path, text),
    ]
    outcome = CliRunner().invoke(main, ["score", *map(str, options)], catch_exceptions=False)
    assert (outcome.exit_code, outcome.output.count("\n")) == (1, 1)
    assert words in outcome.output
