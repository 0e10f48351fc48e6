"""What a rule set decides: how one document is counted. Each is a module."""

from collections.abc import Mapping, Sequence, Set
from typing import Protocol

from ..annotations import Mention
from ..settings import Rules, Settings
from . import cantemist_2020, standard
from .matching import Matching
from .result import Counts


class RuleSet(Protocol):
    def count_mentions(
        self, gold: Sequence[Mention], run: Sequence[Mention], settings: Settings
    ) -> tuple[Counts, Matching]: ...

    def count_codes(self, relevant: Set[str], ranking: Sequence[str]) -> Counts: ...


RULE_SETS: Mapping[Rules, RuleSet] = {Rules.STANDARD: standard, Rules.CANTEMIST_2020: cantemist_2020}
