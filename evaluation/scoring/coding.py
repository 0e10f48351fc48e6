"""Coding: each document's ranked codes against its set of gold codes."""

from ..matching.selection import document_codes, scored_ranking
from ..model.annotations import Annotations
from ..model.ids import code_key
from ..model.labels import scored_label
from ..model.result import Counts, Result, variant_name
from ..model.settings import Settings
from .rule_sets import RULE_SETS


def score_rankings(gold: Annotations, run: Annotations, settings: Settings) -> Result:
    rules = RULE_SETS[settings.rules]
    resolve = scored_label(settings)
    documents = gold.documents
    rows: dict[str | None, list[Counts]] = {without: [] for without in (None, *settings.without)}
    # One document at a time, so that a run of millions of rows is never copied.
    for document in documents:
        relevant = set(document_codes(gold, document, resolve))
        predicted = document_codes(run, document, resolve)
        for without, counts in rows.items():
            left = relevant if without is None else relevant - {code_key(without)}
            counts.append(rules.count_codes(left, scored_ranking(predicted, settings, without)))
    variants = {variant_name(without): counts for without, counts in rows.items()}
    scores = {name: rules.summarise_codes(counts) for name, counts in variants.items()}
    return Result(scores, {}, documents, variants)
