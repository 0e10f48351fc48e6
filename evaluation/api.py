"""The public functions. Each takes paths or Python objects, and raises `Refused` if they can't be read."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .checks.labels import check_other_labels
from .inputs import (
    Codes,
    ColumnNames,
    IdMapping,
    StrPath,
    Texts,
    existing_path,
    load_codes,
    load_mapping,
    load_mentions,
    load_texts,
    strings,
)
from .kinds import KINDS
from .matching.selection import gold_codes
from .model.annotations import Annotations, Entities, Mention, Relation
from .model.document import Document
from .model.findings import Finding, Refused
from .model.ids import code_key
from .model.labels import labels_in
from .model.metric import Metric, PluginError
from .model.result import Result
from .model.settings import Rules, Settings, Spans
from .plugins import Metrics, load_metrics
from .reading import open_gold, open_source, read_run
from .reading.objects import Data, read_gold_data, read_run_data
from .rules import why_invalid
from .scoring import score_run
from .sources.columns import parse_columns

__all__ = [
    "Document",
    "Finding",
    "LoadedGold",
    "Mention",
    "Metric",
    "PluginError",
    "Refused",
    "Relation",
    "Result",
    "check",
    "load_gold",
    "score",
]

METASTASIS = "8000/6"
"""The code that Cantemist's results are also reported without."""

Choice = TypeVar("Choice", bound=str)


@dataclass(frozen=True, repr=False)
class LoadedGold:
    """A gold that is read and checked, with what it is scored for."""

    annotations: Annotations
    texts: Mapping[str, str]
    warnings: tuple[Finding, ...]
    settings: Settings

    def __repr__(self) -> str:
        return f"<LoadedGold for {self.settings.kind}, {len(self.annotations.documents)} documents>"


def load_gold(
    gold: StrPath | Data,
    kind: str,
    *,
    texts: Texts | None = None,
    codes: Codes | None = None,
    labels: str | Iterable[str] = (),
    aliases: Mapping[str, str] | None = None,
    mapping: IdMapping | None = None,
    skip_discontinuous: bool = False,
    all_labels: bool = False,
    trust_offsets: bool = False,
    gold_columns: ColumnNames = (),
    mentions: StrPath | None = None,
    undirected: bool = False,
) -> LoadedGold:
    """Read a gold once, to score many runs against it.

    `kind` is "ner", "norm", "coding", "linking", "relations" or "classification".
    `texts` default to those beside the gold, and `labels` to the gold's.
    `codes` is the list of valid codes, and `aliases` gives labels other names: {"organism": "species"}.
    `mapping` takes ids of another vocabulary to the scored one, in gold and run: a table, or a dict.
    With `all_labels`, a label that the gold lacks is scored too. With `trust_offsets`, a gold mention whose
    text isn't what stands at its offsets gets a warning, and no refusal.
    `gold_columns` names a table's columns. `mentions` holds those that a table of relations names by id.
    With `undirected`, no relation has a direction.
    """
    settings = load_settings(kind, codes, labels, aliases, mapping, skip_discontinuous, undirected)
    if mentions is not None and not settings.kind.has_relations:
        raise ValueError("Only a gold of relations takes `mentions`. In Linking they are the gold's own.")
    if all_labels and settings.labels:
        raise ValueError("Give `labels` or `all_labels`, and not both.")
    given = None if texts is None else load_texts(texts)
    entities = load_mentions(mentions, given or {}, trust_offsets=trust_offsets)
    options: dict[str, Any] = {"trust_offsets": trust_offsets, "mentions": entities}
    if isinstance(gold, Mapping):
        read = read_gold_data(gold, settings, given or {}, **options)
    else:
        read = open_gold(
            existing_path(gold, "gold"), settings, texts=given, columns=parse_columns(gold_columns), **options
        )
    if not settings.labels and not all_labels:
        settings = replace(settings, labels=tuple(labels_in(read.annotations)))
    return LoadedGold(_with_given(read.annotations, entities), read.texts, read.warnings, settings)


def _with_given(gold: Annotations, given: Entities | None) -> Annotations:
    """Let runs name the given mentions, whose ids a gold may lack. Relations between ids need its codes."""
    if not given or gold.relates_ids:
        return gold
    return replace(gold, entities=gold.entities | given)


