"""The `--train` folders of `baseline`, `score` and `train`."""

from collections.abc import Sequence
from dataclasses import replace

from ..api import LoadedGold, load_gold
from ..model.annotations import Annotations, Mention, text_at
from ..model.findings import Refused
from ..model.kind import Kind


def load_training(path: str, kinds: Sequence[Kind]) -> LoadedGold:
    """Read it as the first kind of gold that it has something for."""
    try:
        return load_gold(path, kinds[0])
    except Refused as refusal:
        if len(kinds) == 1 or [error.kind for error in refusal.errors] != ["nothing-to-score"]:
            raise
    return load_training(path, kinds[1:])


def with_texts(gold: LoadedGold) -> Annotations:
    """Fill in mentions' texts. A mention that was given without its text gets it from the document."""

    def with_text(mention: Mention, document: str) -> Mention:
        return mention if mention.text else mention._replace(text=text_at(mention, gold.texts.get(document)))

    mentions = {name: [with_text(m, name) for m in rows] for name, rows in gold.annotations.mentions.items()}
    return replace(gold.annotations, mentions=mentions)


def joined(parts: Sequence[Annotations]) -> Annotations:
    """Join corpora. Two corpora may use one name for different documents, so each gets its part's number."""
    return Annotations(
        {f"{n}/{name}": rows for n, part in enumerate(parts) for name, rows in part.mentions.items()},
        {f"{n}/{name}": rows for n, part in enumerate(parts) for name, rows in part.rankings.items()},
    )
