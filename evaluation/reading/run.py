"""Read and check a run. Nothing here sees a gold, so no finding can reveal one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..checks.annotations import Checks
from ..checks.offsets import check_offsets
from ..formats.parsed import Parsed
from ..model.annotations import Annotations
from ..model.findings import Finding
from ..model.settings import Settings
from ..model.wording import EXAMPLES, counted, listed, with_nearest
from ..sources.finding_collector import FindingCollector, Place
from ..sources.source import Source
from .layout import choose_files
from .parsing import parse


@dataclass(frozen=True)
class CheckedRun:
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
) -> CheckedRun:
    """The run in `source`, or `Refused`.

    `documents` gives each known document's text, or None. They are the released texts if `released`, and
    otherwise a gold's documents; only the wording differs. `subtrack` picks the run in an archive of several,
    and if that was `submitted` the others get a warning.
    """
    findings = FindingCollector(source)
    parsed = Parsed(settings, source.limits, findings, known=documents)
    parse(choose_files(findings, settings.kind, subtrack, "run", submitted=submitted), parsed)
    whole = Place(parsed.table or source.label)
    checks = Checks(parsed, gold=False)
    checks.run()
    check_offsets(parsed, documents, strict=False)
    _check_unknown(parsed, documents, released=released)
    if parsed.documents:
        _check_missing(parsed, documents, whole, released=released)
    if not findings.refuses and (reason := checks.why_nothing_is_left()):
        findings.add("nothing-to-score", f"The run has nothing to score: {reason}.", whole, refuses=True)
    return CheckedRun(parsed.annotations(), findings.close(), settings)


def _check_unknown(parsed: Parsed, documents: Mapping[str, str | None], *, released: bool) -> None:
    if not (unknown := parsed.unknown):
        return
    count, place = len(unknown), next(iter(unknown.values()))
    where = "among the released texts" if released else "in this gold"
    if released or not parsed.documents or count <= EXAMPLES:
        examples = with_nearest(unknown, documents.keys() - parsed.documents.keys())
    else:
        examples = list(unknown)[:EXAMPLES]  # A background set, whose names aren't misspelt.
    names = ", ".join(examples) + (f" and {count - len(examples):,} more" if count > len(examples) else "")
    if not parsed.documents:
        message = (
            f"None of the run's documents is {where}: it has {names}, where names such as "
            f"{listed(sorted(documents)[:3])} are expected. Is it a run for another split?"
        )
        if parsed.ranked:
            message += " Without a header, the document must be the first column."
        parsed.findings.add("wrong-documents", message, place, count=count, examples=examples, refuses=True)
        return
    subject = counted(count, "document isn't", "documents aren't")
    advice = "Check the names." if released else ""
    hint = "" if released else " (the background set?)"
    message = f"{subject} {where}{hint} and won't be scored: {names}. {advice}".rstrip()
    parsed.findings.add("unknown-document", message, place, count=count, examples=examples)


def _check_missing(
    parsed: Parsed, documents: Mapping[str, str | None], place: Place, *, released: bool
) -> None:
    # Sorted, since the order of the released texts may tell test from background.
    if not (missing := sorted(documents.keys() - parsed.documents.keys())):
        return
    subject = counted(len(missing), "document")
    if parsed.table or parsed.pubtator:
        message = (
            f"There are no predictions for {subject}: {listed(missing)}. That is fine if none was found."
        )
    else:
        whose = "Of the released texts" if released else "Of this gold"
        message = (
            f"{whose}, the run has no file for {subject}: {listed(missing)}. A missing file is scored as "
            "no predictions; add an empty .ann file where that is what you mean."
        )
    parsed.findings.add("missing-document", message, place, count=len(missing), examples=missing)
