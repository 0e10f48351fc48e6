"""CoNLL: a token on each line with its tag last, and an empty line after each sentence."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..model.annotations import UNNAMED, Annotations, Content, Mention
from ..model.limits import Limits
from ..model.patterns import lazy_pattern
from ..model.wording import limit_passed, quote
from ..sources.finding_collector import Place, Problem
from ..sources.lines import read_text
from ..sources.paths import document_name, document_named, file_name
from ..sources.source import SourceFile
from .alignment import Alignment, MissingToken
from .base import Format, Loss, Sample, cases_where
from .parsed import UNREADABLE, Parsed, numbered_name
from .tags import TAG, chunks_of, is_tag

DOCSTART = "-DOCSTART-"
_TOP = lazy_pattern(rf"{DOCSTART}|(?:(?:\S[^\n]*?[\t ]{TAG})?[\t ]*+(?:\r\n?|\n|\Z)){{20}}")
_OUTSIDE = lazy_pattern(r"[\t ]O\s")
_TAGGED = lazy_pattern(r"\t([^\n]*+)\n")
_SENTENCE = lazy_pattern(r"(?:[^\n]++\n)++")
_TOKEN = lazy_pattern(r"\w+|[^\w\s\ufeff]")
_MISSING = Problem(
    "unknown-token",
    "document has",
    "documents have",
    "{count} tokens that can't be placed. Here, {first}.",
    True,
)


class _Block(NamedTuple):
    """One document's lines."""

    name: str
    is_named: bool
    place: Place
    lines: str


class Conll(Format):
    key = option = "conll"
    title = "CoNLL"
    description = "a CoNLL file"
    file_noun = "CoNLL file"
    extension = ".conll"
    suffixes = (extension, ".bio", ".iob", ".iob2", ".bioes", ".bilou")
    holds_texts, is_usual = True, False
    how_to_list_document = "give its tokens with the tag O"

    def recognises(self, sample: Sample) -> bool:
        if sample.columns or sample.wanted is Content.CLASSES:
            return False
        return bool(
            _TOP.match(sample.start[:2000])
            and (sample.start.startswith(DOCSTART) or _OUTSIDE.search(sample.start))
        )

    def is_one_document(self, sample: Sample) -> bool:
        return DOCSTART not in sample.start and not _WHOLE_SET.search(file_name(sample.file.path))

    def is_one_corpus(self, files: Sequence[SourceFile], limits: Limits) -> bool:
        """Take files that all start with the same tokens for runs on the same texts."""
        starts = {tuple(re.findall(r"(?m)^\S+", Sample(file, limits).start)[:200]) for file in files[:20]}
        return len(starts) > 1

    def read(self, files: Sequence[SourceFile], parsed: Parsed) -> None:
        unplaced = []
        for file in files:
            is_document = len(files) > 1 or _stem(file) in parsed.texts
            for block in _blocks(parsed.text(file), file, is_document, parsed.limits):
                if block.is_named or not any(parsed.texts.values()):
                    _read_block(block, parsed)
                elif name := parsed.name_by_text(_text_of(block)):
                    _read_block(block._replace(name=name), parsed)
                else:
                    unplaced.append(block)
        # Such a block is a text that is still lacking, with a token changed, or else none of the texts.
        lacking = iter(sorted(parsed.texts.keys() - parsed.documents.keys()))
        for block in unplaced:
            _read_block(block._replace(name=next(lacking, f"{block.name} (line {block.place.line})")), parsed)

    def read_texts(
        self, file: SourceFile, limits: Limits, *, alone: bool
    ) -> Iterator[tuple[str, str, Place]]:
        for block in _blocks(read_text(file, limits), file, not alone, limits):
            yield block.name, _text_of(block), block.place

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        documents = (
            f"{DOCSTART} {name}\n\n{''.join(_lines(texts[name], _writable(rows, texts[name])))}\n"
            for name, rows in annotations.mentions.items()
            if name in texts
        )
        return {"": "".join(documents)}

    def losses(self, annotations: Annotations, texts: Mapping[str, str]) -> Iterator[Loss]:
        message = "There is no text, and so no token, for {count}: {cases}. Give --texts."
        yield Loss("missing-text", "document", message, [n for n in annotations.mentions if n not in texts])
        lost = {
            name: sorted(set(rows).difference(_writable(rows, texts[name])))
            for name, rows in annotations.mentions.items()
            if name in texts
        }
        message = "Tags hold no overlaps, fragments or outer spaces, which leaves out {count}: {cases}."
        yield Loss("overlap", "mention", message, cases_where(Annotations(lost), bool))
        message = "CoNLL holds no codes, which leaves them off {count}: {cases}."
        yield Loss("codes", "mention", message, cases_where(annotations, lambda mention: mention.codes))
        message = "CoNLL holds tokens and not the spaces between them. Keep the {count} beside it: {cases}."
        yield Loss("texts", "text", message, list(texts))


_WHOLE_SET = lazy_pattern(r"(?i)(?<![a-z])(?:train|dev|valid|test|gold|background|run|pred)")


def _stem(file: SourceFile) -> str:
    name = document_name(file.path)
    return (
        document_name(name.rpartition(".")[0]) if name.lower().endswith((*Conll.suffixes, ".tsv")) else name
    )


