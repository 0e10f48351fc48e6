"""Any text as LaTeX that prints it, with only what a basic pdflatex has."""

import re
import unicodedata
from functools import lru_cache

from .characters import code_point, one_line, stand_in

STAND_IN = r"\providecommand{\unicodechar}[2]{[U+#1]}"
"""The second argument is the character itself, for an author whose engine and fonts can print it."""

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_COMMANDS = {
    **{each: f"\\{each}" for each in "&%$#_{}"},
    # At the start of a row, these would be read as options of the \\ before it.
    **{each: f"{{{each}}}" for each in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "–": r"\textendash{}",
    "−": "$-$",
    "≈": r"$\approx$",
    "•": r"$\bullet$",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    **{
        letter: f"$\\{name}$"
        for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)
    },
}
# What LaTeX's own UTF-8 input knows in the T1 encoding: nearly all of Latin-1 and Latin Extended-A.
_KNOWN = (set(map(chr, range(0x20, 0x180))) - set("ĦħĸĿŀŉŦŧſ")) | set("ȘșȚț—‘’‚“”„‹›…€™")
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323",
        "`'^~=u.\"rHvd",
        strict=True,
    )
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=,)(?=,)")
_NARROW, _WIDE = set("ijlftrI.,:;'|!()[] -"), set("mwMW@%&—…ÆŒæœ")


def as_latex(text: str) -> str:
    return _LIGATURE.sub("{}", "".join(map(_written, one_line(text))))


def width_of(text: str) -> float:
    """In ems of Latin Modern, roughly, and rather too much than too little."""
    return sum(map(_width, text))


def breakable(text: str, width: float) -> str:
    """A word that is wider than that, such as an address, may break after a sign or else anywhere."""

    def pieces(word: str) -> list[str]:
        if width_of(word) <= width:
            return [word]
        parts = re.findall(r"[^/_.-]*[/_.-]+|[^/_.-]+", word)
        return [piece for part in parts for piece in ([part] if width_of(part) <= width else part)]

    return " ".join(r"\allowbreak{}".join(map(as_latex, pieces(word))) for word in one_line(text).split())


@lru_cache(maxsize=4096)
def _written(character: str) -> str:
    if character in _COMMANDS or character in _KNOWN:
        return _COMMANDS.get(character, character)
    written, *accents = list(unicodedata.normalize("NFD", character))
    if written.isascii() and written.isalpha() and set(accents) <= _ACCENTS.keys():
        for accent in accents:
            written = f"\\{_ACCENTS[accent]}{{{written}}}"
        return written
    return rf"\unicodechar{{{code_point(character)}}}{{{character}}}"


@lru_cache(maxsize=4096)
def _width(character: str) -> float:
    if _written(character).startswith(r"\unicodechar"):
        return width_of(stand_in(character))
    if character in _NARROW or character in _WIDE:
        return 0.36 if character in _NARROW else 1.0
    return 0.78 if character.isupper() or character in "+−<>≈#_" else 0.53
