"""Write mentions in another format, and say what that format can't hold."""

import re
from collections.abc import Iterator, Mapping
from enum import StrEnum

from .model.annotations import Mention, text_at
from .model.findings import Finding
from .model.wording import counted, finding, listed
from .reading.whole import Whole
from .writing import brat_text, mention_table, pubtator_text

_NOT_ONE_ID = re.compile("[,;:]").search
_NO_PUBTATOR_NAME = re.compile("[|,;]").search
_NO_FILE_NAME = re.compile(r"\A(?:\.|~\$)").search
_BREAK = re.compile(r"[\t\r\n]").search

Mentions = Mapping[str, list[Mention]]


class Format(StrEnum):
    BRAT = "brat"
    PUBTATOR = "pubtator"
    TABLE = "table"


def depends_on_role(source: Whole, target: Format) -> bool:
    """Several ids on a PubTator line are alternatives in a gold, and mean the first in a run."""
    several = any(len(mention.codes) > 1 for rows in source.mentions.values() for mention in rows)
    return several and source.pubtator != (target == Format.PUBTATOR)


def convert_mentions(source: Whole, target: Format, *, gold: bool) -> tuple[dict[str, str], list[Finding]]:
    """The files by name, "" being the one file of PubTator or a table, and what they don't hold."""
    mentions = {
        name: [
            _completed(mention, source.texts.get(name), first_id=source.pubtator and not gold)
            for mention in rows
        ]
        for name, rows in source.mentions.items()
    }
    if target == Format.BRAT:
        files = {f"{name}.ann": brat_text(rows, codes=True) for name, rows in mentions.items()}
        files |= {f"{name}.txt": text for name, text in source.texts.items()}
    elif target == Format.TABLE:
        files = {"": mention_table(mentions)}
    else:
        files = {"": pubtator_text(mentions, source.texts, gold=gold)}
    losses = [
        finding(
            kind,
            message.format(count=counted(len(cases), noun), cases=listed(cases)),
            count=len(cases),
            examples=cases,
        )
        for kind, noun, message, cases in _losses(mentions, source.texts, target)
        if cases
    ]
    return files, losses


def _completed(mention: Mention, text: str | None, *, first_id: bool) -> Mention:
    if not mention.text:
        mention = mention._replace(text=text_at(mention, text))
    return mention._replace(codes=mention.codes[:1], other_ids=mention.codes[1:]) if first_id else mention


def _losses(
    mentions: Mentions, texts: Mapping[str, str], target: Format
) -> Iterator[tuple[str, str, str, list[str]]]:
    """Each kind of loss, with what it counts, its message and its cases."""
    placed = [(f"{name} at {m.span[0][0]}", m) for name, rows in mentions.items() for m in rows]
    empty = [name for name, rows in mentions.items() if not rows]
    if target != Format.PUBTATOR:
        message = (
            "Here a second code would be a second guess, so only the first id is kept of {count}: {cases}."
        )
        yield "other-ids", "mention", message, [place for place, m in placed if m.other_ids]
    if target == Format.BRAT:
        message = (
            "A name that starts with a dot or ~$ makes a hidden file, which isn't read, for {count}: {cases}."
        )
        yield "document-name", "document", message, list(filter(_NO_FILE_NAME, mentions))
        return
    message = "Without a mention or a text line a document has no trace, which leaves out {count}: {cases}."
    yield (
        "empty-document",
        "document",
        message,
        [n for n in empty if target == Format.TABLE or n not in texts],
    )
    if target == Format.TABLE:
        message = "A table holds no texts, which leaves out {count}: {cases}. Keep them beside it."
        yield "texts", "text", message, list(texts)
        return
    message = "PubTator has no discontinuous spans, which leaves out {count}: {cases}."
    yield "discontinuous", "mention", message, [place for place, m in placed if len(m.span) > 1]
    message = (
        "There is no text, and so no title or abstract, for {count}: {cases}. Give the texts with --texts."
    )
    yield "missing-text", "document", message, [name for name in mentions if name not in texts]
    message = (
        "PubTator holds a title and an abstract, so other line breaks and tabs become spaces in {count}: "
        "{cases}. The offsets still fit."
    )
    yield (
        "line-breaks",
        "text",
        message,
        [n for n, text in texts.items() if _BREAK(text.replace("\n", "", 1))],
    )
    message = (
        "PubTator splits ids at “,” and “;” and drops what precedes “:”, which changes {count}: {cases}."
    )
    codes = dict.fromkeys(code for _, mention in placed for code in mention.codes)
    yield "changed-code", "code", message, list(filter(_NOT_ONE_ID, codes))
    message = "A text line can't be read after a name with “|”, “,” or “;”. Rename {count}: {cases}."
    yield "document-name", "document", message, list(filter(_NO_PUBTATOR_NAME, texts))
