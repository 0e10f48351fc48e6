"""When two codes are the same."""

import re
from collections.abc import Iterable, Mapping, Set

_COMPOSITE = re.compile(r"[+|]")
_NAMESPACE = re.compile(r"(^|[+|])[^:+|]*+:")


def code_key(code: str) -> str:
    """Codes compare without regard to case, and the parts of a composite in any order."""
    return "+".join(sorted(part.strip() for part in _COMPOSITE.split(code.upper())))


def is_valid(key: str, valid_codes: Set[str] | None) -> bool:
    """Whether a code, as `code_key` gives it, is in the list. A composite is if all its parts are."""
    return valid_codes is None or key in valid_codes or all(part in valid_codes for part in key.split("+"))


def without_namespace(code: str) -> str:
    """`MESH:D008175` is `D008175`. Each part of a composite loses its own."""
    return _NAMESPACE.sub(r"\1", code).strip() if ":" in code else code.strip()


def mapping_of(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    """Each old id's key, with its new ids in the order given. All lose their namespace."""
    targets: dict[str, dict[str, None]] = {}
    for old, new in pairs:
        if bare := without_namespace(new):
            targets.setdefault(code_key(without_namespace(old)), {})[bare] = None
    return {old: tuple(new) for old, new in targets.items()}


def mapped(code: str, mapping: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    """The ids that a code stands for under a mapping: itself, less its namespace, if it has no row.

    A composite without a row of its own takes the first id of each part.
    """
    bare = without_namespace(code) or code
    if targets := mapping.get(code_key(bare)):
        return targets
    return ("+".join(mapping.get(code_key(part), (part,))[0] for part in _COMPOSITE.split(bare)),)
