"""Norm: the unit is a span with a code. A gold mention may accept several codes."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import cast

from ..matching.mentions import Matching, match_codes
from ..model.annotations import Mention
from ..model.document import Document
from ..model.ids import cached_code_key, keys_meant_by
from ..model.outcomes import Verdict
from ..model.settings import Settings
from .mentions import MentionKind


class Norm(MentionKind):
    display_name = "Norm"
    has_codes = True
    misnamed = Verdict.WRONG_CODE
    errors = (Verdict.MISSED, Verdict.SPURIOUS, Verdict.BOUNDARY, misnamed)

    def select(self, gold: Document, run: Document) -> Iterator[tuple[Document, Document]]:
        yield gold, run
        for code in gold.settings.without:
            yield _without(gold, code), _without(run, code)

    def match(self, gold: Sequence[Mention], run: Sequence[Mention], settings: Settings) -> Matching:
        return match_codes(gold, run, settings)

    def agree(self, gold: Mention, prediction: Mention) -> bool:
        return prediction.codes[0] in gold.codes

    def class_of(self, gold: Mention | None, prediction: Mention | None, text: str | None) -> Hashable:
        return cast(Mention, prediction or gold).codes[0]


def _without(document: Document, code: str) -> Document:
    is_meant = keys_meant_by(code)
    mentions = [
        Mention(label, span, text, tuple([each for each in codes if not is_meant(cached_code_key(each))]))
        for label, span, text, codes, _ in document.mentions
    ]
    return replace(document, mentions=mentions)


NORM = Norm("norm")
