"""Hand the chosen files to their format."""

from collections.abc import Sequence
from typing import cast

from ..formats import formats_holding, recognise
from ..formats.base import Format, Sample
from ..formats.parsed import Parsed
from ..kinds import KINDS
from ..model.annotations import Content
from ..model.wording import alternatives, refusal
from ..sources.source import SourceFile


def parse(files: Sequence[SourceFile], parsed: Parsed) -> None:
    sample, kind = Sample(files[0], parsed.limits, is_expected=True), parsed.settings.kind
    found = parsed.format = cast(Format, recognise(sample))
    parsed.only_file = files[0].path if len(files) == 1 and not found.is_folder else None
    if found.content in kind.reads:
        parsed.ranked = found.content is Content.RANKINGS
        found.read(files, parsed)
    elif sample.table.header or any(sample.table.rows):  # An empty file is refused later, for being empty.
        wanted = alternatives(each.description for each in formats_holding(kind.reads[0]))
        others = alternatives(each.display_name for each in KINDS.values() if found.content in each.reads)
        message = (
            f"This subtrack needs {kind.reads[0]}: {wanted}. This file is none of these. "
            f"A {found.file_noun} belongs to a {others} subtrack."
        )
        raise refusal("wrong-format", message, files[0].path, sample.table.header_line or 1)
