"""Read mentions and texts as they stand, to be written in another format. Nothing is scored."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..checks.offsets import check_offsets
from ..formats.parsed import Parsed
from ..kinds.norm import NORM
from ..model.annotations import Mention
from ..model.findings import Finding
from ..model.limits import Limits
from ..model.settings import Settings
from ..sources.finding_collector import FindingCollector, Place
from .gold import open_with_surroundings, own_texts
from .layout import choose_files
from .parsing import parse


class Whole(NamedTuple):
    mentions: dict[str, list[Mention]]
    """All the ids of a PubTator line are among the mention's codes."""
    texts: Mapping[str, str]
    pubtator: bool
    warnings: tuple[Finding, ...]


def read_whole(path: Path, texts: Mapping[str, str], label: str | None = None) -> Whole:
    """`texts` add to those that come with the mentions. `label` is for a table that has no such column."""
    with open_with_surroundings(path, Limits()) as source:
        findings = FindingCollector(source)
        settings = Settings(NORM, labels=(label,) if label else ())
        parsed = Parsed(settings, source.limits, findings, converting=True)
        files = choose_files(findings, settings.kind, None, "run")
        parse(files, parsed)
        if not parsed.documents and not findings.refuses:
            findings.add("no-run", "There is no document here to convert.", Place(source.label), refuses=True)
        texts = own_texts(files, parsed) | {name: texts[name] for name in parsed.documents if name in texts}
        check_offsets(parsed, texts, strict=False, effect="The offsets are kept as they stand.")
        return Whole(parsed.annotations().mentions, texts, parsed.pubtator, findings.close())
