"""A file's lines, streamed, within the limits."""

from collections.abc import Iterator
from itertools import chain

import webencodings

from ..model.limits import Limits
from ..model.wording import limit_passed, refusal
from .signatures import NOT_TEXT, what_else
from .source import SourceFile


def read_lines(entry: SourceFile, limits: Limits) -> Iterator[str]:
    """Every line without its end. A line never ends at U+2028 or a form feed."""
    return chain.from_iterable(_blocks(entry, limits))


def _blocks(entry: SourceFile, limits: Limits) -> Iterator[list[str]]:
    chunks = entry.chunks()
    head = next(chunks, b"")
    if head.startswith(NOT_TEXT):
        raise refusal("wrong-format", what_else(head), entry.path)
    if more := next(chunks, b""):
        texts = webencodings.iter_decode(chain([head, more], chunks), webencodings.UTF8)[0]
    else:  # A run is often thousands of small files, for which a streaming decoder is slow to set up.
        texts = [webencodings.decode(head, webencodings.UTF8)[0]]
    rest, done, end = "", 0, ""
    for text in texts:
        # Excel for Mac still offers formats whose lines end in CR alone.
        end = end or ("\r" if "\n" not in text and "\r" in text[:-1] else "\n")
        text = rest + text
        if "\0" in text:
            message = "This isn't plain text, or is UTF-16 without a byte-order mark. Save it as UTF-8."
            raise refusal("wrong-format", message, entry.path)
        lines = (text.replace("\r\n", "\n") if end == "\n" else text.replace("\n", "\r")).split(end)
        if len(text) * 4 > limits.line_bytes:
            _check_lengths(lines, done, entry, limits)
        rest = lines.pop()
        done += len(lines)
        if done + bool(rest) > limits.lines:
            raise limit_passed("lines", limits.lines, entry.path)
        yield lines
    if rest:
        yield [rest.removesuffix("\r")]


def _check_lengths(lines: list[str], done: int, entry: SourceFile, limits: Limits) -> None:
    for number, line in enumerate(lines, start=done + 1):
        if len(line.encode()) > limits.line_bytes:
            raise limit_passed("line_bytes", limits.line_bytes, entry.path, number)
