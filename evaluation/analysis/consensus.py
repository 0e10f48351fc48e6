"""What several runs have in common: the gold that the best all miss, and what most of them add to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..matching.preparation import prepared
from ..matching.selection import documents_of, paired_documents
from ..matching.vocabularies import namespaces_in, tell_apart
from ..model.annotations import Annotations, Mention, Span, overlap_of
from ..model.labels import label_spellings
from ..model.settings import Settings


class Located(NamedTuple):
    document: str
    mention: Mention


@dataclass(frozen=True)
class Suspect:
    """A prediction that the gold lacks and that most runs make."""

    document: str
    mention: Mention
    support: int
    gold: list[Mention]
    """What the gold has on the same stretch of text, or as the document's class."""
    run: int
    """The place of the first run that makes it."""


class Consensus(NamedTuple):
    whole: list[Located]
    """What recall is counted over: all that an empty run would miss."""
    hard: list[Located]
    """The gold mentions that are an FN in every leading run."""
    suspects: list[Suspect]
    """The FPs that more than half of the runs share, and at least two, the best supported first."""


@dataclass(slots=True)
class _Votes:
    """For one FP: how many runs make it, and as which mention the first does."""

    mention: Mention
    run: int
    count: int = 1


def consensus_of(
    gold: Annotations,
    runs: Iterable[Annotations],
    settings: Settings,
    texts: Mapping[str, str],
    *,
    leaders: int,
) -> Consensus:
    """Judge each run once, and hold none. The first `leaders` of them decide what is hard.

    Only relations need `texts`. Any other mention keeps the text that its file gave it.
    """
    kind, judge = settings.kind, _Judge(gold, settings, texts)
    whole = {name: missed for name, missed, _ in judge.mistakes(Annotations())}
    hard: dict[str, Sequence[Mention]] = {}
    votes: dict[str, dict[tuple[Span, str], _Votes]] = {name: {} for name in whole}
    spellings, voters = label_spellings(settings, gold), 0
    for run in runs:
        spellings = label_spellings(settings, run) | spellings
        for name, missed, spurious in judge.mistakes(run):
            if voters < leaders:
                hard[name] = list(filter(set(missed).__contains__, hard.get(name, missed)))
            own = votes[name]
            for each in spurious:
                choice = each.codes[0] if kind.has_codes else each.label
                unit = (each.span, choice + each.text if kind.has_relations else choice)
                if found := own.get(unit):
                    found.count += 1
                else:
                    own[unit] = _Votes(each, voters)
        voters += 1

    def spelt(mention: Mention) -> Mention:
        label, span, text, codes, _ = mention
        return Mention(spellings.get(label, label), span, text, codes if kind.has_codes else ())

    def located(by_document: Mapping[str, Sequence[Mention]]) -> list[Located]:
        return [Located(name, spelt(each)) for name, rows in by_document.items() for each in rows]

    def suspect(name: str, found: _Votes) -> Suspect:
        beneath = (m for m in whole[name] if overlap_of(m.span, found.mention.span) or not kind.has_viewer)
        return Suspect(name, spelt(found.mention), found.count, list(map(spelt, beneath)), found.run)

    agreed = sorted(
        (-found.count, name, unit)
        for name, own in votes.items()
        for unit, found in own.items()
        if found.count >= max(2, voters // 2 + 1)
    )
    return Consensus(
        located(whole), located(hard), [suspect(name, votes[name][unit]) for _, name, unit in agreed]
    )


def gold_mentions(gold: Annotations, settings: Settings) -> list[Located]:
    """Give what recall is counted over."""
    return consensus_of(gold, (), settings, {}, leaders=0).whole


class _Judge:
    """Does what `as_scored` and `judge_run` do, but prepares the gold once for thousands of runs."""

    def __init__(self, gold: Annotations, settings: Settings, texts: Mapping[str, str]) -> None:
        self.gold, self.settings, self.texts = prepared(gold, settings, gold=True), settings, texts
        self.unmapped, self.namespaces = replace(settings, mapping={}), namespaces_in(self.gold)
        self.documents = list(documents_of(self.gold, self.gold.documents, self.unmapped, {}))

    def mistakes(self, run: Annotations) -> Iterator[tuple[str, Sequence[Mention], Sequence[Mention]]]:
        """Give each document's name, FNs and FPs."""
        kind = self.settings.kind
        gold, run = tell_apart(self.gold, prepared(run, self.settings, gold=False), self.namespaces)
        ready = self.documents if gold is self.gold else ()
        for pair in paired_documents(gold, run, self.unmapped, self.texts, ready):
            yield pair[0].name, *kind.mistakes(*next(kind.select(*pair)))
