"""One archive with several runs for several subtracks: TEAM/SUBTRACK/RUN."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ..formats import format_titles
from ..model.findings import Refused
from ..model.kind import Kind
from ..model.wording import counted, finding, limit_passed, listed, refusal, shorten
from ..sources.paths import file_name, folder_of, is_readme
from ..sources.source import Source
from .layout import find_candidates, names


class FoundRun(NamedTuple):
    """One run among a team archive's files."""

    subtrack: str
    name: str
    path: str
    """For `Source.under`."""


def find_runs(source: Source, subtracks: Mapping[str, Kind]) -> list[FoundRun]:
    """Find every run, in the order of the subtracks and then by name."""
    start = f"{source.root}/" if source.root else ""
    most = source.limits.runs
    # A run may have a few parts, such as the test and the background set.
    candidates = find_candidates(source, most=10 * most)
    if len(candidates) > 10 * most:
        raise limit_passed("runs", most, source.label)
    found_at = {f"{found.path}/".removeprefix(start)[:-1]: found.is_folder for found in candidates}
    homes = _homes([path.split("/") for path in found_at], subtracks)
    layout = f"Lay the archive out as TEAM/SUBTRACK/RUN, where SUBTRACK names one of {', '.join(subtracks)}."
    if stray := [path or "the top folder" for path, home in zip(found_at, homes, strict=True) if not home]:
        subject = counted(len(stray), "run belongs", "runs belong")
        message = f"{subject} to no subtrack: {listed(stray)}. {layout}"
        raise Refused([finding("no-subtrack", message, stray[0], count=len(stray), examples=stray)])

    runs: dict[str, FoundRun] = {}
    folders = set()
    for (path, is_folder), (depth, slug) in zip(found_at.items(), filter(None, homes), strict=True):
        parts = path.split("/")
        folders.add("/".join(parts[: depth + 1]))
        run = "/".join(parts[: depth + 2])
        name = parts[: depth + 2][-1]
        if run == path and not is_folder:
            name = name.rpartition(".")[0] or name
        runs[run] = FoundRun(slug, shorten(name), run)
    if not runs:
        raise refusal("no-run", f"There is no run here: no file is {format_titles()}. {layout}", source.label)
    for folder, (slug, paths) in _passed_over(source, start, folders, subtracks).items():
        folders.add(folder)
        if len(paths) == 1:  # As when it is sent alone, reading it tells what it is.
            name = file_name(paths[0])
            runs[paths[0]] = FoundRun(slug, shorten(name.rpartition(".")[0] or name), paths[0])
    if len(runs) > most:
        raise limit_passed("runs", most, source.label)
    _refuse_other_formats(source, start, folders, runs)
    order = list(subtracks)
    return sorted(_named_apart(list(runs.values())), key=lambda run: (order.index(run.subtrack), run.name))


def _homes(paths: list[list[str]], subtracks: Mapping[str, Kind]) -> list[tuple[int, str] | None]:
    """Give, for each path, the depth of the part that names a subtrack, and that subtrack."""
    below = [_home(parts, subtracks, start=1) for parts in paths]
    # The top folder is the team's, whose name may hold a subtrack's, if the subtracks are plainly below it.
    if len({parts[0] for parts in paths}) == 1 and all(below):
        several = len({home[1] for home in below if home}) > 1
        if several or all(len(parts) > 2 for parts in paths):
            return below
    return [_home(parts, subtracks, start=0) for parts in paths]


def _home(parts: list[str], subtracks: Mapping[str, Kind], *, start: int) -> tuple[int, str] | None:
    kinds = Counter(subtracks.values())
    for depth, part in enumerate(parts[start:], start=start):
        named = [slug for slug in subtracks if names(part, slug)]
        # "ner-gene" names the subtrack ner-gene, and not also ner.
        named = [slug for slug in named if not any(other != slug and names(other, slug) for other in named)]
        named = named or [slug for slug, kind in subtracks.items() if kinds[kind] == 1 and names(part, kind)]
        if len(named) == 1:
            return depth, named[0]
    return None


def _passed_over(
    source: Source, start: str, folders: set[str], subtracks: Mapping[str, Kind]
) -> dict[str, tuple[str, list[str]]]:
    """Give each subtrack's folder beside `folders` in which nothing looked like a run, and its files."""
    parents = set(map(folder_of, folders))
    found: dict[str, tuple[str, list[str]]] = {}
    for entry in source.entries:
        folder = folder_of(path := entry.path.removeprefix(start))
        is_beside = folder not in folders and folder_of(folder) in parents and not is_readme(path)
        if is_beside and (home := _home([file_name(folder)], subtracks, start=0)):
            found.setdefault(folder, (home[1], []))[1].append(path)
    return found


def _refuse_other_formats(source: Source, start: str, folders: set[str], runs: dict[str, FoundRun]) -> None:
    """Refuse what stands in a subtrack's folder and can't be read, since it was meant as a run."""
    unread: dict[str, None] = {}
    for entry in source.entries:
        parts = entry.path.removeprefix(start).split("/")
        for depth in range(1, min(len(parts), 20)):
            folder, run = "/".join(parts[:depth]), "/".join(parts[: depth + 1])
            if folder in folders and folder not in runs and run not in runs and not is_readme(run):
                unread[run] = None
    if unread:
        message = (
            f"A subtrack's folder holds {listed(unread)}, which is not {format_titles()}. "
            "Convert it if it is a run, and remove it if it isn't."
        )
        raise Refused(
            [finding("wrong-format", message, next(iter(unread)), count=len(unread), examples=unread)]
        )


def _named_apart(runs: list[FoundRun]) -> list[FoundRun]:
    uses = Counter((run.subtrack, run.name) for run in runs)
    return [
        run if uses[run.subtrack, run.name] == 1 else FoundRun(run.subtrack, shorten(run.path, 200), run.path)
        for run in runs
    ]
