"""Users' text, made fit for print."""

import unicodedata


def one_line(text: object) -> str:
    """With composed accents, single spaces and no control characters."""
    words = unicodedata.normalize("NFC", str(text)).split()
    return "".join(each for each in " ".join(words) if each.isprintable() or each in "\u200c\u200d")


def code_point(character: str) -> str:
    return f"{ord(character):04X}"


def stand_in(character: str) -> str:
    """For a character that the font lacks. Unlike an empty box, it tells two names apart."""
    return f"[U+{code_point(character)}]"
