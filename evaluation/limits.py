"""How much input is read before it is refused."""

from dataclasses import dataclass

MIB = 2**20


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 256 * MIB
    file_bytes: int = 256 * MIB
    unpacked_bytes: int = 1024 * MIB
    files: int = 200_000
    line_bytes: int = MIB
