"""Read and check a run. Nothing here sees a gold, so no finding can reveal one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..checks.annotations import Checks
from ..checks.documents import check_missing, check_unknown
from ..checks.given import check_given
from ..checks.offsets import check_offsets
from ..formats.parsed import Parsed
from ..model.annotations import Annotations, Entities
from ..model.findings import Finding
from ..model.settings import Settings
from ..sources.finding_collector import FindingCollector, Place
from ..sources.source import Source
from .layout import choose_files
from .parsing import parse


@dataclass(frozen=True)
class CheckedRun:
    """A run that can be scored."""

    annotations: Annotations
    """As written, with repeats, invalid codes and unscored labels, but only for known documents."""
    warnings: tuple[Finding, ...]
    settings: Settings

    @cached_property
    def fingerprint(self) -> str:
        """The same SHA-256 for runs that predict the same, however they were saved."""
        from .fingerprint import fingerprint  # Scoring alone needn't load hashlib.

        return fingerprint(self.annotations, self.settings)


def read_run(
    source: Source,
    settings: Settings,
    documents: Mapping[str, str | None],
    *,
    subtrack: str | None = None,
    released: bool = False,
    submitted: bool = False,
    given: Entities | None = None,
    quotes: bool = True,
) -> CheckedRun:
    """Read the run in `source`, or `Refused`.

    `documents` gives each known document's text, or None. They are the released texts if `released`, and
    otherwise a gold's documents; only the wording differs. `subtrack` picks the run in an archive of several,
    and if that was `submitted` the others get a warning. `given` are the mentions that teams got.
    Without `quotes`, no finding shows what the texts hold.
    """
    findings = FindingCollector(source)
    parsed = Parsed(
        settings.for_run,
        source.limits,
        findings,
        documents,
        columns=settings.columns,
        texts=documents,
        given=given,
    )
    parse(choose_files(findings, settings.kind, subtrack, "run", submitted=submitted), parsed)
    whole = Place(parsed.only_file or source.label)
    checks = Checks(parsed)
    checks.run(documents)
    check_offsets(parsed, documents, quotes=quotes)
    check_unknown(parsed, documents, released=released)
    if parsed.documents and given is not None and settings.kind.ranks_mentions:
        check_given(parsed, given, whole)
    elif parsed.documents:
        check_missing(parsed, documents, whole, released=released)
    if not findings.refuses and (reason := checks.why_nothing_is_left()):
        findings.add("nothing-to-score", f"The run has nothing to score: {reason}.", whole, refuses=True)
    return CheckedRun(parsed.annotations(), findings.close(), settings)
