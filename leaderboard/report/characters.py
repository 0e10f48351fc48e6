"""Users' text, made fit for print."""

import unicodedata

_JOINERS = "\u200c\u200d"
"""Invisible, but part of Persian words and of many emoji."""


def one_line(text: object) -> str:
    """Put a text on one line. With composed accents, single spaces and no control characters."""
    kept = (each for each in str(text) if each.isprintable() or each.isspace() or each in _JOINERS)
    return " ".join(unicodedata.normalize("NFC", "".join(kept)).split())


def code_point(character: str) -> str:
    return f"{ord(character):04X}"


def stand_in(character: str) -> str:
    """Stand in for a character that the font lacks. Unlike an empty box, it tells two names apart."""
    return f"[U+{code_point(character)}]"
