"""What `baremo tag` has done so far, kept beside its run so that it can go on after an interruption."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ..model.annotations import Mention, mention_from_json


class Checkpoint:
    """A line for each document, under the digest of all that its mentions depend on."""

    def __init__(self, path: Path, command: object, inputs: Mapping[str, object]) -> None:
        self.path = path
        self._digests = {
            name: hashlib.sha256(json.dumps([command, each]).encode()).hexdigest()
            for name, each in inputs.items()
        }
        kept = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # The line that was being written.
                digest, rows = json.loads(line)
                kept[digest] = list(map(mention_from_json, rows))
        self.done = {name: kept[digest] for name, digest in self._digests.items() if digest in kept}

    def add(self, mentions: Mapping[str, Sequence[Mention]]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="ascii") as file:
            file.writelines(f"\n{json.dumps([self._digests[name], rows])}" for name, rows in mentions.items())
        self.done |= {name: list(rows) for name, rows in mentions.items()}
