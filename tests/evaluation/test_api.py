from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baremo import Mention, Refused, check, load_gold, score

CASES = Path(__file__).parents[1] / "cases"
GOLD = {"a": [(0, 5, "TUMOR", "8000/1")], "b": []}
TEXTS = {"a": "tumor renal", "b": "nada"}


def places(findings):
    return [(finding.kind, finding.file, finding.line) for finding in findings]


@pytest.mark.parametrize("kind", ["ner", "norm", "coding"])
def test_dicts_score_as_their_files_do(kind):
    gold, run = (load_gold(CASES / path, kind) for path in ("gold", "runs/clean"))
    from_dicts = score(gold.annotations.mentions, run.annotations.mentions, kind, texts=gold.texts)
    assert from_dicts == score(CASES / "gold", str(CASES / "runs/clean"), kind)


@pytest.mark.parametrize(
    "mention",
    [
        Mention("TUMOR", ((0, 5),), "tumor", ("8000/1",)),
        Mention("TUMOR", [[0, 5]], codes="8000/1"),
        (np.int64(0), np.int64(5), np.str_("tumor"), " 8000/1 "),
        [0, 5, "TUMOR", ["8000/1"]],
        {"start": 0, "end": 5, "label": "TUMOR", "code": "8000/1", "score": 0.9},
    ],
)
def test_every_form_of_a_mention(mention):
    result = score(GOLD, {"texts/a.txt": iter([mention]), "b": ()}, "norm", texts=TEXTS)
    assert (result["f1"], result.warnings) == (1, ())


@pytest.mark.parametrize(
    ("kind", "items", "line", "words"),
    [
        ("ner", [(0, 5, "TUMOR"), (0, 5)], 2, "(start, end, label)"),
        ("ner", [("TUMOR", 0, 5)], 1, "must be"),
        ("ner", [(0.5, 5, "TUMOR")], 1, "whole numbers"),
        ("ner", [(-1, 5, "TUMOR")], 1, "from 0 up"),
        ("ner", [Mention("TUMOR", (0, 5))], 1, "pairs"),
        ("ner", [(5, 0, "TUMOR")], 1, "ends before it starts"),
        ("ner", ["8000/1"], 1, "is not a Mention"),
        ("ner", None, None, "where a list is expected"),
        ("norm", [(0, 5, "TUMOR", float("nan"))], 1, "code nan must be a string"),
        ("coding", ["8000/1", 9606], 2, "code 9606 must be a string"),
        ("coding", "8000/1", None, "where a list is expected"),
        ("coding", {"8000/1": 0.9}, None, "where a list is expected"),
        ("coding", {"8000/1", "8000/6"}, None, "a set has no order"),
        ("coding", ["8000/1", (0, 5, "TUMOR", "8000/1")], None, "one or the other"),
    ],
)
def test_unreadable_items_are_refused_with_their_place(kind, items, line, words):
    with pytest.raises(Refused) as refusal:
        score(GOLD, {"a": items}, kind)
    [error] = refusal.value.errors
    assert (error.file, error.line) == ("a", line)
    assert words in error.message


@pytest.mark.parametrize(
    ("run", "kind"),
    [
        ({"z": []}, "wrong-documents"),
        ({"a": [], "a.txt": []}, "unreadable-item"),
        ({"a": [(0, 5, "TUMOR")]}, "nothing-to-score"),
    ],
)
def test_run_that_cannot_be_meant_is_refused(run, kind):
    with pytest.raises(Refused) as refusal:
        score(GOLD, run, "norm")
    assert [error.kind for error in refusal.value.errors] == [kind]


def test_dict_gets_the_warnings_of_a_file():
    run = {"a": [(0, 5, "TUMOR", "9"), (0, 5, "TUMOR", "9"), (0, 4, "AGE", "1"), (6, 99, "TUMOR")], "z": []}
    assert sorted(places(check(run, TEXTS, "norm", codes=["8000/1"], labels="TUMOR"))) == [
        ("duplicate", "a", 2),
        ("missing-document", None, None),
        ("no-code", "a", 4),
        ("text-mismatch", "a", 4),
        ("unknown-code", "a", 1),
        ("unknown-document", None, None),
        ("unknown-label", "a", 3),
    ]


@pytest.mark.parametrize("kind", ["ner", "norm", "coding"])
@pytest.mark.parametrize("run", [{}, {"a": [], "b": []}])
def test_model_that_predicts_nothing_scores_zero(kind, run):
    result = score(GOLD, run, kind)
    assert (result["f1"], result["fn"]) == (0, 1)


def test_gold_whose_offsets_miss_its_text_is_refused():
    with pytest.raises(Refused) as refusal:
        load_gold({"a": [Mention("TUMOR", ((1, 6),), "tumor")]}, "ner", texts=TEXTS)
    assert places(refusal.value.errors) == [("text-mismatch", "a", 1)]


def test_without_appears_only_for_codes_that_the_gold_holds():
    gold, run = {"a": {"C50", "C61"}}, {"a": ["c50", "8000/6"]}
    assert list(score(gold, run, "coding").scores) == ["all"]
    assert list(score(gold, run, "coding", without=["c50", "C18"]).scores) == ["all", "without c50"]


def test_options_reach_the_scorer():
    assert score(GOLD, {"a": [(0, 5, "mass")]}, "NER", aliases={"mass": "tumor"})["f1"] == 1
    assert score(GOLD, {"a": ["8000/3", "8000/1"]}, "coding", max_depth=1)["recall"] == 0
    assert score(GOLD, {"a": [(0, 5, "TUMOR")] * 2}, "ner", rules="cantemist-2020")["precision"] == 2


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: score(GOLD, GOLD), ValueError, "one of: ner, norm, coding"),
        (lambda: score(GOLD, GOLD, "ner", rules="strict"), ValueError, "one of: standard"),
        (lambda: score(GOLD, GOLD, "coding", max_depth=0), ValueError, "at least 1"),
        (lambda: score(load_gold(GOLD, "ner"), GOLD, "norm"), ValueError, "loaded for ner"),
        (lambda: score(load_gold(GOLD, "ner"), GOLD, labels="TUMOR"), ValueError, "to `load_gold`"),
        (lambda: score(GOLD, [(0, 5, "TUMOR")], "ner"), TypeError, "not a list"),
        (lambda: score(GOLD, GOLD, "norm", codes=[9606]), TypeError, "must hold strings"),
        (lambda: check(GOLD, {"a": b"tumor"}, "ner"), TypeError, "must be a string"),
        (lambda: score("nowhere", GOLD, "ner"), FileNotFoundError, "no gold at 'nowhere'"),
    ],
)
def test_wrong_call_says_what_is_wrong(call, error, words):
    with pytest.raises(error, match=words):
        call()


values = st.none() | st.integers(-1, 12) | st.floats() | st.sampled_from(["", "TUMOR", "8000/1", b"x"])
keys = st.sampled_from(["start", "end", "label", "code", "text"])
items = st.recursive(values, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner))
near_mentions = st.tuples(st.integers(-1, 12), st.integers(0, 12), st.just("TUMOR"), values)


@given(kind=st.sampled_from(["ner", "norm", "coding"]), rows=items | st.lists(near_mentions | values))
def test_any_dict_is_scored_or_refused(kind, rows):
    with suppress(Refused):
        assert 0 <= score(GOLD, {"a": rows}, kind, texts=TEXTS)["f1"] <= 1
