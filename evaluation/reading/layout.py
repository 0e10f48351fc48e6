"""Find the one run, or gold, among a source's files."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from ..formats.pubtator_lines import first_document
from ..kinds import KINDS
from ..model.annotations import Content
from ..model.findings import Refused
from ..model.kind import Kind
from ..model.limits import Limits
from ..model.wording import counted, finding, listed, refusal
from ..sources.cells import filled, split_cells
from ..sources.finding_collector import FindingCollector, Place
from ..sources.opening import inner_entries
from ..sources.paths import (
    document_name,
    file_name,
    folder_of,
    is_archive,
    is_brat,
    is_named_pubtator,
    is_readme,
    is_text,
)
from ..sources.source import Source, SourceFile
from ..sources.table import Table, open_table

_TABLES = (".tsv", ".csv", ".tab")
_UNOPENED = (".rar", ".7z", ".bz2", ".xz", ".xlsx", ".xls", ".ods")
_WORD = re.compile(r"[A-ZÁÉÍÓÚÑ]+(?![a-záéíóúñ])|[^\W\d_][a-záéíóúñ]*|\d+")
_PUBTATOR_ENDING = re.compile(r"(?:\.(?:pubtator|txt|tsv)){1,3}\Z", re.IGNORECASE)
# A folder with more .txt files than this holds texts, and they aren't opened in search of a table.
_FEW_TEXTS = 20


class Shape(Enum):
    BRAT = auto()
    PUBTATOR_FOLDER = auto()
    """A file for each document."""
    PUBTATOR = auto()
    MENTION_TABLE = auto()
    RANKED_TABLE = auto()
    UNOPENED = auto()
    """An archive or a spreadsheet."""

    @property
    def is_folder(self) -> bool:
        return self in (Shape.BRAT, Shape.PUBTATOR_FOLDER)


@dataclass(frozen=True)
class Candidate:
    """A folder with a file for each document, or one other file that looks like a run."""

    path: str
    entries: Sequence[SourceFile]
    shape: Shape


def find_candidates(source: Source) -> list[Candidate]:
    brat: dict[str, list[SourceFile]] = defaultdict(list)
    others = []
    for entry in source.entries:
        if is_brat(entry.path):
            brat[folder_of(entry.path)].append(entry)
        elif not is_readme(entry.path):
            others.append(entry)
    candidates = [Candidate(folder, entries, Shape.BRAT) for folder, entries in brat.items()]
    texts = Counter(folder_of(entry.path) for entry in others if is_text(entry.path))
    opened_in_vain: Counter[str] = Counter()
    by_document: dict[str, list[SourceFile]] = defaultdict(list)
    for entry in others:
        folder, name = folder_of(entry.path), file_name(entry.path).lower()
        shape = None
        if is_archive(name) or name.endswith(_UNOPENED):
            shape = Shape.UNOPENED
        elif name.endswith(_TABLES) or is_named_pubtator(name):
            shape = _shape(entry, source.limits, may_be_table=True)
        elif (
            (name.endswith(".txt") or "." not in name)
            and folder not in brat
            and opened_in_vain[folder] <= _FEW_TEXTS
        ):
            shape = _shape(entry, source.limits, may_be_table=texts[folder] <= _FEW_TEXTS)
            opened_in_vain[folder] += shape is None and entry.size > 0
        if shape is Shape.PUBTATOR_FOLDER:
            by_document[folder].append(entry)
        elif shape:
            candidates.append(Candidate(entry.path, [entry], shape))
    return candidates + [
        Candidate(folder, files, Shape.PUBTATOR_FOLDER) for folder, files in by_document.items()
    ]


def _shape(entry: SourceFile, limits: Limits, *, may_be_table: bool) -> Shape | None:
    """A file that is named neither as a table nor as PubTator counts only if it starts like one."""
    named = entry.path.lower().endswith(_TABLES)
    with suppress(Refused):  # Reading it says why, if it turns out to be the run.
        top = entry.held(b"".join(islice(entry.chunks(), 1)))
        if first := first_document(top, limits):
            return Shape.PUBTATOR_FOLDER if _is_named_after(entry, first) else Shape.PUBTATOR
        if may_be_table and not is_named_pubtator(entry.path):
            return _table_shape(open_table(top, limits), named=named)
    if is_named_pubtator(entry.path):
        return Shape.PUBTATOR_FOLDER  # Such as the empty file of a document in which nothing was found.
    return Shape.RANKED_TABLE if named else None


def _table_shape(table: Table, *, named: bool) -> Shape | None:
    if table.has_mentions:
        return Shape.MENTION_TABLE
    rows = [filled(split_cells(line, table.separator)) for _, line in islice(table.rows, 3)]
    coded = all(len(row) in (2, 3) and re.fullmatch(r"\S*?[0-9]\S*+", row[1][:99]) for row in rows)
    return Shape.RANKED_TABLE if named or table.header or (rows and coded) else None


def _is_named_after(entry: SourceFile, document: str) -> bool:
    """As in `123.txt`, `123.pubtator` and `PMID_123.PubTator.txt`, but not `run-1.txt` for the document 1."""
    stem = _PUBTATOR_ENDING.sub("", file_name(entry.path))
    return stem.removesuffix(document_name(document)).strip("_-").lower() in ("", "pmid")


def names(part: str, slug: str) -> bool:
    """Whether a folder's or file's name holds the slug as whole words: `cantemist-ner`, but not `winner`."""
    wanted = _words(slug)
    return bool(wanted.strip()) and wanted in _words(part)


def _words(name: str) -> str:
    return f" {' '.join(_WORD.findall(name)).casefold()} "


def choose_files(
    findings: FindingCollector, kind: Kind, subtrack: str | None, what: str, *, submitted: bool = False
) -> list[SourceFile]:
    """The files of the one run or gold to read from the report's source. `what` is "run" or "gold".

    If that is an archive of its own, such as `ner.zip` beside `norm.zip`, it becomes the report's source.
    Other subtracks' files are passed over in silence, unless the source was `submitted`, which loses them.
    """
    files = _choose(findings, kind, subtrack, what, submitted)
    outer, limits = files[0], findings.source.limits
    if outer.path == findings.source.name or not is_archive(outer.path):
        return files
    inner = [entry._replace(path=f"{outer.path}/{entry.path}") for entry in inner_entries(outer, limits)]
    findings.source = Source(outer.path, inner, limits, inner)
    return _choose(findings, kind, subtrack, what, submitted)


def _choose(
    findings: FindingCollector, kind: Kind, subtrack: str | None, what: str, submitted: bool
) -> list[SourceFile]:
    source = findings.source
    if len(source.entries) == 1:
        return list(source.entries)
    candidates = find_candidates(source)
    if not candidates:
        if len(files := [entry for entry in source.entries if not is_readme(entry.path)]) == 1:
            return files
        holds = f"It holds {listed([entry.path for entry in source.entries])}." if files else "It is empty."
        message = f"There is no {what} here: no .ann files, no PubTator and no .tsv or .csv table. {holds}"
        raise refusal(f"no-{what}", message, source.label)
    parts = _below_common_folder(candidates)
    named = _naming(candidates, parts, subtrack or kind) or _naming(candidates, parts, kind) or candidates
    chosen = _best_suited(named, kind)
    _refuse_several(chosen, source, what)

    def is_for_this_kind(candidate: Candidate) -> bool:
        return (candidate.shape is Shape.UNOPENED or _suits(candidate.shape, kind)) and not any(
            names(part, other) for part in parts[candidate.path] for other in KINDS if other != kind
        )

    taken = {candidate.path for candidate in chosen}
    left_out = [
        candidate.path or "."
        for candidate in candidates
        if candidate.path not in taken and (submitted or is_for_this_kind(candidate))
    ]
    if left_out:
        advice = (
            "What is left out isn't submitted. Send each run by itself, or all as one team archive."
            if submitted
            else f"If another is the {what}, give it by itself."
        )
        message = (
            f"{chosen[0].path or 'The top folder'} was read as the {what}, which leaves out "
            f"{listed(left_out)}. {advice}"
        )
        findings.add("left-out", message, Place(left_out[0]), count=len(left_out), examples=left_out)
    paths = {entry.path for candidate in chosen for entry in candidate.entries}
    return [entry for entry in source.entries if entry.path in paths]


def _below_common_folder(candidates: list[Candidate]) -> dict[str, list[str]]:
    """Each path's parts, less those that all share: a team's name may hold a subtrack's."""
    paths = [candidate.path.split("/") for candidate in candidates]
    shared = next((n for n, level in enumerate(zip(*paths, strict=False)) if len(set(level)) > 1), None)
    start = min(map(len, paths)) if shared is None else shared
    return {candidate.path: path[start:] for candidate, path in zip(candidates, paths, strict=True)}


