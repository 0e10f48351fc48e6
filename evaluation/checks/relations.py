"""Give each relation its two arguments, from its own file's mentions or the given ones."""

from collections import Counter

from ..formats.parsed import Parsed, ParsedDocument
from ..model.annotations import Mention, Relation
from ..model.outcomes import code_alone
from ..model.wording import quote
from ..sources.finding_collector import Problem

_UNKNOWN = Problem(
    "unknown-argument",
    "relation is",
    "relations are",
    "{count} left out for naming a mention that the document doesn't have, here {first}. Check the ids.",
)
_UNKNOWN_IN_GOLD = _UNKNOWN._replace(
    one="relation names",
    many="relations name",
    message="{count} a mention that the document doesn't have, here {first}. Check the ids and the mentions.",
    refuses=True,
)
_EVENT = _UNKNOWN._replace(message="{count} left out for having an event as an argument, here {first}.")
_REUSED = Problem(
    "reused-id", "id is", "ids are", "{count} used for two mentions, here {first}. Give each its own.", True
)


def resolve_links(name: str, document: ParsedDocument, parsed: Parsed) -> list[int]:
    """Fill in the document's relations, and give the number of each one's link."""
    check_ids(document, parsed)
    entities = document.entities()
    # A gold has its own mentions or the given ones. A run may add to those.
    if parsed.given and not (parsed.is_gold and parsed.has_mentions):
        entities = {key: _argument(each) for key, each in parsed.given.get(name, {}).items()} | entities
    resolved = []
    for number, (label, *arguments, is_directed, place) in enumerate(document.links):
        found = [each if isinstance(each, Mention) else entities.get(str(each)) for each in arguments]
        if found[0] and found[1]:
            document.relations.append(Relation(label, found[0], found[1], is_directed))
            resolved.append(number)
        else:
            key = str(arguments[found.index(None)])
            problem = _EVENT if key[:1] == "E" else _UNKNOWN_IN_GOLD if parsed.is_gold else _UNKNOWN
            parsed.findings.note(problem, place, f"{quote(key)} in {name}")
    return resolved


def _argument(given: Mention) -> Mention:
    """Let a given mention stand for its code. It has one only if the relations are between ids."""
    return code_alone(given.codes[0]) if given.codes else given


def check_ids(document: ParsedDocument, parsed: Parsed) -> None:
    """Refuse an id that stands for two different mentions."""
    uses = Counter(key for key, _ in set(zip(document.ids, document.mentions, strict=False)))
    for key in sorted(key for key in uses if uses[key] > 1):
        parsed.findings.note(_REUSED, document.place(document.ids.index(key)), quote(key))
