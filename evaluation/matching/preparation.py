"""What settings change in a gold and a run before they are compared. Stored annotations stay as written."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from ..model.annotations import Annotations, Mention, Relation
from ..model.ids import mapped
from ..model.settings import Settings, skips_discontinuous
from .vocabularies import tell_apart

Targets = Callable[[str], tuple[str, ...]]


def as_scored(
    gold: Annotations, run: Annotations, settings: Settings
) -> tuple[Annotations, Annotations, Settings]:
    """Give both with their ids mapped and told apart, less the skipped mentions, and the settings left.

    Whatever matches mentions without `score_run` starts here. Doing it twice changes nothing.
    """
    gold, run = tell_apart(prepared(gold, settings, gold=True), prepared(run, settings, gold=False))
    return gold, run, replace(settings, mapping={})


def prepared(annotations: Annotations, settings: Settings, *, gold: bool) -> Annotations:
    """Map ids. Where one maps to several, a gold accepts any and a prediction means the first."""
    mentions, rankings, relations = annotations.mentions, annotations.rankings, annotations.relations
    if skips_discontinuous(settings):
        mentions = {name: [m for m in rows if len(m.span) == 1] for name, rows in mentions.items()}
    if settings.mapping:
        targets = cache(partial(mapped, mapping=settings.mapping))
        translate, kept = (_accept_any, None) if gold else (_mean_first, 1)
        mentions = {name: [translate(m, targets) for m in rows] for name, rows in mentions.items()}
        rankings = {
            name: [target for code in codes for target in targets(code)[:kept]]
            for name, codes in rankings.items()
        }
        relations = {name: [_between_targets(r, targets) for r in rows] for name, rows in relations.items()}
    return replace(annotations, mentions=mentions, rankings=rankings, relations=relations)


def _between_targets(relation: Relation, targets: Targets) -> Relation:
    """Map a relation's ids. An argument is one id, so in a gold too it means the first target."""
    first, second = (_mean_first(each, targets) for each in (relation.first, relation.second))
    return relation._replace(first=first, second=second)


def _accept_any(mention: Mention, targets: Targets) -> Mention:
    return mention._replace(codes=tuple(target for code in mention.codes for target in targets(code)))


def _mean_first(mention: Mention, targets: Targets) -> Mention:
    others = [target for code in mention.codes for target in targets(code)[1:]]
    others += [target for code in mention.other_ids for target in targets(code)]
    return mention._replace(codes=tuple(targets(code)[0] for code in mention.codes), other_ids=tuple(others))
