"""What pages say about the formats of runs. The examples are written by the formats themselves."""

from django import template

from evaluation.formats import FORMATS, format_titles, formats_holding
from evaluation.model.annotations import Annotations, Mention
from evaluation.model.settings import Settings

from ..models import Subtrack

register = template.Library()
register.simple_tag(format_titles)


@register.filter
def format_examples(subtrack: Subtrack) -> list[tuple[str, str]]:
    """Give each fitting format's description, and a small run in it."""
    kind, label = subtrack.kind_spec, subtrack.labels[0] if subtrack.labels else "LABEL"
    run = Annotations(
        {"document1": [Mention(label, ((27, 41),), "adenocarcinoma", ("CODE",))]},
        {"document1": ["CODE1", "CODE2"], "document2": ["CODE1"]},
    )
    written = kind.as_written(run, Settings(kind))
    return [
        (each.description, "".join(each.write(written, {}, gold=False).values()).rstrip())
        for each in formats_holding(kind.reads[0])
    ]


@register.filter
def run_ending(subtrack: Subtrack) -> str:
    """Give what follows a run's name in a team archive."""
    usual = FORMATS[subtrack.kind_spec.format_key]
    return f"/*{usual.extension}" if usual.is_folder else usual.extension
