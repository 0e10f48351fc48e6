"""Check mentions against their texts, and name the cause when the offsets don't fit."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..formats.parsed import Parsed
from ..model.annotations import Content, Mention, Span, length_of, offsets_of
from ..model.patterns import lazy_pattern
from ..model.wording import EXAMPLES, counted, quote
from ..sources.finding_collector import Place

_SAMPLE = 200
_COLLAPSED_SPACES = 200
_LONGEST_TEXT = 1000
_SPACE_OR_QUOTE = lazy_pattern(r"""[\s"'`‘’“”„«»]""")
_SPACE = lazy_pattern(r"\s")


class _Placed(NamedTuple):
    mention: Mention
    text: str
    place: Place


def _at(text: str, span: Span, start_shift: int = 0, end_shift: int = 0) -> str:
    return " ".join([text[max(start + start_shift, 0) : end + end_shift] for start, end in span])


def _in_units(text: str, span: Span, encoding: str, size: int) -> str:
    data = text.encode(encoding, "replace")
    return " ".join(data[start * size : end * size].decode(encoding, "replace") for start, end in span)


# How a system may have counted, as what it then saw at a span, and how to mend that.
_CAUSES: dict[str, Callable[[str, Span], str]] = {
    "The offsets count UTF-8 bytes. Count characters: decode the text before taking offsets.": (
        lambda text, span: _in_units(text, span, "utf-8", 1)
    ),
    "The offsets count UTF-16 units, in which an emoji is two, as JavaScript does. Count code points.": (
        lambda text, span: _in_units(text, span, "utf-16-le", 2)
    ),
    "The offsets were taken on a copy of the texts with CRLF line ends. Use the released texts.": (
        lambda text, span: _at(text.replace("\r\n", "\n").replace("\n", "\r\n"), span)
    ),
    'The offsets skip the carriage returns of the texts. In Python, open the texts with newline="".': (
        lambda text, span: _at(text.replace("\r\n", "\n"), span)
    ),
    "The end offsets point at the last character. The end is exclusive, so add 1 to each.": (
        lambda text, span: _at(text, span, 0, 1)
    ),
    "The end offsets are 1 too high. Subtract 1 from each.": lambda text, span: _at(text, span, 0, -1),
    "The offsets are 1 too high. Count from 0, and add nothing before the text.": (
        lambda text, span: _at(text, span, -1, -1)
    ),
    "The start offsets are counted from 1. Subtract 1 from each.": lambda text, span: _at(text, span, -1, 0),
    "The offsets skip the mark (BOM) that the texts start with. It counts as a character.": (
        lambda text, span: _at(text.removeprefix("\ufeff"), span)
    ),
    "The offsets skip spaces at the end of the text's lines, as after a title. Count or remove them.": (
        lambda text, span: _at("\n".join(line.rstrip(" ") for line in text.split("\n")), span)
    ),
    "The offsets count from the second line or the abstract. Count from the start of the title.": (
        lambda text, span: _at(text.partition("\n")[2], span)
    ),
    "The offsets skip the character between the title, or first line, and the rest. Count it.": (
        lambda text, span: _at(text.replace("\n", "", 1), span)
    ),
    "The offsets were taken on texts with decomposed accents (NFD). Use the released texts.": (
        lambda text, span: _at(unicodedata.normalize("NFD", text), span)
    ),
}
_RESPELLED = (
    "The offsets look right: only case, accents or spacing differ. "
    "Copy each mention's text unchanged, and save the file as UTF-8."
)
_TRUST = "If the offsets are right, trust them: --trust-offsets, or the box on the import form."
_UNEXPLAINED = (
    "Offsets count characters from 0 in the text as it was released, up to but not including the end."
)


def check_offsets(
    parsed: Parsed,
    texts: Mapping[str, str | None],
    *,
    trusted: bool = False,
    quotes: bool = True,
    effect: str = "The offsets are scored as they stand.",
) -> None:
    """Warn a run, since taggers normalise the text column. Refuse a gold, unless its offsets are `trusted`.

    A gold's text that is only spelt otherwise gets a warning, and gives way to the document's.
    Without `quotes`, a finding tells nothing of what the texts hold.
    """
    if Content.CLASSES in parsed.settings.kind.reads:
        return
    wrong: list[_Placed] = []
    blemished: list[_Placed] = []
    right: list[_Placed] = []
    for name, document in parsed.documents.items():
        if not document.mentions or (text := texts.get(name)) is None:
            continue
        for index, mention in enumerate(document.mentions):
            span, written = mention.span, mention.text
            start, end = span[0] if len(span) == 1 else (0, -1)
            if not (
                (end - start == len(written) and text.startswith(written, start)) or _fits(mention, text)
            ):
                is_blemish = parsed.is_gold and _fits(mention, text, _same_but_for_spelling)
                (blemished if is_blemish else wrong).append(_Placed(mention, text, document.place(index)))
                if is_blemish or trusted:
                    document.mentions[index] = mention._replace(text=_at(text, mention.span)[:_LONGEST_TEXT])
            elif len(right) < _SAMPLE and mention.text:
                right.append(_Placed(mention, text, document.place(index)))
    if blemished:
        _report(
            parsed, blemished, blemished[0], f"Only case, quotes or spacing differ. {effect}", refuses=False
        )
    if wrong:
        refuses = parsed.is_gold and not trusted
        shown, cause = _cause(wrong, right)
        _report(
            parsed, wrong, shown, f"{cause} {_TRUST if refuses else effect}", refuses=refuses, quotes=quotes
        )