def score(
    gold: StrPath | Data | LoadedGold,
    run: StrPath | Data,
    kind: str | None = None,
    *,
    texts: Texts | None = None,
    codes: Codes | None = None,
    labels: str | Iterable[str] = (),
    aliases: Mapping[str, str] | None = None,
    mapping: IdMapping | None = None,
    skip_discontinuous: bool = False,
    all_labels: bool = False,
    trust_offsets: bool = False,
    gold_columns: ColumnNames = (),
    mentions: StrPath | None = None,
    undirected: bool = False,
    without: str | Iterable[str] | None = None,
    rules: str = Rules.STANDARD,
    spans: str = Spans.EXACT,
    max_depth: int | None = None,
    metrics: Metrics = (),
    plugins: StrPath | Iterable[StrPath] = (),
    columns: ColumnNames = (),
    any_label: bool = False,
) -> Result:
    """Score a run. The arguments from `kind` to `undirected` are those of `load_gold`.

    Norm and Coding are scored once more without each code of `without` that the gold holds (by default,
    8000/6). `spans` is "exact", "near" or "nested". `max_depth` cuts each ranking of a Coding run.
    `metrics` adds figures, each a key or a `Metric`, and `plugins` adds those of Python files.
    `columns` names those of the run's table. With `any_label`, `labels` select only in the gold.
    """
    if max_depth is not None and max_depth < 1:
        raise ValueError(f"`max_depth` is {max_depth}, and must be at least 1.")
    options: dict[str, Any] = {
        **{"texts": texts, "codes": codes, "labels": labels, "aliases": aliases, "mapping": mapping},
        **{
            "skip_discontinuous": skip_discontinuous,
            "all_labels": all_labels,
            "trust_offsets": trust_offsets,
        },
        **{"gold_columns": gold_columns, "mentions": mentions, "undirected": undirected},
    }
    if not isinstance(gold, LoadedGold):
        gold = load_gold(gold, _choice("kind", KINDS.values(), kind), **options)
    elif kind is not None and _choice("kind", KINDS.values(), kind) != gold.settings.kind:
        raise ValueError(f"This gold was loaded for {gold.settings.kind}. Load it again for {kind}.")
    elif texts is not None or codes is not None or any(options.values()):
        raise ValueError(
            f"Give {', '.join(f'`{name}`' for name in options)} to `load_gold`: a loaded gold keeps them."
        )
    settings = scoring_settings(gold, without=without, rules=rules, spans=spans, max_depth=max_depth)
    asked = load_metrics(metrics, plugins, settings.kind)
    settings = replace(settings, metrics=asked, columns=parse_columns(columns), any_label=any_label)
    return read_and_score(gold, run, settings)[1]


def scoring_settings(
    gold: LoadedGold,
    *,
    without: str | Iterable[str] | None,
    rules: str,
    spans: str,
    max_depth: int | None = None,
) -> Settings:
    """Give the gold's settings with the choices of `score`, or `ValueError` if they define no score."""
    settings = replace(
        gold.settings,
        rules=_choice("rules", Rules, rules),
        spans=_choice("spans", Spans, spans),
        max_depth=max_depth,
    )
    if without is None:
        without = () if settings.rules == Rules.HUNFLAIR2_2024 else METASTASIS
    settings = replace(settings, without=strings(without, "without"))
    if reason := why_invalid(settings):
        raise ValueError(reason)
    held = gold_codes(gold.annotations, settings)
    return replace(settings, without=tuple(code for code in settings.without if code_key(code) in held))


def read_and_score(
    gold: LoadedGold, run: StrPath | Data, settings: Settings, skipped: Container[str] = ()
) -> tuple[Annotations, Result]:
    documents = {name: gold.texts.get(name) for name in gold.annotations.documents}
    given = settings.kind.mentions_to_give(gold.annotations, settings) or None
    predictions, warnings = _read(run, settings, documents, given, released=False)
    warnings += check_other_labels(gold.annotations, predictions, settings)
    return predictions, replace(
        score_run(gold.annotations, predictions, settings, gold.texts, skipped=skipped), warnings=warnings
    )


def check(
    run: StrPath | Data,
    texts: Texts,
    kind: str,
    *,
    codes: Codes | None = None,
    labels: str | Iterable[str] = (),
    aliases: Mapping[str, str] | None = None,
    mapping: IdMapping | None = None,
    skip_discontinuous: bool = False,
    columns: ColumnNames = (),
    mentions: StrPath | None = None,
    undirected: bool = False,
    any_label: bool = False,
) -> tuple[Finding, ...]:
    """Give the warnings that a run would get, worked out from the released texts and `mentions` alone."""
    settings = load_settings(kind, codes, labels, aliases, mapping, skip_discontinuous, undirected)
    settings, released = (
        replace(settings, columns=parse_columns(columns), any_label=any_label),
        load_texts(texts),
    )
    return _read(run, settings, released, load_mentions(mentions, released), released=True)[1]


def _read(
    run: StrPath | Data,
    settings: Settings,
    documents: Mapping[str, str | None],
    given: Entities | None,
    *,
    released: bool,
) -> tuple[Annotations, tuple[Finding, ...]]:
    if isinstance(run, Mapping):
        return read_run_data(run, settings, documents, given)
    with open_source(existing_path(run, "run")) as source:
        checked = read_run(source, settings, documents, released=released, given=given)
    return checked.annotations, checked.warnings


def load_settings(
    kind: str,
    codes: Codes | None,
    labels: str | Iterable[str],
    aliases: Mapping[str, str] | None,
    mapping: IdMapping | None,
    skip_discontinuous: bool,
    undirected: bool,
) -> Settings:
    return Settings(
        _choice("kind", KINDS.values(), kind),
        strings(labels, "labels"),
        dict(aliases or {}),
        load_codes(codes),
        skip_discontinuous=skip_discontinuous,
        mapping=load_mapping(mapping),
        undirected=undirected,
    )


def _choice(name: str, choices: Iterable[Choice], value: str | None) -> Choice:
    by_key = {str(each): each for each in choices}
    if str(value).lower() not in by_key:
        raise ValueError(f"`{name}` is {value!r}, and must be one of: {', '.join(by_key)}.")
    return by_key[str(value).lower()]
