"""NER and Norm."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from itertools import chain

from ..matching.selection import select_mentions, without_code
from ..metrics.formulas import macro_f1
from ..model.annotations import Annotations, Mention, text_at
from ..model.labels import scored_label
from ..model.result import ALL, Counts, Result, Scores, summarise, variant_name
from ..model.settings import Kind, Settings
from .rule_sets import RULE_SETS

Sides = dict[str, tuple[list[Mention], list[Mention]]]
"""Each document's gold and predicted mentions."""


def score_mentions(
    gold: Annotations, run: Annotations, settings: Settings, texts: Mapping[str, str]
) -> Result:
    documents = gold.documents
    expected = select_mentions(gold, documents, settings)
    predicted = select_mentions(run, documents, settings)
    sides = {document: (expected[document], predicted[document]) for document in documents}

    scores, counts = {}, {}
    scores[ALL], counts[ALL] = _score(sides, settings, texts)
    for code in settings.without if settings.kind == Kind.NORM else ():
        rest = {name: (without_code(a, code), without_code(b, code)) for name, (a, b) in sides.items()}
        scores[variant_name(code)], counts[variant_name(code)] = _score(rest, settings, texts)

    names = _label_names(gold, run, settings)
    if len(names) == 1:
        labels = {name: dict(scores[ALL]) for name in names.values()}
    else:
        parts = _split_by_label(sides)
        labels = {name: _score(parts[key], settings, texts)[0] for key, name in names.items()}
    return Result(scores, labels, documents, counts)


def _score(sides: Sides, settings: Settings, texts: Mapping[str, str]) -> tuple[Scores, list[Counts]]:
    rules = RULE_SETS[settings.rules]
    is_ner = settings.kind == Kind.NER

    def macro_class(mention: Mention, text: str | None) -> Hashable:
        return text_at(mention, text) if is_ner else rules.code_class(mention)

    rows = []
    tp: list[Hashable] = []
    fp: list[Hashable] = []
    fn: list[Hashable] = []
    for document, (gold, run) in sides.items():
        row, matching = rules.count_mentions(gold, run, settings)
        rows.append(row)
        text = texts.get(document)
        tp += [macro_class(found if is_ner else prediction, text) for found, prediction in matching.hits]
        fp += [macro_class(prediction, text) for prediction in matching.spurious]
        fn += [macro_class(mention, text) for mention in matching.missed]
    macro = (macro_f1 if is_ner else rules.macro_over_codes)(Counter(tp), Counter(fp), Counter(fn))
    return summarise(rows, settings.kind) | {"macro_f1": macro}, rows


def _label_names(gold: Annotations, run: Annotations, settings: Settings) -> dict[str, str]:
    """The name to show for each scored label's key: the settings' spelling, else the gold's or the run's."""
    resolve = scored_label(settings)
    spellings = settings.labels or chain.from_iterable(
        sorted({mention.label for name in gold.documents for mention in side.get(name, ())})
        for side in (gold.mentions, run.mentions)
    )
    names: dict[str, str] = {}
    for label in spellings:
        if (key := resolve(label)) is not None:
            names.setdefault(key, label)
    return names


def _split_by_label(sides: Sides) -> dict[str, Sides]:
    parts: dict[str, Sides] = defaultdict(lambda: defaultdict(lambda: ([], [])))
    for document, (gold, run) in sides.items():
        for mention in gold:
            parts[mention.label][document][0].append(mention)
        for mention in run:
            parts[mention.label][document][1].append(mention)
    return parts
