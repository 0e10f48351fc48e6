from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.baseline import predict
from evaluation.model.annotations import Annotations, Mention


def trained(*rows):
    """From (string, label, code, ...) rows."""
    mentions = [Mention(label, ((0, len(text)),), text, tuple(codes)) for text, label, *codes in rows]
    return [Annotations({"train": mentions})]


def found(entries, text, **options):
    run = predict(trained(*[(entry, "T", entry) for entry in entries]), {"a": text}, **options)
    return [(*mention.span[0], *mention.codes) for mention in run.mentions["a"]]


@cache
def edit_distance(a, b):
    if not a or not b:
        return len(a + b)
    return min(
        edit_distance(a[1:], b) + 1, edit_distance(a, b[1:]) + 1, edit_distance(a[1:], b[1:]) + (a[0] != b[0])
    )


def naive_window(entries, text, max_distance, longest):
    starts = [i for i in range(len(text)) if not text[i - 1 : i].isalnum()]
    ends = [i for i in range(1, len(text) + 1) if not text[i : i + 1].isalnum()]
    candidates = {}
    for entry in entries:
        allowed = max_distance if len(entry) >= 5 * max_distance else 0
        windows = [
            (edit_distance(entry, text[start:end]), start, end)
            for start in starts
            for end in ends
            if start < end and abs(end - start - len(entry)) <= allowed
        ]
        kept = []
        for distance, start, end in sorted(windows):
            overlaps = any(start < right and left < end for left, right in kept)
            if distance <= allowed and not (max_distance and overlaps):
                kept.append((start, end))
                candidates.setdefault((start, end), []).append((distance, entry))
    edit_distance.cache_clear()
    return sorted(
        (start, end, min(rivals)[1])
        for (start, end), rivals in candidates.items()
        if not (longest and sum(left <= start and end <= right for left, right in candidates) > 1)
    )


LETTERS = "aab ñ-1🙂"


@st.composite
def entries_and_text(draw):
    """A text that is made of the entries, a few edits away, so that near matches are common."""
    lengths = st.sampled_from([1, 3, 4, 5, 6, 9, 10, 11])
    strings = lengths.flatmap(lambda n: st.text(LETTERS, min_size=n, max_size=n)).filter(str.strip)
    entries = draw(st.lists(strings, min_size=1, max_size=4, unique=True))
    text = draw(st.sampled_from([" ", "", "-"])).join(draw(st.lists(st.sampled_from(entries), max_size=4)))
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.text(LETTERS, max_size=1)) + text[at + draw(st.integers(0, 1)) :]
    return entries, text


@pytest.mark.parametrize("max_distance", [0, 1, 2])
@settings(max_examples=300)
@given(case=entries_and_text(), longest=st.booleans())
def test_search_equals_a_naive_window(max_distance, case, longest):
    entries, text = case
    expected = naive_window(entries, text, max_distance, longest)
    assert found(entries, text, max_distance=max_distance, longest=longest) == expected


def test_match_is_case_sensitive_and_has_no_letter_or_digit_beside_it():
    assert found(["tumor"], "Tumor tumoral 2tumor ñtumor (tumor)") == [(29, 34, "tumor")]


def test_longest_drops_nested_matches_but_not_crossing_ones():
    assert found(["a b", "b c", "b"], "a b c", longest=True) == [(0, 3, "a b"), (2, 5, "b c")]


def test_short_entries_match_only_exactly():
    assert found(["masa", "tumor"], "mesa tumos", max_distance=1) == [(5, 10, "tumor")]


def test_span_gets_its_nearest_entry():
    assert found(["linfoma", "linfomas"], "linfomas", max_distance=1) == [(0, 8, "linfomas")]


def test_entry_takes_its_most_frequent_label_and_code_and_of_equals_the_smallest():
    training = trained(
        ("ca", "B", "9"), ("ca", "B", "9"), ("ca", "A", "1"), ("tu", "B", "9"), ("tu", "A", "1")
    )
    assert predict(training, {"a": "tu ca ca", "b": ""}) == Annotations(
        {
            "a": [
                Mention("A", ((0, 2),), "tu", ("1",)),
                Mention("B", ((3, 5),), "ca", ("9",)),
                Mention("B", ((6, 8),), "ca", ("9",)),
            ],
            "b": [],
        },
        {"a": ["9", "1"], "b": []},
    )


def test_training_without_codes_gives_mentions_without_codes():
    run = predict(trained(("ca", "T"), ("", "T")), {"a": "ca"})
    assert run == Annotations({"a": [Mention("T", ((0, 2),), "ca")]}, {"a": []})


def test_negative_distance_is_an_error():
    with pytest.raises(ValueError, match="below 0"):
        predict([], {}, max_distance=-1)
