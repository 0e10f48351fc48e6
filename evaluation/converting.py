"""Read mentions and texts as they stand, write them in another format, and say what that can't hold."""

import re
from array import array
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from .checks.offsets import check_offsets
from .formats.base import Format, Loss, cases_where
from .formats.parsed import Parsed
from .kinds.norm import NORM
from .model.annotations import Annotations, Mention, Span, text_at
from .model.findings import Finding
from .model.limits import Limits
from .model.settings import Settings
from .model.wording import counted, finding, listed, quote
from .reading.gold import open_with_surroundings, own_texts
from .reading.layout import choose_files
from .reading.parsing import parse
from .sources.finding_collector import FindingCollector, Place, Problem

_NOT_FOUND = Problem(
    "not-found",
    "mention isn't",
    "mentions aren't",
    "{count} in the text as a whole word, and so left out: here {first}. Case and accents must be the same.",
)


class Corpus(NamedTuple):
    annotations: Annotations
    """As in a run: of a list of ids, only the first is among a mention's codes."""
    texts: Mapping[str, str]
    warnings: tuple[Finding, ...]


def read_corpus(
    path: Path,
    texts: Mapping[str, str],
    label: str | None = None,
    *,
    columns: Sequence[str] = (),
    locate: bool = False,
) -> Corpus:
    """Read a corpus. `texts` add to its own, and `label` is for a table that has no such column.

    With `locate`, mentions without offsets are looked for in the texts.
    """
    with open_with_surroundings(path, Limits()) as source:
        findings = FindingCollector(source)
        settings = Settings(NORM, labels=(label,) if label else ())
        parsed = Parsed(
            settings, source.limits, findings, converting=True, locating=locate, columns=columns, texts=texts
        )
        files = choose_files(findings, settings.kind, None, "run")
        parse(files, parsed)
        if not parsed.documents and not findings.refuses:
            findings.add("no-run", "There is no document here to convert.", Place(source.label), refuses=True)
        texts = own_texts(files, parsed) | {name: texts[name] for name in parsed.documents if name in texts}
        parsed.sort_by_rank()
        if locate:
            _locate(parsed, texts)
        parsed.join_lines(texts)
        check_offsets(parsed, texts, effect="The offsets are kept as they stand.")
        return Corpus(parsed.annotations(), texts, findings.close())


def _locate(parsed: Parsed, texts: Mapping[str, str]) -> None:
    """Give a mention without offsets every place where its text stands as a whole word."""
    for name, document in parsed.documents.items():
        located: dict[Mention, int] = {}
        for index, mention in enumerate(document.mentions):
            spans = [mention.span] if mention.span else _places_of(mention.text, texts.get(name, ""))
            if not spans:
                detail = f"{quote(mention.text)} in {name}" + ", which has no text" * (name not in texts)
                parsed.findings.note(_NOT_FOUND, document.place(index), detail)
            for span in spans:
                found = (
                    mention
                    if mention.span
                    else mention._replace(span=span, text=texts[name][slice(*span[0])])
                )
                located.setdefault(found, document.lines[index])
        parsed.count_mentions(len(located) - len(document.mentions), document.file)
        document.mentions, document.lines = list(located), array("I", located.values())


def _places_of(words: str, text: str) -> list[Span]:
    pattern = r"\s+".join(map(re.escape, words.split()))
    return [(match.span(),) for match in re.finditer(rf"(?<!\w){pattern}(?!\w)", text)] if pattern else []


def depends_on_role(corpus: Corpus, target: Format) -> bool:
    """Whether a list of ids is made or undone. A gold accepts any of a list, and a run means its first."""
    mentions = chain.from_iterable(corpus.annotations.mentions.values())
    return any(len(each.codes) > 1 if target.lists_ids else each.other_ids for each in mentions)


def convert_corpus(corpus: Corpus, target: Format, *, gold: bool) -> tuple[dict[str, str], list[Finding]]:
    """Give the files as `Format.write` does, and a warning for each kind of thing that they don't hold."""

    def completed(mention: Mention, text: str | None) -> Mention:
        mention = mention._replace(text=mention.text or text_at(mention, text))
        return mention._replace(codes=mention.codes + mention.other_ids, other_ids=()) if gold else mention

    texts = corpus.texts
    annotations = Annotations(
        {
            name: [completed(each, texts.get(name)) for each in rows]
            for name, rows in corpus.annotations.mentions.items()
        }
    )
    message = "Here a second code would be a second guess, so only the first id is kept of {count}: {cases}."
    lists = [] if target.lists_ids else cases_where(annotations, lambda mention: mention.other_ids)
    warnings = [
        finding(
            kind,
            words.format(count=counted(len(cases), noun), cases=listed(cases)),
            count=len(cases),
            examples=cases,
        )
        for kind, noun, words, cases in [
            Loss("other-ids", "mention", message, lists),
            *target.losses(annotations, texts),
        ]
        if cases
    ]
    return target.write(annotations, texts, gold=gold), warnings
