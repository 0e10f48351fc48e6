"""When two labels are the same, and which of them are scored."""

from collections.abc import Callable
from functools import cache
from itertools import chain

from .annotations import Annotations
from .patterns import lazy_pattern
from .settings import Settings

_MINUS = lazy_pattern(r"-\.?[0-9]")


def label_key(label: str) -> str:
    """Give the key that a label compares by. Labels compare without regard to case, spaces, `-` and `_`.

    A minus sign stays, so that the classes -1 and 1 are two.
    """
    sign = "-" if label[:1] == "-" and _MINUS.match(label) else ""
    return sign + "".join(label.split()).replace("_", "").replace("-", "").casefold()


def scored_label(settings: Settings) -> Callable[[str], str | None]:
    """Give a function that gives the label's key, or None if the subtrack doesn't score it.

    A coded mention may have no label, and is then always scored.
    """
    aliases = {label_key(alias): label_key(label) for alias, label in settings.aliases.items()}
    scored = {aliases.get(key, key) for key in map(label_key, settings.labels)}

    @cache
    def resolve(label: str) -> str | None:
        key = aliases.get(label_key(label), label_key(label))
        return key if not scored or key in scored or not label else None

    return resolve


def labels_in(annotations: Annotations) -> list[str]:
    return sorted({each.label for rows in annotations.labelled.values() for each in rows} - {""})


def label_spellings(settings: Settings, *sides: Annotations) -> dict[str, str]:
    """Give how to write each scored label's key: as the settings do, or else the first side that has it."""
    resolve = scored_label(settings.for_run)
    used = map(labels_in, sides[-1:] if settings.labels else sides)
    spellings: dict[str, str] = {}
    for label in chain(settings.labels, *([] if settings.for_run.labels else used)):
        if (key := resolve(label)) is not None:
            spellings.setdefault(key, label)
    return spellings
