"""From a gold and a run, both already read, to scores."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from .matching.preparation import as_scored
from .matching.selection import paired_documents
from .metrics import metrics_of
from .metrics.counting import CountTable
from .model.annotations import Annotations, Mention
from .model.document import Document
from .model.labels import label_spellings
from .model.result import ALL, Counts, Result, variant_name
from .model.settings import Settings
from .rules import kind_under_rules, why_invalid

SCORER_VERSION: int = 2
"""Raise it with any change to reading or scoring that can give a stored run another score."""


def score_run(
    gold: Annotations, run: Annotations, settings: Settings, texts: Mapping[str, str] | None = None
) -> Result:
    """Score the gold's documents, and no others."""
    if reason := why_invalid(settings):
        raise ValueError(reason)
    kind = kind_under_rules(settings)
    gold, run, settings = as_scored(gold, run, replace(settings, kind=kind))
    gold, run = kind.prepare(gold, settings), kind.prepare(run, settings)
    new_table = partial(CountTable, metrics_of(kind).values())
    tables = {variant_name(without): new_table() for without in settings.variants}
    labels = label_spellings(settings, gold, run.only(gold.documents)) if kind.has_spans else {}
    label_tables = {key: new_table() for key in labels} if len(labels) > 1 else {}
    for documents in paired_documents(gold, run, settings, texts or {}):
        variants = dict(zip(map(variant_name, settings.variants), kind.select(*documents), strict=True))
        for name, table in tables.items():
            table.add(*variants[name])
        for key, parts in _by_label(*variants[ALL]) if label_tables else ():
            label_tables[key].add(*parts)

    columns = {name: table.columns() for name, table in tables.items()}
    scores = {name: table.scores() for name, table in tables.items()}
    return Result(
        scores,
        labels={
            name: label_tables[key].scores() if label_tables else dict(scores[ALL])
            for key, name in labels.items()
        },
        documents=gold.documents,
        counts={name: Counts.rows_of(each) for name, each in columns.items()},
        columns=columns,
    )


def _by_label(gold: Document, run: Document) -> Iterator[tuple[str, tuple[Document, Document]]]:
    """Split a document by the labels that either side has in it."""
    parts: dict[str, tuple[list[Mention], list[Mention]]] = defaultdict(lambda: ([], []))
    for side, document in enumerate((gold, run)):
        for mention in document.mentions:
            parts[mention.label][side].append(mention)
    for label, (expected, predicted) in parts.items():
        yield label, (replace(gold, mentions=expected), replace(run, mentions=predicted))
