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
    HUNFLAIR2_2024 = "hunflair2-2024"


class Spans(StrEnum):
    """When a predicted span counts as the gold's."""

    EXACT = "exact"
    NEAR = "near"
    """One end may be off by one character."""
    NESTED = "nested"
    """Either may lie wholly inside the other."""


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
    spans: Spans = Spans.EXACT
    skip_discontinuous: bool = False
    """Mentions of several fragments are left out of gold and run."""
    mapping: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The ids that stand for each id of another vocabulary, as `read_mapping` gives them."""


def why_invalid(settings: Settings) -> str | None:
    """A sentence that says why no score is defined for these settings, or None if one is."""
    kind, rules, spans = settings.kind, settings.rules, settings.spans
    if kind == Kind.CODING and spans != Spans.EXACT:
        return f"Coding compares documents' codes, so it has no {spans} span matching."
    if rules == Rules.CANTEMIST_2020 and spans != Spans.EXACT:
        return f"The {rules} rules match spans exactly. Choose the standard rules for {spans} spans."
    if rules == Rules.HUNFLAIR2_2024:
        if kind == Kind.NER and spans == Spans.EXACT:
            return f"The {rules} rules define NER only with near or nested spans. Choose one."
        if kind == Kind.NORM and spans != Spans.NEAR:
            return f"The {rules} rules define Norm only with near spans. Choose those."
        undefined = {
            "list of valid codes": settings.valid_codes is not None,
            "score without a code": bool(settings.without),
            "maximum depth": settings.max_depth is not None,
        }
        if given := [name for name, is_given in undefined.items() if is_given]:
            return f"The {rules} rules define no {given[0]}. Leave it out, or choose the standard rules."
    return None


def can_be_gamed(settings: Settings) -> bool:
    """Whether a run can gain by repeating, skipping or guessing, so that runs mustn't be ranked by it."""
    return settings.rules != Rules.STANDARD or settings.spans == Spans.NESTED


def skips_discontinuous(settings: Settings) -> bool:
    """The HunFlair2 study leaves them out, so its rules always do."""
    return settings.skip_discontinuous or settings.rules == Rules.HUNFLAIR2_2024
