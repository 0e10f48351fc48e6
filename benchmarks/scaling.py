"""A server with ten times Cantemist's test and background documents, and with the deepest ranked run."""

import io
import statistics
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from .installation import cantemist, reference
from .scorer import write_deep_run
from .server import FILES

COPIED = ("test-set/", "background-set/")


def copied_rows(table: bytes, copies: int) -> bytes:
    rows = table.splitlines(keepends=True)
    header = [rows.pop(0)] if rows[0].startswith(b"file") else []
    return b"".join([*header, *(b"c%d-%s" % (copy, row) for copy in range(copies) for row in rows)])


def copied_files(archive: Path, copies: int, only: tuple[str, ...] = ("",)) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(archive) as source:
        for member in source.infolist():
            content, (folder, slash, name) = source.read(member), member.filename.rpartition("/")
            if not member.filename.startswith(only) or not name:
                yield member.filename, content
            elif name.endswith(".tsv"):
                yield member.filename, copied_rows(content, copies)
            else:
                yield from ((f"{folder}{slash}c{copy}-{name}", content) for copy in range(copies))


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files:
            archive.writestr(name, content)
    return buffer.getvalue()


def measure(copies: int, scratch: Path) -> dict[str, float]:
    corpus, seconds = scratch / "corpus.zip", {}
    corpus.write_bytes(zipped(copied_files(reference() / "data/cantemist.zip", copies, COPIED)))
    with cantemist(corpus) as installation:
        for subtrack, name in FILES.items():
            path = reference() / "runs/crf" / name
            run = (
                copied_rows(path.read_bytes(), copies)
                if subtrack == "coding"
                else zipped(copied_files(path, copies))
            )
            seconds[subtrack] = statistics.median(
                installation.seconds_to_board(subtrack, run) for _ in range(3)
            )
        print(f"{copies} times the documents: worker's peak {installation.peak_mb():.0f} MB")
        if copies == 1:
            with zipfile.ZipFile(corpus) as archive:
                names = {
                    Path(name).stem
                    for name in archive.namelist()
                    if name.startswith(COPIED) and name.endswith(".txt")
                }
            write_deep_run(scratch / "deep.tsv", sorted(names), reference() / "data/valid-codes.tsv")
            taken = installation.seconds_to_board("coding", (scratch / "deep.tsv").read_bytes())
            print(f"3.9 million rows: {taken:.1f} s, worker's peak {installation.peak_mb():.0f} MB")
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        once, tenfold = measure(1, Path(folder)), measure(10, Path(folder))
    for kind in FILES:
        print(
            f"{kind}: {once[kind]:.2f} s, then {tenfold[kind]:.2f} s: {tenfold[kind] / once[kind]:.1f} times"
        )