def _blocks(text: str, file: SourceFile, is_document: bool, limits: Limits) -> Iterator[_Block]:
    """Part a file at its -DOCSTART- lines. Without any, it is one document, or each of its sentences is."""
    before, *parts = ("\n" + text.replace("\n\ufeff", "\n") + "\n").split(f"\n{DOCSTART}")
    if len(parts) > limits.files:
        raise limit_passed("documents", limits.files, file.path)
    if not parts and is_document:
        yield _Block(_stem(file), True, Place(file.path, 1), before[1:])
        return
    line, done, lines = 1, 0, _two_columns(before[1:] + "\n")
    for number, match in enumerate(_SENTENCE.finditer(lines), start=1):
        if number > limits.files:
            raise limit_passed("documents", limits.files, file.path, line)
        line, done = line + lines.count("\n", done, match.start()), match.start()
        yield _Block(numbered_name("sentence", number), False, Place(file.path, line), match[0])
    line = before.count("\n") + 1
    for number, part in enumerate(parts, start=1):
        heading, _, lines = part.partition("\n")
        name = document_named(re.sub(r"(?:\s+(?:-X-|O))*+\s*\Z", "", heading[:1000]).strip())
        if not name and is_document and len(parts) == 1:
            name = _stem(file)
        yield _Block(
            name or numbered_name("document", number), bool(name), Place(file.path, line + 1), lines + "\n"
        )
        line += part.count("\n") + 1


def _two_columns(lines: str) -> str:
    """Rewrite each line as its token, a tab and its tag. A space inside a token becomes a no-break space."""
    plain = lines if "\t" in lines else lines.replace(" ", "\t")
    blank = plain.count("\n\n") + plain.startswith("\n")
    if " " not in plain and "\t\n" not in plain and "\n\n\n" not in plain.rstrip("\n"):
        ends = plain.count("\n") - blank
        if plain.count("\t") == ends and not _TWO_TABS.search(plain):
            return plain
    rows = (line.rstrip().split("\t") if "\t" in line.strip() else line.split() for line in lines.split("\n"))
    return "\n".join(
        f"{cells[0].strip().replace(' ', chr(0xA0)) * (len(cells) > 1)}\t{cells[-1].split()[-1]}"
        if cells
        else ""
        for cells in rows
    )


_TWO_TABS = lazy_pattern(r"\t[^\t\n]*+\t")


def _text_of(block: _Block) -> str:
    return " ".join(_TAGGED.sub(" ", _two_columns(block.lines)).split())


def _read_block(block: _Block, parsed: Parsed) -> None:
    """Read a document. Nearly every tag is O, so only the lines of the others are looked at one by one."""
    path, line = str(block.place.file), block.place.line or 1
    if earlier := parsed.documents.get(block.name):
        parsed.note_second_file(earlier.file, block.place)
        return
    if (document := parsed.document(block.name, path, line)) is None:
        return
    # Between two tags stand the untagged tokens, each followed by a space, and last the tagged one.
    tokens = _two_columns(block.lines).replace("\tO\n", " ")
    pieces = _TAGGED.split(tokens)
    stretches, tags = pieces[::2], pieces[1::2]
    parsed.count_mentions(len(tags) // 4, path)
    lines: list[int] = []
    follows = []
    for stretch, tag in zip(stretches, tags, strict=False):
        passed = stretch.count(" ") + stretch.count("\n")
        lines.append(line := line + passed + bool(lines))
        follows.append(not passed)
        if not is_tag(tag):
            reason = f"{quote(tag)} isn't a tag. A line is a token and, last, O or a tag such as B-LABEL"
            parsed.findings.note(UNREADABLE, Place(path, line), reason)
            return
    text = parsed.texts.get(block.name)
    if text is None and parsed.known is not None:
        parsed.findings.note(
            _MISSING, block.place, f"there is no text for {block.name}. Use a format with offsets"
        )
        return
    try:
        alignment = Alignment(stretches, _text_of(block) if text is None else text)
    except MissingToken as missing:
        advice = (
            "Keep each token as the text spells it" if block.is_named else f"Start it with “{DOCSTART} NAME”"
        )
        detail = f"{quote(missing.token)} isn't the next token of {block.name}. {advice}"
        parsed.findings.note(_MISSING, Place(path, (block.place.line or 1) + missing.line), detail)
        return
    chunks = list(chunks_of(zip(tags, follows, strict=True)))
    parsed.count_mentions(len(chunks) - len(tags) // 4, path)
    for label, first, last in chunks:
        start, end = alignment.offsets(first, last)
        if start < end:
            document.mentions.append(
                Mention(sys.intern(label or parsed.default_label or UNNAMED), ((start, end),))
            )
            document.lines.append(lines[first])
    if parsed.is_gold or parsed.converting:
        document.mentions = [m._replace(text=alignment.text[slice(*m.span[0])]) for m in document.mentions]


def _writable(mentions: Iterable[Mention], text: str) -> list[Mention]:
    """Keep the mentions that tags can hold: of those that overlap, the first and longest."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: (each.span[0][0], -each.span[0][1], each)):
        (start, end), is_whole = mention.span[0], len(mention.span) == 1
        is_free = not kept or kept[-1].span[0][1] <= start
        if (
            is_whole
            and is_free
            and start < end <= len(text)
            and _TOKEN.match(text[start])
            and _TOKEN.match(text[end - 1])
        ):
            kept.append(mention)
    return kept


def _lines(text: str, mentions: Sequence[Mention]) -> Iterator[str]:
    cuts = [0, *(offset for mention in mentions for offset in mention.span[0]), len(text)]
    for number, (start, end) in enumerate(pairwise(cuts)):
        label = "_".join(mentions[number // 2].label.split()) or UNNAMED if number % 2 else ""
        for index, token in enumerate(_TOKEN.findall(text, start, end)):
            yield f"{token}\t{'BI'[bool(index)]}-{label}\n" if label else f"{token}\tO\n"
