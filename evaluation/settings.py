"""Everything besides the gold and the run that decides a score."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    NER = "ner"
    NORM = "norm"
    CODING = "coding"


class Rules(StrEnum):
    STANDARD = "standard"
    CANTEMIST_2020 = "cantemist-2020"


@dataclass(frozen=True)
class Settings:
    kind: Kind
    labels: tuple[str, ...] = ()
    """The labels that are scored; all of them if empty."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other names for labels, such as {"organism": "species"}."""
    valid_codes: frozenset[str] | None = None
    """The code list, each code as `code_key` gives it; any code is valid if None."""
    without: tuple[str, ...] = ()
    """Norm and Coding are scored once more without each of these codes."""
    rules: Rules = Rules.STANDARD
    max_depth: int | None = None
    """Coding keeps only this many codes of each document's ranking."""
