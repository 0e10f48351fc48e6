"""The silver standard: several teams' predictions on documents without gold, merged by vote."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..formats.brat_writing import brat_text
from ..matching.preparation import prepared
from ..matching.selection import document_codes, documents_of, scored_ranking
from ..model.annotations import Annotations, Mention, Span, text_at
from ..model.ids import cached_code_key, is_valid
from ..model.kind import Kind
from ..model.labels import label_spellings
from ..model.outcomes import code_alone
from ..model.settings import Settings


class Elected(NamedTuple):
    mention: Mention
    """In Coding it has one code and nothing else."""
    support: int
    """The number of runs that voted for it."""


Silver = dict[str, list[Elected]]
_Ballots = dict[tuple[Span, str], list[str]]
"""For each span and label or code of one document, the label that each of its voters gave it."""


def vote(
    runs: Iterable[Annotations], settings: Settings, texts: Mapping[str, str], *, threshold: int
) -> Silver:
    """Find what at least `threshold` runs predict in each of the texts. Give it one run for each team.

    A run has one vote for each label and span (NER), span and valid code (Norm) or valid code (Coding).
    Spans must be equal. Of the codes that pass on one span, the best supported stays (ties: the smallest).
    """
    if threshold < 1:
        raise ValueError(f"`threshold` is {threshold}, and must be at least 1.")
    runs = (prepared(run, settings, gold=False) for run in runs)
    if not settings.kind.has_spans:
        return _vote_on_codes(runs, settings, texts, threshold)
    ballots: dict[str, _Ballots] = {document: defaultdict(list) for document in sorted(texts)}
    spellings: dict[str, str] = {}
    for run in runs:
        spellings = label_spellings(settings, run) | spellings
        for each in documents_of(run, filter(run.mentions.get, ballots), settings, {}):
            for unit, label in dict(_choices(each.mentions, settings)).items():
                ballots[each.name][unit].append(label)

    def elected(document: str) -> list[Elected]:
        units, winners = ballots.pop(document), dict[tuple[Span, str], Elected]()
        passed = sorted((-len(labels), unit) for unit, labels in units.items() if len(labels) >= threshold)
        text = texts[document] if passed else ""
        for _, (span, choice) in passed:
            if not all(start < end <= len(text) for start, end in span):
                continue
            labels = sorted(units[span, choice])
            place, codes = ((span, ""), (choice,)) if settings.kind.has_codes else ((span, choice), ())
            mention = Mention(
                spellings[max(labels, key=labels.count)], span, text_at(Mention("", span), text), codes
            )
            winners.setdefault(place, Elected(mention, len(labels)))
        return [winners[place] for place in sorted(winners)]

    return {document: elected(document) for document in list(ballots)}


def silver_files(silver: Silver, kind: Kind) -> Iterator[tuple[str, str]]:
    """Give each file's name and text: Brat with a `Support` attribute on each mention, or Coding's table."""
    if not kind.has_spans:
        rows = (
            f"{document}\t{mention.codes[0]}\t{support}\n"
            for document, elected in silver.items()
            for mention, support in elected
        )
        yield "silver.tsv", "file\tcode\tsupport\n" + "".join(rows)
        return
    for document, elected in silver.items():
        mentions = brat_text(mention for mention, _ in elected)
        supports = (f"A{n}\tSupport T{n} {support}\n" for n, (_, support) in enumerate(elected, start=1))
        yield f"{document}.ann", mentions + "".join(supports)


def _choices(mentions: Iterable[Mention], settings: Settings) -> Iterator[tuple[tuple[Span, str], str]]:
    for label, span, _, codes, _ in sorted(mentions):
        if not settings.kind.has_codes:
            yield (span, label), label
        else:
            keys = map(cached_code_key, codes)
            yield from (((span, key), label) for key in keys if is_valid(key, settings.valid_codes))


def _vote_on_codes(
    runs: Iterable[Annotations], settings: Settings, texts: Mapping[str, str], threshold: int
) -> Silver:
    votes: dict[str, Counter[str]] = {document: Counter() for document in sorted(texts)}
    for run in runs:
        for each in documents_of(run, votes, settings, {}):
            votes[each.name].update(scored_ranking(document_codes(each), settings, None))
    return {
        document: [
            Elected(code_alone(code), counts[code])
            for code in sorted(counts, key=lambda code: (-counts[code], code))
            if counts[code] >= threshold
        ]
        for document, counts in votes.items()
    }
