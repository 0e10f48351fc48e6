import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping


class SpooledTexts(Mapping[str, str]):
    """Texts by name, in a temporary file. Every process keeps a split's, and they may be hundreds of MB."""

    def __init__(self, texts: Iterable[tuple[str, bytes]]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as this mapping
        self._places = {name: (self._file.tell(), self._file.write(content)) for name, content in texts}
        self._file.flush()

    def __getitem__(self, name: str) -> str:
        offset, size = self._places[name]
        return os.pread(self._file.fileno(), size, offset).decode()

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __del__(self) -> None:
        self._file.close()