def _naming(candidates: list[Candidate], parts: dict[str, list[str]], slug: str) -> list[Candidate]:
    """Those that name the slug nearest the top, so that `norm/1-bert-ner` isn't taken for `ner/1-bert`."""
    by_depth = defaultdict(list)
    for candidate in candidates:
        depths = [depth for depth, part in enumerate(parts[candidate.path]) if names(part, slug)]
        if depths:
            by_depth[depths[0]].append(candidate)
    return by_depth[min(by_depth)] if by_depth else []


def _suits(shape: Shape, kind: Kind) -> bool:
    return shape is not Shape.UNOPENED and (shape is Shape.RANKED_TABLE) == (
        kind.reads[0] is Content.RANKINGS
    )


def _best_suited(candidates: list[Candidate], kind: Kind) -> list[Candidate]:
    suited = [candidate for candidate in candidates if _suits(candidate.shape, kind)]
    readable = [candidate for candidate in candidates if candidate.shape is not Shape.UNOPENED]
    return suited or readable or candidates


def _refuse_several(chosen: list[Candidate], source: Source, what: str) -> None:
    """Folders that cover different documents, such as test/ and background/, are one run."""
    if len(chosen) == 1:
        return
    if chosen[0].shape.is_folder and len({candidate.shape for candidate in chosen}) == 1:
        folders = [{document_name(entry.path) for entry in candidate.entries} for candidate in chosen]
        repeated = sum(map(len, folders)) - len(set().union(*folders))
        if repeated * 2 <= min(map(len, folders)):
            return
    paths = sorted(candidate.path or "the top folder" for candidate in chosen)
    message = (
        f"There are {counted(len(paths), what)} where one is expected: {listed(paths)}. Give one at a time."
    )
    raise Refused([finding(f"several-{what}s", message, source.label, count=len(paths), examples=paths)])
