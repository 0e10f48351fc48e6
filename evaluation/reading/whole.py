"""Read mentions and texts as they stand, to be written in another format. Nothing is scored."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..annotations import Mention
from ..findings import Finding
from ..limits import Limits
from ..settings import Kind, Settings
from .formats import parse
from .gathering import Place, Report
from .gold import open_with_surroundings, own_texts
from .layout import choose_files
from .offsets import check_offsets
from .parsed import Parsed


class Whole(NamedTuple):
    mentions: dict[str, list[Mention]]
    """All the ids of a PubTator line are among the mention's codes."""
    texts: Mapping[str, str]
    pubtator: bool
    warnings: tuple[Finding, ...]


def read_whole(path: Path, texts: Mapping[str, str], label: str | None = None) -> Whole:
    """`texts` add to those that come with the mentions. `label` is for a table that has no such column."""
    with open_with_surroundings(path, Limits()) as source:
        report = Report(source)
        settings = Settings(Kind.NORM, labels=(label,) if label else ())
        parsed = Parsed(settings, source.limits, report, converting=True)
        files = choose_files(report, settings.kind, None, "run")
        parse(files, parsed)
        if not parsed.documents and not report.refuses:
            report.add("no-run", "There is no document here to convert.", Place(source.label), refuses=True)
        texts = own_texts(files, parsed) | {name: texts[name] for name in parsed.documents if name in texts}
        check_offsets(parsed, texts, strict=False, effect="The offsets are kept as they stand.")
        return Whole(parsed.annotations().mentions, texts, parsed.pubtator, report.close())
