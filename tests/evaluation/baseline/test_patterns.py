from hypothesis import given
from hypothesis import strategies as st

from evaluation.baseline.patterns import PatternSet

LETTERS = "aá_ .(\n"


@given(st.sets(st.text(LETTERS, min_size=1, max_size=9)), st.data(), st.booleans())
def test_it_finds_what_a_look_at_every_place_does(patterns, data, at_word_starts):
    text = "".join(data.draw(st.lists(st.sampled_from([*LETTERS, *sorted(patterns)]))))
    expected = [
        (pattern, start)
        for pattern in patterns
        for start in range(len(text))
        if text.startswith(pattern, start) and not (at_word_starts and text[:start][-1:].isalnum())
    ]
    assert sorted(PatternSet(patterns, at_word_starts=at_word_starts).occurrences(text)) == sorted(expected)
