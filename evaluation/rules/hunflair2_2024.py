"""The counting behind the tables of the HunFlair2 study, for reproducing its figures. It can be gamed.

The study scores each entity type by itself, so here a mention only ever meets those of its own label.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence, Set
from math import fsum

from ..matching.mentions import Matching
from ..matching.selection import cached_code_key
from ..metrics.formulas import harmonic_mean, ratio
from ..model.annotations import Annotations, Mention, Span
from ..model.labels import scored_label
from ..model.result import Counts, Scores, summarise
from ..model.settings import Kind, Settings, Spans
from . import standard

Fragment = tuple[int, int]


def prepare(annotations: Annotations, settings: Settings) -> Annotations:
    """Where ids are scored, only a span's last line that has any is kept, with its whole list."""
    if settings.kind == Kind.NER:
        return annotations
    resolve = scored_label(settings)
    mentions = {}
    for document, lines in annotations.mentions.items():
        last: dict[tuple[str | None, Span], Mention] = {}
        for label, span, text, codes, other_ids in lines:
            if ids := tuple(map(cached_code_key, codes + other_ids)):
                last[resolve(label), span] = Mention(label, span, text, ids)
        mentions[document] = list(last.values())
    return Annotations(mentions, annotations.rankings)


def count_mentions(
    gold: Sequence[Mention], run: Sequence[Mention], settings: Settings
) -> tuple[Counts, Matching]:
    """Each side looks for partners afresh, so TP and FN needn't add up to the gold's mentions."""
    if settings.kind == Kind.NER:
        fits = _near if settings.spans == Spans.NEAR else _nested
        of_run, of_gold = _first_unused(run, gold, fits), _first_unused(gold, run, fits)
    else:
        of_run, of_gold = _sharing_neighbours(run, gold), _sharing_neighbours(gold, run)
    matching = Matching(
        [(partner, prediction) for prediction, partner in zip(run, of_run, strict=True) if partner],
        [prediction for prediction, partner in zip(run, of_run, strict=True) if not partner],
        [mention for mention, partner in zip(gold, of_gold, strict=True) if not partner],
    )
    return Counts(len(matching.hits), len(matching.spurious), len(matching.missed)), matching


def _near(one: Fragment, other: Fragment) -> bool:
    return abs(one[0] - other[0]) <= 1 and abs(one[1] - other[1]) <= 1


def _nested(one: Fragment, other: Fragment) -> bool:
    return min(_sticking_out(one, other), _sticking_out(other, one)) <= 1


def _sticking_out(inner: Fragment, outer: Fragment) -> int:
    return max(outer[0] - inner[0], 0) + max(inner[1] - outer[1], 0)


def _first_unused(
    mentions: Sequence[Mention], others: Sequence[Mention], fits: Callable[[Fragment, Fragment], bool]
) -> list[Mention | None]:
    unused = list(others)
    partners: list[Mention | None] = []
    for label, span, *_ in mentions:
        fitting = (
            n for n, other in enumerate(unused) if other.label == label and fits(span[0], other.span[0])
        )
        first = next(fitting, None)
        partners.append(None if first is None else unused.pop(first))
    return partners


def _sharing_neighbours(mentions: Sequence[Mention], others: Sequence[Mention]) -> list[Mention | None]:
    """Only the first neighbour that exists is asked for a shared id, and none is used up."""
    at = {(other.label, other.span[0]): other for other in others}
    partners = []
    for label, ((start, end),), _, ids, _ in mentions:
        around = ((start, end), (start + 1, end), (start - 1, end), (start, end + 1), (start, end - 1))
        neighbour = next((at[label, fragment] for fragment in around if (label, fragment) in at), None)
        partners.append(neighbour if neighbour and not set(ids).isdisjoint(neighbour.codes) else None)
    return partners


def code_class(mention: Mention) -> Hashable:
    return mention.codes


def macro_over_codes(tp: Counter[Hashable], fp: Counter[Hashable], fn: Counter[Hashable]) -> float:
    """An undefined P or R counts as 0, and both are averaged over all classes."""
    return _averaged([Counts(tp[ids], fp[ids], fn[ids]) for ids in tp + fp + fn])["f1"]


def count_codes(relevant: Set[str], ranking: Sequence[str]) -> Counts:
    """A document without gold is skipped."""
    return standard.count_codes(relevant, ranking if relevant else ())


def summarise_codes(rows: Sequence[Counts]) -> Scores:
    """P and R are averaged over documents."""
    return summarise(rows, Kind.CODING) | _averaged([row for row in rows if row.ranked])


def _averaged(rows: Sequence[Counts]) -> Scores:
    precision = ratio(fsum(ratio(row.tp, row.tp + row.fp) for row in rows), len(rows))
    recall = ratio(fsum(ratio(row.tp, row.tp + row.fn) for row in rows), len(rows))
    return {"precision": precision, "recall": recall, "f1": harmonic_mean(precision, recall)}
