import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.reading import read_codes
from evaluation.reading.codes import read_valid_codes
from tests.evaluation.reading.samples import error_of, upload

NAMED = {"8000/6": "Neoplasia, metástasis", "9687/3/H": ""}


def codes_of(content):
    with upload(content) as source:
        return read_codes(source)


@pytest.mark.parametrize(
    "content",
    [
        "8000/6\tNeoplasia, metástasis\tOtro nombre\n9687/3/h\n8000/6\tSinónimo\n",
        "\ufeff8000/6;Neoplasia, metástasis\r\n9687/3/H;\r\n;\r\n",
        '8000/6,"Neoplasia, metástasis"\n9687/3/H,\n',
        "8000/6  Neoplasia, metástasis\n\n 9687/3/H \n",
        "eCIE-O 3.1\n\nCódigo\tDescripción\n8000/6\tNeoplasia, metástasis\n9687/3/H\n",
        ',name,code\n0,"Neoplasia, metástasis",8000/6\n1,,9687/3/H\n',
        '"code" "term"\n"1" "8000/6" "Neoplasia, metástasis"\n"2" "9687/3/H" ""\n',
        "8000/6\tNeoplasia, metástasis\r\n9687/3/H".encode("utf-16"),
        {"codes.tsv": "8000/6\tNeoplasia, metástasis\n9687/3/H\n", "README.md": "Codes"},
    ],
)
def test_saving_a_list_changes_nothing(content):
    assert codes_of(content) == NAMED


def test_codes_stay_text_and_composites_are_ordered():
    assert list(codes_of("code\n007\nNA\nb|a\n")) == ["007", "NA", "A+B"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("\n\n", "no-codes"),
        ("8000/1, 8000/3, 8000/6\n", "unreadable-line"),
        ("9687/3/H\njun-00\n", "spreadsheet-codes"),
        ({"a.tsv": "1", "b.tsv": "2"}, "wrong-format"),
    ],
)
def test_unusable_list_is_refused(content, kind):
    assert error_of(codes_of, content).kind == kind


def test_comments_are_no_codes():
    with upload("# Exported on Monday\n8000/1\n8140/3\n") as source:
        assert list(read_codes(source)) == ["8000/1", "8140/3"]


@given(st.lists(st.sampled_from(["8000/1", "9687/3/h", "\t8140/3", "#8000/6"]), min_size=1), st.data())
def test_the_codes_are_the_same_without_their_names(firsts, data):
    rows = [first + data.draw(st.sampled_from(["", "\t", "\tUn nombre, largo\tOtro"])) for first in firsts]
    expected = {first.strip().upper() for first in firsts if first[0] != "#"} | {"8010/3"}
    with upload("\n".join(["8010/3", *rows])) as source:
        assert set(read_codes(source)) == read_valid_codes(source) == expected


def test_a_code_beyond_ascii_is_read_like_any_other():
    assert codes_of("8000/6\tNeoplasia\nñ1\tEñe\n8140/3\u00a0\n") == {
        "8000/6": "Neoplasia",
        "Ñ1": "Eñe",
        "8140/3": "",
    }
