"""What a rule set decides. Each is a module, and is standard in whatever it doesn't define."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from functools import partial
from typing import NamedTuple

from ..matching.mentions import Matching
from ..metrics.formulas import macro_f1
from ..model.annotations import Annotations, Mention
from ..model.result import Counts, Scores, summarise
from ..model.settings import Kind, Rules, Settings
from ..rules import cantemist_2020, hunflair2_2024, standard


class RuleSet(NamedTuple):
    count_mentions: Callable[[Sequence[Mention], Sequence[Mention], Settings], tuple[Counts, Matching]]
    count_codes: Callable[[Set[str], Sequence[str]], Counts]
    prepare: Callable[[Annotations, Settings], Annotations] = lambda annotations, settings: annotations
    """What is done to the gold and to the run before anything is counted."""
    code_class: Callable[[Mention], Hashable] = lambda mention: mention.codes[0]
    """The class of Norm's macro F1."""
    macro_over_codes: Callable[[Counter[Hashable], Counter[Hashable], Counter[Hashable]], float] = macro_f1
    summarise_codes: Callable[[Sequence[Counts]], Scores] = partial(summarise, kind=Kind.CODING)


RULE_SETS: Mapping[Rules, RuleSet] = {
    Rules.STANDARD: RuleSet(standard.count_mentions, standard.count_codes),
    Rules.CANTEMIST_2020: RuleSet(cantemist_2020.count_mentions, cantemist_2020.count_codes),
    Rules.HUNFLAIR2_2024: RuleSet(
        hunflair2_2024.count_mentions,
        hunflair2_2024.count_codes,
        hunflair2_2024.prepare,
        hunflair2_2024.code_class,
        hunflair2_2024.macro_over_codes,
        hunflair2_2024.summarise_codes,
    ),
}
