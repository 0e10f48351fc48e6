"""Importing results that were measured elsewhere.

The table has the columns `subtrack`, `team` and `run`, then a column for each metric. One named like
`f1_without` holds that metric without the subtrack's first excluded code.
"""

import csv
import io
from collections.abc import Iterator, Mapping

import webencodings
from django.db import transaction

from accounts.models import User
from evaluation.findings import Finding, Refused
from evaluation.scoring import METRICS
from evaluation.settings import Kind

from .models import Phase, ReportedResult, Subtrack
from .models.subtrack import ALL
from .roles import act_as_organizer

NAME_COLUMNS = ("subtrack", "team", "run")
BLANK = ("", "-", "na", "n/a")


@transaction.atomic
def import_reported_results(*, phase: Phase, table: bytes, filename: str, source: str, actor: User) -> int:
    """Add the table's rows, or update those of the same team and run. A faulty table changes nothing."""
    subtracks = {subtrack.slug.lower(): subtrack for subtrack in phase.offered_subtracks}
    results: dict[tuple[Subtrack, str, str], dict[str, dict[str, float]]] = {}
    errors = []
    for line, row in _rows(table, filename):
        try:
            subtrack, team, run = key = _names(row, subtracks)
            if key in results:
                raise ValueError(f"The run “{run}” of {team} is listed twice for {subtrack}.")
            results[key] = _scores(row, subtrack)
        except ValueError as error:
            errors.append(Finding("unreadable-line", str(error), filename, line))
    if errors or not results:
        raise Refused(errors[:20] or [Finding("empty", "The table has no rows under its header.", filename)])
    act_as_organizer(actor, phase.challenge, f"Imported {len(results)} reported results to {phase}: {source}")
    for (subtrack, team, run), scores in results.items():
        ReportedResult.objects.update_or_create(
            phase=phase, subtrack=subtrack, team=team, run=run, defaults={"scores": scores, "source": source}
        )
    return len(results)


def _rows(table: bytes, filename: str) -> Iterator[tuple[int, dict[str, str]]]:
    text, _ = webencodings.decode(table, "utf-8")
    for delimiter in "\t;,":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
        rows = ([" ".join(cell.split()) for cell in row] for row in reader)
        try:
            header = next((row for row in rows if set(NAME_COLUMNS) <= {cell.lower() for cell in row}), None)
            if header is None:
                continue
            for row in filter(any, rows):
                cells = dict.fromkeys(NAME_COLUMNS, "") | dict(zip(map(str.lower, header), row, strict=False))
                yield reader.line_num, cells | ({"overflow": "yes"} if any(row[len(header) :]) else {})
        except csv.Error as error:
            raise Refused([Finding("unreadable-line", f"{error}.", filename, reader.line_num)]) from error
        return
    message = "No row names the columns subtrack, team and run. Add that header, followed by the metrics."
    raise Refused([Finding("no-header", message, filename)])


def _names(row: Mapping[str, str], subtracks: Mapping[str, Subtrack]) -> tuple[Subtrack, str, str]:
    if "overflow" in row:
        raise ValueError("The row has more cells than the header. Quote names and numbers that hold a comma.")
    if row["subtrack"].lower() not in subtracks:
        raise ValueError(f"There is no subtrack {row['subtrack']!r}. Use one of {', '.join(subtracks)}.")
    if not row["team"] or any(
        len(row[name]) > 100 or not row[name].isprintable() for name in ("team", "run")
    ):
        raise ValueError("Give a team, and keep its name and the run's to 100 printable characters.")
    if "\ufffd" in row["team"] + row["run"]:
        raise ValueError("A name has a letter that isn't UTF-8. Save the table as UTF-8.")
    return subtracks[row["subtrack"].lower()], row["team"], row["run"]


def _scores(row: Mapping[str, str], subtrack: Subtrack) -> dict[str, dict[str, float]]:
    variants = {"": ALL} | ({"_without": f"without {subtrack.without[0]}"} if subtrack.without else {})
    scores: dict[str, dict[str, float]] = {}
    for suffix, variant in variants.items():
        for metric in METRICS[Kind(subtrack.kind)]:
            if (cell := row.get(metric + suffix, "")).lower() not in BLANK:
                scores.setdefault(variant, {})[metric] = _figure(cell, metric)
    if subtrack.primary_metric not in scores.get(ALL, {}):
        raise ValueError(f"{subtrack} ranks by {subtrack.primary_metric}, and the row has none.")
    return scores


def _figure(cell: str, metric: str) -> float:
    highest = 1_000_000 if metric == "codes_per_document" else 1
    problem = ValueError(f"{cell!r} under {metric} isn't a number from 0 to {highest}. Write 87% as 0.87.")
    try:
        figure = float(cell.replace(",", "."))
    except ValueError:
        raise problem from None
    if not 0 <= figure <= highest:
        raise problem
    return figure
