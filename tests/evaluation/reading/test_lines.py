import io
from functools import partial
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.model.findings import Refused
from evaluation.model.limits import Limits
from evaluation.sources.lines import read_lines
from evaluation.sources.source import SourceFile


def lines_of(data):
    return list(read_lines(SourceFile("run.tsv", len(data), partial(io.BytesIO, data)), Limits()))


@given(st.lists(st.text("añ\t", max_size=3)), st.sampled_from(["\n", "\r\n"]), st.integers(1, 9))
def test_lines_are_the_same_wherever_a_chunk_ends(lines, end, chunk):
    with mock.patch("evaluation.sources.source.CHUNK", chunk):
        assert lines_of("".join(line + end for line in lines).encode()) == lines


def test_a_nul_is_placed_by_every_kind_of_line_end_before_it():
    with pytest.raises(Refused) as refused:
        lines_of(b"a\r" * 32768 + b"b\nc\n\0")
    assert refused.value.errors[0].line == 32771
