"""A tagger with its linkers, loaded by name."""

import json
import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import huggingface_hub
import transformers
from huggingface_hub.errors import HfHubHTTPError

from ..model.annotations import Mention
from ..model.labels import label_key
from ..model.wording import shorten
from .tagger import Tagger

if TYPE_CHECKING:
    from .linker import Linker

HUNFLAIR2 = "hunflair2"
HUNFLAIR2_TYPES = ("chemical", "disease", "gene", "species")
"""Those that it has a linker for."""
DESCRIPTION, TAGGER, LINKER = "baremo.json", "tagger.pt", "linker.pt"
"""The files that training writes."""


class ModelError(Exception):
    """A model can't be fetched or loaded."""


@dataclass
class System:
    tagger: Tagger
    linkers: Mapping[str, "Linker"] = field(default_factory=dict)
    """By a label's key. That of "" takes a label which the tagger doesn't know."""

    def annotate(self, texts: Mapping[str, str], labels: Collection[str]) -> dict[str, list[Mention]]:
        return self.link(self.tagger.tag(texts, labels), texts, depth=1)

    def link(
        self,
        mentions: Mapping[str, Sequence[Mention]],
        texts: Mapping[str, str],
        *,
        depth: int,
        as_label: str = "",
    ) -> dict[str, list[Mention]]:
        """Give each mention its best codes, if its label, or `as_label` in its place, has a linker."""
        linked = {name: list(rows) for name, rows in mentions.items()}
        places = defaultdict(list)
        for name, rows in linked.items():
            for number, mention in enumerate(rows):
                places[as_label or mention.label].append((name, number))
        for label, own in places.items():
            if linker := self.linker_of(label):
                queries = [
                    (linked[name][n]._replace(label=label), texts.get(name) or linked[name][n].text)
                    for name, n in own
                ]
                for (name, number), codes in zip(own, linker.rank(queries, depth), strict=True):
                    linked[name][number] = linked[name][number]._replace(codes=codes)
        return linked

    def linker_of(self, label: str) -> "Linker | None":
        key = label_key(label)
        return self.linkers.get(key if key in map(label_key, self.tagger.labels) else "")


def load_system(name: str, labels: Collection[str] = ()) -> System:
    """Load HunFlair2, what training wrote, or a token classifier. `labels` select HunFlair2's linkers."""
    with loading(name):
        if Path(name, DESCRIPTION).is_file():
            return _load_trained(Path(name))
        if name == HUNFLAIR2:
            return _load_hunflair2(set(map(label_key, labels or HUNFLAIR2_TYPES)))
        from .classifier import TokenClassifier  # It needs no flair, which takes seconds to import.

        return System(TokenClassifier(name))


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Silence the libraries, and turn whatever they raise into one line."""
    transformers.logging.set_verbosity_error()
    huggingface_hub.logging.set_verbosity_error()
    logging.disable(logging.INFO)  # flair sets its own level when it is imported.
    try:
        yield
    except Exception as error:
        # flair tidies up after a failed download, and that can fail in turn.
        first = (
            error
            if error.__cause__ or not isinstance(error.__context__, HfHubHTTPError)
            else error.__context__
        )
        cause = shorten(str(first).strip().partition("\n")[0] or type(first).__name__, 300)
        raise ModelError(f"The model {shorten(name)} can't be fetched or loaded: {cause}") from error
    finally:
        logging.disable(logging.NOTSET)


def _load_trained(folder: Path) -> System:
    from .linker import EntityMentionLinker, Linker
    from .prefixed import PrefixedSequenceTagger, TrainedTagger

    description = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8"))
    for name in [TAGGER, *[LINKER] * bool(description["codes"])]:
        (folder / name).stat()  # flair would look for a missing file on the hub.
    tagger = TrainedTagger(PrefixedSequenceTagger.load(folder / TAGGER), description["label_sets"])
    if not (codes := description["codes"]):
        return System(tagger)
    every = {code for each in codes.values() for code in each}
    linker = Linker(
        EntityMentionLinker.load(folder / LINKER), {key: every - set(codes[key]) for key in codes}
    )
    return System(tagger, dict.fromkeys([*codes, ""], linker))


def _load_hunflair2(labels: Collection[str]) -> System:
    from .linker import EntityMentionLinker, Linker
    from .prefixed import PrefixedSequenceTagger, PrefixedTagger

    tagger = PrefixedTagger(PrefixedSequenceTagger.load("hunflair/hunflair2-ner"))
    types = [each for each in HUNFLAIR2_TYPES if each in labels]
    return System(tagger, {each: Linker(EntityMentionLinker.load(f"{each}-linker")) for each in types})
