"""Find the one run, or gold, among a source's files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from ..findings import Refused
from ..limits import Limits
from ..settings import Kind
from .cells import filled, split_cells
from .names import document_name, file_name, folder_of, is_archive, is_brat, is_readme, is_text
from .opening import inner_entries
from .report import Place, Report
from .source import Entry, Source
from .table import open_table
from .wording import counted, finding, listed, refusal

_TABLES = (".tsv", ".csv", ".tab")
_UNOPENED = (".rar", ".7z", ".bz2", ".xz", ".xlsx", ".xls", ".ods")
_WORD = re.compile(r"[A-ZÁÉÍÓÚÑ]+(?![a-záéíóúñ])|[^\W\d_][a-záéíóúñ]*|\d+")
# A folder with more .txt files than this holds texts, and they aren't opened in search of a table.
_FEW_TEXTS = 20


class Shape(Enum):
    BRAT = auto()
    MENTION_TABLE = auto()
    RANKED_TABLE = auto()
    UNOPENED = auto()
    """An archive or a spreadsheet."""


@dataclass(frozen=True)
class Candidate:
    """A folder of Brat files, or one other file that looks like a run."""

    path: str
    entries: Sequence[Entry]
    shape: Shape


def find_candidates(source: Source) -> list[Candidate]:
    brat: dict[str, list[Entry]] = defaultdict(list)
    texts: dict[str, int] = defaultdict(int)
    others = []
    for entry in source.entries:
        if is_brat(entry.path):
            brat[folder_of(entry.path)].append(entry)
        elif not is_readme(entry.path):
            others.append(entry)
            texts[folder_of(entry.path)] += is_text(entry.path)
    candidates = [Candidate(folder, entries, Shape.BRAT) for folder, entries in brat.items()]
    for entry in others:
        folder, name = folder_of(entry.path), file_name(entry.path).lower()
        if is_archive(name) or name.endswith(_UNOPENED):
            candidates.append(Candidate(entry.path, [entry], Shape.UNOPENED))
        elif name.endswith(_TABLES):
            shape = _shape(entry, source.limits, named=True)
            candidates.append(Candidate(entry.path, [entry], shape or Shape.RANKED_TABLE))
        elif name.endswith(".txt") or "." not in name:
            among_texts = folder in brat or texts[folder] > _FEW_TEXTS
            if not among_texts and (shape := _shape(entry, source.limits, named=False)):
                candidates.append(Candidate(entry.path, [entry], shape))
    return candidates


def _shape(entry: Entry, limits: Limits, *, named: bool) -> Shape | None:
    """A file that isn't named as a table counts as one only if it starts like one."""
    try:
        table = open_table(entry, limits)
        if table.has_mentions:
            return Shape.MENTION_TABLE
        rows = [filled(split_cells(line, table.separator)) for _, line in islice(table.rows, 3)]
    except Refused:
        return None  # Reading it says why, if it turns out to be the run.
    coded = all(len(row) in (2, 3) and re.fullmatch(r"\S*?[0-9]\S*+", row[1][:99]) for row in rows)
    return Shape.RANKED_TABLE if named or table.header or (rows and coded) else None


def names(part: str, slug: str) -> bool:
    """Whether a folder's or file's name holds the slug as whole words: `cantemist-ner`, but not `winner`."""
    wanted = _words(slug)
    return bool(wanted.strip()) and wanted in _words(part)


def _words(name: str) -> str:
    return f" {' '.join(_WORD.findall(name)).casefold()} "


def choose_files(report: Report, kind: Kind, subtrack: str | None, what: str) -> list[Entry]:
    """The Brat files or the one table to read from the report's source. `what` is "run" or "gold".

    If that is an archive of its own, such as `ner.zip` beside `norm.zip`, it becomes the report's source.
    """
    files = _choose(report, kind, subtrack, what)
    outer, limits = files[0], report.source.limits
    if outer.path == report.source.name or not is_archive(outer.path):
        return files
    inner = [entry._replace(path=f"{outer.path}/{entry.path}") for entry in inner_entries(outer, limits)]
    report.source = Source(outer.path, inner, limits, inner)
    return _choose(report, kind, subtrack, what)


def _choose(report: Report, kind: Kind, subtrack: str | None, what: str) -> list[Entry]:
    source = report.source
    if len(source.entries) == 1:
        return list(source.entries)
    candidates = find_candidates(source)
    if not candidates:
        if len(files := [entry for entry in source.entries if not is_readme(entry.path)]) == 1:
            return files
        holds = f"It holds {listed([entry.path for entry in source.entries])}." if files else "It is empty."
        message = f"There is no {what} here: no .ann files and no .tsv or .csv table. {holds}"
        raise refusal(f"no-{what}", message, source.label)
    parts = _below_common_folder(candidates)
    named = _naming(candidates, parts, subtrack or kind) or _naming(candidates, parts, kind) or candidates
    chosen = _best_suited(named, kind)
    _refuse_several(chosen, source, what)

    taken = {candidate.path for candidate in chosen}
    left_out = [
        candidate.path or "."
        for candidate in candidates
        if candidate.path not in taken
        and (candidate.shape is Shape.UNOPENED or _suits(candidate.shape, kind))
        and not any(names(part, other) for part in parts[candidate.path] for other in Kind if other != kind)
    ]
    if left_out:
        message = (
            f"{chosen[0].path or 'The top folder'} was read as the {what}, which leaves out "
            f"{listed(left_out)}. If another is the {what}, give it by itself."
        )
        report.add("left-out", message, Place(left_out[0]), count=len(left_out), examples=left_out)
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
    return shape in ((Shape.RANKED_TABLE,) if kind is Kind.CODING else (Shape.BRAT, Shape.MENTION_TABLE))


def _best_suited(candidates: list[Candidate], kind: Kind) -> list[Candidate]:
    suited = [candidate for candidate in candidates if _suits(candidate.shape, kind)]
    readable = [candidate for candidate in candidates if candidate.shape is not Shape.UNOPENED]
    return suited or readable or candidates


def _refuse_several(chosen: list[Candidate], source: Source, what: str) -> None:
    """Brat folders that cover different documents, such as test/ and background/, are one run."""
    if len(chosen) == 1:
        return
    if all(candidate.shape is Shape.BRAT for candidate in chosen):
        folders = [{document_name(entry.path) for entry in candidate.entries} for candidate in chosen]
        repeated = sum(map(len, folders)) - len(set().union(*folders))
        if repeated * 2 <= min(map(len, folders)):
            return
    paths = sorted(candidate.path or "the top folder" for candidate in chosen)
    message = (
        f"There are {counted(len(paths), what)} where one is expected: {listed(paths)}. Give one at a time."
    )
    raise Refused([finding(f"several-{what}s", message, source.label, count=len(paths), examples=paths)])
