"""Texts that stay on disk until one is asked for. A split's may be hundreds of MB."""

import os
import shutil
import tempfile
import threading
import zipfile
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from typing import IO

from django.core.files import File


class ScratchFile(File):
    """A temporary file that lasts as long as anything refers to it."""

    def __init__(self) -> None:
        super().__init__(tempfile.TemporaryFile(), "scratch")  # noqa: SIM115

    def __del__(self) -> None:
        self.close()


class SpooledTexts(MutableMapping[str, str]):
    """Texts by name, in a temporary file."""

    def __init__(self, texts: Iterable[tuple[str, str]] = ()) -> None:
        self._file = ScratchFile()
        self._descriptor = self._file.fileno()
        self._places: dict[str, tuple[int, int]] = {}
        self.update(texts)

    def __getitem__(self, name: str) -> str:
        offset, size = self._places[name]
        return os.pread(self._descriptor, size, offset).decode()

    def __setitem__(self, name: str, text: str) -> None:
        place = self._file.tell(), self._file.write(text.encode())
        self._file.flush()
        self._places[name] = place

    def __delitem__(self, name: str) -> None:
        del self._places[name]

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class ZippedTexts(Mapping[str, str]):
    """The texts of a zip of `.txt` files. Each is unpacked once, when it is first asked for."""

    def __init__(self, file: IO[bytes]) -> None:
        shutil.copyfileobj(file, copy := ScratchFile())
        self._archive, self._unpacked, self._lock = zipfile.ZipFile(copy), SpooledTexts(), threading.Lock()
        self._names = dict.fromkeys(name.removesuffix(".txt") for name in self._archive.namelist())

    def __getitem__(self, name: str) -> str:
        try:
            return self._unpacked[name]
        except KeyError:
            with self._lock:
                text = self._unpacked[name] = self._archive.read(f"{name}.txt").decode()
            return text

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class SelectedTexts(Mapping[str, str]):
    """Some of the `texts`, without a copy. `names` gives, for each name here, the text's name there."""

    def __init__(self, texts: Mapping[str, str], names: Mapping[str, str]) -> None:
        self._texts, self._names = texts, names

    def __getitem__(self, name: str) -> str:
        return self._texts[self._names[name]]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
