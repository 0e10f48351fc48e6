"""When two labels, or two codes, are the same."""

import re
from collections.abc import Set

_LABEL_NOISE = re.compile(r"[\s_-]+")
_COMPOSITE = re.compile(r"[+|]")


def label_key(label: str) -> str:
    """Labels compare without regard to case, spaces, `-` and `_`."""
    return _LABEL_NOISE.sub("", label).casefold()


def code_key(code: str) -> str:
    """Codes compare without regard to case, and the parts of a composite in any order."""
    return "+".join(sorted(part.strip() for part in _COMPOSITE.split(code.upper())))


def is_valid(key: str, valid_codes: Set[str] | None) -> bool:
    """Whether a code, as `code_key` gives it, is in the list. A composite is if all its parts are."""
    return valid_codes is None or key in valid_codes or all(part in valid_codes for part in key.split("+"))
