"""BioC, as XML or JSON: documents of passages, whose annotations count offsets through the whole document."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..model.annotations import Annotations, Mention
from ..model.ids import ids_in_list
from ..model.labels import label_key
from ..model.limits import Limits
from ..model.patterns import lazy_pattern
from ..model.wording import refusal
from ..sources.cells import is_offset, offset
from ..sources.finding_collector import Place
from ..sources.lines import read_text
from ..sources.paths import document_named, file_name
from ..sources.source import SourceFile
from .base import Format, Loss, Sample, changed_codes, id_lists
from .items import UNREADABLE_ITEM, UNSTORABLE, read_items
from .json_values import json_values
from .parsed import Parsed

_ID_INFONS = ("identifier", "conceptid", "code", "mesh", "ncbigene", "ncbitaxonomy", "cui")
_FIRST_ID = lazy_pattern(r'<id>\s*+([^<]*+)</id>|"id"\s*+:\s*+"?([^",]*+)')
_NOT_BIOC = "isn't laid out as BioC: a document has an id and passages, each with its offset and annotations"
_LONGEST_GAP = 1000
"""Between two passages. A gap is filled with spaces, so it bounds what a small file can make of itself."""


class BiocXml(Format):
    key = option = "bioc"
    title = "BioC"
    description = "a BioC file"
    file_noun = "BioC file"
    extension = ".xml"
    likely_suffixes: tuple[str, ...] = (extension, ".bioc")
    holds_texts = lists_ids = True
    is_usual = False
    text_form = "its passages' text"
    how_to_list_document = "give it a file without annotations"

    def recognises(self, sample: Sample) -> bool:
        return sample.start.startswith("<") and "<collection" in sample.start

    def is_one_document(self, sample: Sample) -> bool:
        match = _FIRST_ID.search(sample.start)
        return bool(match) and file_name(sample.file.path).startswith(f"{match and (match[1] or match[2])}.")

    def read(self, files: Sequence[SourceFile], parsed: Parsed) -> None:
        for file in files:
            for document, place in self._documents(file, parsed.text(file), parsed.limits):
                try:
                    name, parts = _name(document), list(_parts(document))
                    items = [
                        (_item(each), each.get("line"))
                        for part in parts
                        for each in part.get("annotations") or ()
                    ]
                except (AttributeError, KeyError, TypeError, ValueError):
                    parsed.findings.note(UNREADABLE_ITEM, place, f"a document {_NOT_BIOC}")
                    continue
                if any(part.get("relations") for part in parts):
                    parsed.note_unread("relation", place)
                read_items([], name, parsed, place)
                for item, line in items:
                    read_items(
                        [item], name, parsed, place._replace(line=line) if type(line) is int else place
                    )

    def read_texts(
        self, file: SourceFile, limits: Limits, *, alone: bool
    ) -> Iterator[tuple[str, str, Place]]:
        for document, place in self._documents(file, read_text(file, limits), limits):
            try:
                if text := _text(document):
                    yield _name(document), text, place
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                message = f"A document's passages overlap, lie far apart, or it {_NOT_BIOC}."
                raise refusal(UNREADABLE_ITEM.kind, message, *place) from error

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        from .bioc_xml import xml_of

        return {"": xml_of(_collection(annotations, texts, gold=gold))}

    def losses(self, annotations: Annotations, texts: Mapping[str, str]) -> Iterator[Loss]:
        from .bioc_xml import UNWRITABLE

        yield changed_codes(annotations, self.title)
        message = "XML can't hold some control characters, which become spaces in {count}: {cases}."
        names = [name for name, text in texts.items() if self.extension == ".xml" and UNWRITABLE.search(text)]
        yield Loss("control-characters", "text", message, names)

    def _documents(self, file: SourceFile, content: str, limits: Limits) -> Iterator[tuple[Any, Place]]:
        from .bioc_xml import documents_in_xml  # Every command loads the formats, and few need XML.

        return documents_in_xml(content, file.path, limits)


class BiocJson(BiocXml):
    key = option = "bioc-json"
    extension = ".json"
    likely_suffixes = (extension, ".jsonl")

    def recognises(self, sample: Sample) -> bool:
        return sample.start.startswith(("{", "[")) and bool(re.search(r'"passages"\s*:', sample.start))

    def write(self, annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, str]:
        return {"": json.dumps(_collection(annotations, texts, gold=gold), ensure_ascii=False) + "\n"}

    def _documents(self, file: SourceFile, content: str, limits: Limits) -> Iterator[tuple[Any, Place]]:
        for value, place in json_values(content, file.path, limits):
            for each in value if isinstance(value, list) else [value]:
                listed = isinstance(each, dict) and each.get("documents", each.get("PubTator3"))
                yield from (
                    (document, place) for document in (listed if isinstance(listed, list) else [each])
                )


def _name(document: Mapping[str, Any]) -> str:
    if not (name := document_named(document["id"].strip())):
        raise ValueError
    return name


def _parts(document: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Give all that may hold annotations: the document, its passages and their sentences."""
    yield document
    for passage in document.get("passages") or ():
        yield passage
        yield from passage.get("sentences") or ()


def _text(document: Mapping[str, Any]) -> str:
    """Put each passage at its offset. Before it stand a line break and as many spaces as it takes."""
    pieces, length = [], 0
    for passage in document.get("passages") or ():
        for part in [passage] if passage.get("text") else passage.get("sentences") or ():
            gap, text = _number(part["offset"]) - length, part.get("text") or ""
            if not 0 <= gap <= _LONGEST_GAP:
                raise ValueError
            pieces += ["\n".ljust(gap)[:gap], text]
            length += gap + len(text)
    return UNSTORABLE.sub("\ufffd", "".join(pieces))


def _number(value: str) -> int:
    if not is_offset(value):
        raise ValueError
    return offset(value)


def _item(annotation: Mapping[str, Any]) -> dict[str, Any]:
    infons = {label_key(key): value for key, value in (annotation.get("infons") or {}).items()}
    places = [(_number(each["offset"]), _number(each["length"])) for each in annotation["locations"]]
    ids = next((infons[key] for key in _ID_INFONS if infons.get(key)), "")
    item = {"span": [(start, start + length) for start, length in places], "text": annotation.get("text")}
    return item | {"codes": ids_in_list(str(ids))} | ({"label": infons["type"]} if "type" in infons else {})


def _collection(annotations: Annotations, texts: Mapping[str, str], *, gold: bool) -> dict[str, Any]:
    documents = []
    for name, mentions in annotations.mentions.items():
        rows = [(mention, ids) for mention in mentions for ids in id_lists(mention, gold=gold)]
        listed = [_annotation(str(number), *row) for number, row in enumerate(rows)]
        passage = {
            "infons": {},
            "offset": 0,
            "text": texts.get(name, ""),
            "sentences": [],
            "annotations": listed,
            "relations": [],
        }
        documents.append({"id": name, "infons": {}, "passages": [passage], "relations": []})
    return {"source": "", "date": "", "key": "", "infons": {}, "documents": documents}


def _annotation(key: str, mention: Mention, ids: Sequence[str]) -> dict[str, Any]:
    infons = {"type": mention.label, "identifier": ",".join(ids)}
    return {
        "id": key,
        "infons": {name: value for name, value in infons.items() if value},
        "text": mention.text,
        "locations": [{"offset": start, "length": end - start} for start, end in mention.span],
    }
