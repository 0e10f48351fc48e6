"""Each metric that can be asked for, against a value that was worked out by hand or by brute force."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import baremo

SPANS = st.tuples(st.integers(0, 12), st.integers(1, 5)).map(lambda pair: (pair[0], sum(pair)))
MENTIONS = st.sets(
    st.builds(lambda span, label: (*span, label), SPANS, st.sampled_from("AB")), min_size=1, max_size=6
)


def figure(key, gold, run, kind="ner", **options):
    sides = ({"a": list(side)} if not isinstance(side, dict) else side for side in (gold, run))
    return baremo.score(*sides, kind, metrics=key, all_labels=True, **options)[key]


def most_pairs(gold, run, fits):
    @cache
    def best(at, free):
        if at == len(gold):
            return 0
        taken = (1 + best(at + 1, free - {each}) for each in free if fits(gold[at], each))
        return max([best(at + 1, free), *taken])

    gold = list(gold)
    return best(0, frozenset(run))


def overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


@given(MENTIONS, MENTIONS)
def test_overlap_is_a_maximum_matching_with_equal_labels(gold, run):
    pairs = most_pairs(gold, run, lambda one, other: overlap(one, other) and one[2] == other[2])
    assert figure("overlap_f1", gold, run) == pytest.approx(2 * pairs / (len(gold) + len(run)))


@given(MENTIONS, MENTIONS)
def test_partial_gives_one_for_equal_spans_and_half_for_the_rest(gold, run):
    expected, predicted = ({each[:2] for each in side} for side in (gold, run))
    credit = len(expected & predicted) + most_pairs(expected - predicted, predicted - expected, overlap) / 2
    assert figure("partial_precision", gold, run) == pytest.approx(credit / len(predicted))
    assert figure("partial_recall", gold, run) == pytest.approx(credit / len(expected))


@given(MENTIONS, MENTIONS)
def test_characters_count_once_for_each_label(gold, run):
    expected, predicted = (
        {(label, at) for start, end, label in side for at in range(start, end)} for side in (gold, run)
    )
    shared = len(expected & predicted)
    assert figure("character_f1", gold, run) == pytest.approx(2 * shared / (len(expected) + len(predicted)))


def test_span_ignores_labels_and_counts_a_span_once():
    assert figure("span_f1", [(0, 2, "A"), (3, 5, "A")], [(0, 2, "B"), (0, 2, "C"), (3, 4, "A")]) == 0.5


def test_label_macro_averages_over_the_golds_labels_alone():
    gold, run = [(0, 1, "A"), (1, 2, "A"), (2, 3, "B")], [(0, 1, "A"), (5, 6, "C")]
    assert figure("label_macro_f1", gold, run) == pytest.approx((2 / 3 + 0) / 2)


def test_character_iou_averages_over_the_codes_of_either_side():
    gold = {"a": [(0, 4, "X", "1")], "b": [(0, 4, "X", "1"), (5, 6, "X", "2")]}
    run = {"a": [(2, 6, "X", "1"), (8, 9, "X", "3")], "b": []}
    assert figure("character_iou", gold, run, "norm") == pytest.approx((2 / 10 + 0 + 0) / 3)


@pytest.mark.parametrize(
    ("start", "end", "is_right"),
    [(20, 25, 1), (10, 35, 1), (9, 25, 0), (20, 36, 0), (21, 25, 0), (20, 24, 0)],
)
def test_evidence_holds_the_golds_with_at_most_ten_to_spare(start, end, is_right):
    assert figure("evidence_f1", [(20, 25, "X", "1")], [(start, end, "X", "1")], "norm") == is_right


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("precision@2", (1 / 2 + 0) / 2),
        ("precision@5", (2 / 5 + 0) / 2),
        ("recall@2", (1 / 3 + 0) / 2),
        ("mrr", (1 / 2 + 0) / 2),
        # Of the five codes, 1 has P 1/2 and R 1, 2 has P 1 and R 1, and the others nothing.
        ("code_macro_f1", 2 * (1.5 / 5) * (2 / 5) / (3.5 / 5)),
    ],
)
def test_rankings_are_measured_over_the_documents_that_have_a_gold_code(key, expected):
    gold, run = {"a": ["1", "2", "3"], "b": ["4"], "c": []}, {"a": ["9", "1", "2"], "c": ["1"]}
    assert figure(key, gold, run, "coding") == pytest.approx(expected)


def test_a_metric_of_another_kind_is_refused_with_the_choices():
    with pytest.raises(ValueError, match=r"NER has no metric “mrr”\. Choose from .* span_f1"):
        figure("mrr", [(0, 1, "A")], [])


def test_thousands_of_spans_pair_as_a_few_do():
    gold = [(10 * n, 10 * n + 4, "A") for n in range(5000)]
    run = [
        (10 * n + 3 + n % 2, 10 * n + 10, "A") for n in range(5000)
    ]  # Every other one only touches its own.
    assert figure("overlap_f1", gold, run) == 0.5
