from hypothesis import given
from hypothesis import strategies as st

from evaluation.formats import FORMATS
from evaluation.formats.brat import brat_text
from evaluation.kinds.ner import NER
from evaluation.model.annotations import Annotations, Mention
from evaluation.model.settings import Settings
from evaluation.writing import files_for
from tests.evaluation.reading.samples import ANN, MENTIONS, read, read_ann

NAMES = st.from_regex(r"[a-zñ0-9][a-zA-Z0-9_-]{0,6}( 1)?", fullmatch=True)
CODES = st.from_regex(r"NA|[A-Z]?[0-9]{3,18}(\.[0-9]|/[0-9](/[Hh])?|\+[0-9])?", fullmatch=True)
FRAGMENTS = st.tuples(st.integers(0, 10**6), st.integers(0, 50)).map(lambda pair: (pair[0], sum(pair)))
SPANS = st.lists(FRAGMENTS, min_size=1, max_size=3).map(lambda fragments: tuple(sorted(fragments)))
TEXTS = st.text(
    st.sampled_from(' ",;\\\u2028\f') | st.characters(codec="utf-8", exclude_characters="\0\t\r\n")
)
LABELS = st.from_regex(r"[A-Za-zÍ][A-Z_-]{0,8}( [A-Z]{1,3})?", fullmatch=True)


def write(key, mentions=None, rankings=None):
    return FORMATS[key].write(Annotations(mentions or {}, rankings or {}), {}, gold=False)[""]


def mentions(most_codes):
    codes = st.lists(CODES, max_size=most_codes).map(tuple)
    return st.lists(st.builds(Mention, LABELS, SPANS, TEXTS, codes, st.just(())), min_size=1, max_size=5)


def test_brat_is_written_as_brat_writes_it():
    assert brat_text(MENTIONS) == ANN
    assert (
        files_for(Annotations({"a": MENTIONS}), Settings(NER), "", {}, gold=True)["a.ann"]
        == "T1\tMORFO 11 16\ttumor\nT2\tMORFO 32 42\tmetástasis\n"
    )


def test_line_break_in_a_text_becomes_a_space():
    assert brat_text([Mention("X", ((0, 5),), "a\r\nb\t")]) == "T1\tX 0 5\ta  b \n"


def test_mention_with_two_codes_takes_two_rows():
    rows = write("mentions", {"a": [Mention("X", ((0, 1),), "b", ("1", "2"))]}).splitlines()[1:]
    assert rows == ["a\tX\t0\t1\tb\t1", "a\tX\t0\t1\tb\t2"]


@given(mentions(3))
def test_brat_reads_back(written):
    run = read_ann(brat_text(written), "ner", texts={"caso1": None})
    assert run.annotations.mentions == {"caso1": written}


@given(st.dictionaries(NAMES, mentions(1), min_size=1, max_size=3))
def test_mention_table_reads_back(written):
    assert (
        read(write("mentions", written), "ner", texts=dict.fromkeys(written)).annotations.mentions == written
    )


@given(st.dictionaries(NAMES, mentions(3), min_size=1, max_size=3))
def test_pubtator_run_reads_back_with_a_line_for_each_code(written):
    written = {name: [m._replace(span=m.span[:1]) for m in rows] for name, rows in written.items()}
    lines = {
        name: [m._replace(codes=codes) for m in rows for codes in [(code,) for code in m.codes] or [()]]
        for name, rows in written.items()
    }
    run = read(write("pubtator", written), "ner", texts=dict.fromkeys(written))
    assert run.annotations.mentions == lines


@given(st.dictionaries(NAMES, st.lists(CODES, min_size=1), min_size=1))
def test_ranked_table_reads_back(written):
    assert (
        read(write("codes", rankings=written), "coding", texts=dict.fromkeys(written)).annotations.rankings
        == written
    )
