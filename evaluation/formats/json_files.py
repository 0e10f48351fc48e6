"""JSON and JSON Lines, as Transformers, spaCy, Prodigy, doccano and Label Studio write them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..model.annotations import Annotations, Content, Mention, offsets_of
from ..model.limits import Limits
from ..model.patterns import lazy_pattern
from ..sources.columns import Column
from ..sources.finding_collector import Place
from ..sources.lines import read_text
from ..sources.paths import document_name, document_named, file_name
from ..sources.source import SourceFile
from .base import Format, Sample, id_lists
from .items import UNREADABLE_ITEM, UNSTORABLE, columns_of, read_items, settle_content, show
from .json_values import json_values
from .parsed import Parsed, numbered_name

_MENTION_KEYS = ("entities", "ents", "spans", "mentions", "label", "labels")
_KEYS = {
    Content.RANKINGS: ("codes", *_MENTION_KEYS),
    Content.CLASSES: ("label", "labels", "class", "prediction", "accept"),
}
_OPENS = lazy_pattern(r"""(?:\[\s*+)*+\{\s*+["'}]|\[\s*+[\[\]]""")
_TELLING = lazy_pattern(
    rb'"(?:start(?:_\w+)?|entities|ents|spans|mentions|labels?|codes?|result|text)"\s*:|":\s*\[\s*[\[\]]'
)
_SHAPES = (
    "a mapping of documents to their mentions, a mention that names its document, "
    "or an object with a document's `id` and `entities`"
)


class _Record(NamedTuple):
    """One document, or one of its mentions."""

    name: str
    """Empty if the file gives none."""
    text: str | None
    items: list[Any]
    fault: str = ""


class Json(Format):
    key = option = "json"
    title = "JSON"
    description = "JSON or JSON Lines"
    file_noun = "JSON file"
    contents = (Content.MENTIONS, Content.RANKINGS, Content.CLASSES)
    extension = ".json"
    likely_suffixes = (extension, ".jsonl", ".ndjson")
    holds_texts = lists_ids = True
    is_usual = False
    text_form = "its object's “text”"
    how_to_list_document = "give it an empty list"

    def recognises(self, sample: Sample) -> bool:
        """Take a file that wasn't given as the run only if it has a mention's keys: it may be a config."""
        is_named = sample.file.path.lower().endswith(self.likely_suffixes)
        if sample.is_expected:
            return is_named or bool(_OPENS.match(sample.start))
        return is_named and bool(_TELLING.search(sample.head.replace(b"\0", b"")))

    def is_one_document(self, sample: Sample) -> bool:
        return json.dumps(_stem(sample.file)) in sample.start

    def read(self, files: Sequence[SourceFile], parsed: Parsed) -> None:
        keys = _KEYS.get(parsed.settings.kind.reads[0], _MENTION_KEYS)
        for file in files:
            records = _records(parsed.text(file), file, parsed.limits, keys, gold=parsed.is_gold)
            for number, ((name, text, items, fault), place) in enumerate(records, start=1):
                name = name or (text and parsed.name_by_text(text)) or ""
                if fault or not (name or text):
                    reason = fault or f"{show(items[0] if items else {})} names no document. Give it an `id`"
                    parsed.findings.note(UNREADABLE_ITEM, place, reason)
                else:
                    read_items(items, name or numbered_name("document", number), parsed, place, text)
        settle_content(parsed)

    def read_texts(
        self, file: SourceFile, limits: Limits, *, alone: bool
    ) -> Iterator[tuple[str, str, Place]]:
        records = _records(read_text(file, limits), file, limits, _MENTION_KEYS, gold=True)
        for number, (record, place) in enumerate(records, start=1):
            if record.text is not None:
                yield record.name or numbered_name("document", number), record.text, place

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        return {"": "[\n" + ",\n".join(_lines(annotations, texts, gold=gold)) + "\n]\n"}


class JsonLines(Json):
    """Only another way to write it."""

    key = option = "jsonl"
    extension = ".jsonl"

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        return {"": "".join(f"{line}\n" for line in _lines(annotations, texts, gold=gold))}


def _stem(file: SourceFile) -> str:
    return document_name(file_name(file.path).rpartition(".")[0])


def _records(
    content: str, file: SourceFile, limits: Limits, keys: Sequence[str], *, gold: bool
) -> Iterator[tuple[_Record, Place]]:
    for value, place in json_values(content, file.path, limits):
        for each in value if isinstance(value, list) else [value]:
            if not isinstance(each, dict):
                yield _Record("", None, [], f"{show(each)} is not {_SHAPES}"), place
            elif isinstance(each.get("data"), dict):
                yield _label_studio_task(each, gold=gold), place
            elif _is_mapping(each):
                for name, items in each.items():
                    yield _Record(_name(name), None, items if isinstance(items, list) else [items]), place
            else:
                yield _record(each, keys), place


def _is_mapping(value: dict[str, Any]) -> bool:
    """Whether its keys are the names of documents."""
    known = (Column.DOCUMENT, Column.TEXT, Column.START)
    return not any(key in value for key in _MENTION_KEYS) and (
        len(value) > 100 or not any(column in columns_of(value) for column in known)
    )


def _record(value: dict[str, Any], keys: Sequence[str]) -> _Record:
    columns = columns_of(value)
    name, text = _name(value.get(columns.get(Column.DOCUMENT, ""))), _text(value.get("text"))
    if value.get("answer", "accept") != "accept":
        return _Record(
            name, text, [], f"the answer for {name or show(text)} isn't “accept”. Remove it, or accept it"
        )
    lists = [each for key in keys if isinstance(each := value.get(key), list) and Column.START not in columns]
    if isinstance(groups := value.get("spans"), dict):
        lists += [[item for group in groups.values() if isinstance(group, list) for item in group]]
    if lists:
        return _Record(name, text, next(filter(None, lists), []))
    is_item = columns.keys() - {Column.DOCUMENT, Column.TEXT}
    if keys is _KEYS[Content.CLASSES]:
        return _Record(name, text, [value[key] for key in keys if value.get(key) is not None][:1])
    return _Record(name, None, [value]) if is_item else _Record(name, text, [])


def _label_studio_task(task: dict[str, Any], *, gold: bool) -> _Record:
    """Read a task. If it has both, a gold is its annotation and a run its prediction."""
    data = task["data"]
    name = _name(data.get(columns_of(data).get(Column.DOCUMENT, ""), task.get("id")))
    text, sides = _text(data.get("text")), [task.get("annotations"), task.get("predictions")]
    try:
        versions: list[Any] = next(filter(None, sides if gold else reversed(sides)), [])
        if len(versions := [each for each in versions if not each.get("was_cancelled")]) > 1:
            return _Record(name, text, [], f"{name} has {len(versions)} annotations or predictions. Keep one")
        values = [each["value"] for version in versions for each in version["result"] if "value" in each]
        labelled = [each | {"labels": label} for each in values for label in each.get("labels", ())]
        return _Record(
            name, text, labelled or [label for each in values for label in each.get("choices", ())]
        )
    except (AttributeError, KeyError, TypeError):
        return _Record(name, text, [], f"the task {name} isn't laid out as Label Studio exports one")


def _name(value: object) -> str:
    return document_named(value.strip()) if isinstance(value, str) else ""


def _text(value: object) -> str | None:
    return UNSTORABLE.sub("\ufffd", str(value)) if isinstance(value, str) else None


def _lines(annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> Iterator[str]:
    for name in [*annotations.mentions] or annotations.rankings:
        document: dict[str, Any] = {"id": name} | ({"text": texts[name]} if name in texts else {})
        mentions = annotations.mentions.get(name, [])
        if name not in annotations.mentions:
            document["codes"] = annotations.rankings[name]
        elif mentions and not mentions[0].span:
            document["label"] = mentions[0].label
        else:
            document["entities"] = [
                _entity(each, ids) for each in mentions for ids in id_lists(each, gold=gold)
            ]
        yield json.dumps(document, ensure_ascii=False)


def _entity(mention: Mention, ids: Sequence[str]) -> dict[str, object]:
    (start, end), *more = mention.span
    entity: dict[str, object] = {"span": offsets_of(mention.span)} if more else {"start": start, "end": end}
    fields = {"label": mention.label, "text": mention.text} | (
        {"codes": ids} if ids[1:] else {"code": "".join(ids)}
    )
    return entity | {key: value for key, value in fields.items() if value}