def _report(
    parsed: Parsed,
    mentions: list[_Placed],
    shown: _Placed,
    advice: str,
    *,
    refuses: bool,
    quotes: bool = True,
) -> None:
    def describe(placed: _Placed) -> str:
        return _describe(placed) if quotes else offsets_of(placed.mention.span[:3])

    subject = counted(len(mentions), "mention doesn't", "mentions don't")
    message = f"{subject} fit the text: here {describe(shown)}. {advice}"
    examples = (f"{placed.place}: {describe(placed)}" for placed in mentions[:EXAMPLES])
    parsed.findings.add(
        "text-mismatch", message, shown.place, count=len(mentions), examples=examples, refuses=refuses
    )


def _fits(mention: Mention, text: str, same: Callable[[str, str], bool] | None = None) -> bool:
    span, written = mention.span, mention.text
    if _end(span) > len(text):
        return False
    if not written or written.isspace():
        return True
    if length_of(span) > len(written) + _COLLAPSED_SPACES:
        return False  # Without copying it, so that time grows with the run and not with its spans.
    actual = _at(text, span)
    # The text may follow the fragments as they were written, which needn't be in text order.
    return (same or _same)(written, actual) or (
        len(span) > 1 and sorted(written.split()) == sorted(actual.split())
    )


def _same_but_for_spelling(written: str, actual: str) -> bool:
    return _SPACE_OR_QUOTE.sub("", written).casefold() == _SPACE_OR_QUOTE.sub("", actual).casefold()


def _end(span: Span) -> int:
    return span[0][1] if len(span) == 1 else max(end for _, end in span)


def _same(written: str, actual: str) -> bool:
    """Compare texts as lines and cells can hold them: without line breaks or enclosing quotes."""
    if written == actual:
        return True
    written, actual = unicodedata.normalize("NFC", written), unicodedata.normalize("NFC", actual)
    forms = (
        written,
        written.strip(),
        f'"{written}"',
        written.removeprefix("##"),
    )  # BERT marks a word's rest.
    return actual in forms or _SPACE.sub(" ", actual) in forms or re.sub(r"\s+", " ", actual) in forms


def _describe(placed: _Placed) -> str:
    span, written = placed.mention.span, placed.mention.text
    offsets = ";".join(f"{start} {end}" for start, end in span[:3])
    if _end(span) > len(placed.text):
        return f"{offsets} passes the text's end at {len(placed.text)}"
    return f"{offsets} holds {quote(_at(placed.text, span))}, not {quote(written)}"


def _cause(wrong: list[_Placed], right: list[_Placed]) -> tuple[_Placed, str]:
    """Name what explains most of the mismatches, with the first that it does explain."""
    with_text = [placed for placed in wrong if placed.mention.text]
    sample = with_text[:: len(with_text) // _SAMPLE + 1]

    def explained(cause: str, mentions: list[_Placed]) -> list[_Placed]:
        return [
            each
            for each in mentions
            if _same(each.mention.text, _CAUSES[cause](each.text, each.mention.span))
        ]

    found = {cause: explained(cause, sample) for cause in _CAUSES}
    most = max(map(len, found.values()))
    if most * 5 >= len(sample) * 4 > 0:
        # Two causes may shift one mention alike; the true one also agrees with the mentions that fit.
        tied = [cause for cause in _CAUSES if len(found[cause]) == most]
        cause = max(tied, key=lambda cause: len(explained(cause, right)))
        return found[cause][0], cause
    return (sample[0], _RESPELLED) if sample and all(map(_is_respelled, sample)) else (wrong[0], _UNEXPLAINED)


def _is_respelled(placed: _Placed) -> bool:
    actual, written = _at(placed.text, placed.mention.span), placed.mention.text
    if actual != actual.strip():
        return False
    # A file that isn't UTF-8 has lost its accented letters; a tagger may have dropped just the accents.
    return any(
        _ascii(change(actual)) == _ascii(change(written)) != b""
        for change in (str, lambda text: unicodedata.normalize("NFD", text))
    )


def _ascii(text: str) -> bytes:
    return "".join(text.lower().split()).encode("ascii", "ignore")
