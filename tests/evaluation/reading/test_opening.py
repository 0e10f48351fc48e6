import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile

import pytest

from evaluation.model.limits import Limits
from evaluation.reading import open_source, read_texts
from tests.evaluation.reading.samples import ANN, MENTIONS, RANKED, error_of, read, tarred, upload, zipped

RUN = {"caso1.ann": ANN}
TWO_FILES = {"caso1.ann": ANN, "caso2.ann": ANN}


@pytest.mark.parametrize(
    "content",
    [
        zipped(RUN),
        zipped(RUN, zipfile.ZIP_STORED),
        zipped({"a/": "", "a/b c/": "", "a/b c/caso1.ann": ANN}),
        zipped({"run\\": "", "run\\caso1.ann": ANN}),
        zipped({"../../caso1.ann": ANN}),
        zipped(
            {"r/caso1.ann": ANN, "__MACOSX/r/._caso1.ann": b"\0\5", "r/.ipynb_checkpoints/caso1.ann": "x"}
        ),
        zipped({"caso1.ann.txt": ANN, "README.txt": "Our run", "Thumbs.db": b"\0"}),
        zipped({"run.zip": zipped(RUN)}),
        zipped({"ner.zip": zipped({"caso1.ann": ""}), "norm.tar.gz": gzip.compress(tarred(RUN), mtime=0)}),
        tarred(RUN),
        gzip.compress(tarred({"./run/caso1.ann": ANN, "./run/._caso1.ann": b"\0"}), mtime=0),
        gzip.compress(tarred({"ñ" * 200 + "/caso1.ann": ANN}), mtime=0),
    ],
    ids=range(12),
)
def test_wrapping_changes_nothing(content):
    run = read(content, name="misnamed.tsv")
    assert (run.annotations.mentions, run.warnings) == ({"caso1": MENTIONS}, ())


def test_gzipped_file_loses_its_extension():
    assert read(gzip.compress(ANN.encode()), name="caso1.ann.gz").annotations.mentions == {"caso1": MENTIONS}


@pytest.mark.parametrize("stored", ["niño".encode(), "niño".encode("cp437"), "nin\u0303o".encode()])
def test_zip_names_without_the_utf8_flag(stored):
    stand_in = "x" * len(stored)
    content = zipped({f"{stand_in}.ann": ANN}).replace(stand_in.encode(), stored)
    assert read(content, texts={"niño": None}).annotations.documents == ["niño"]


def test_folder_skips_hidden_files_and_survives_a_link_to_itself(tmp_path):
    for path in ("a/uno.txt", ".git/dos.txt", "a/.tres.txt"):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text("x")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    with open_source(tmp_path) as source:
        assert read_texts(source) == {"uno": "x"}


def test_pipe_is_read():
    reading, writing = os.pipe()
    os.write(writing, b"hola")
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe, open_source(pipe, name="a.txt") as source:
        assert read_texts(source) == {"a": "hola"}


def test_missing_path_is_refused(tmp_path):
    error = error_of(open_source(tmp_path / "nowhere.zip").__enter__)
    assert (error.kind, error.file) == ("unreadable-file", "nowhere.zip")


def encrypted():
    content = bytearray(zipped(RUN))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


def with_link():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        link = tarfile.TarInfo("caso1.ann")
        link.type, link.linkname = tarfile.SYMTYPE, "other.ann"
        archive.addfile(link)
    return buffer.getvalue()


FOREIGN = {
    "Excel workbook (.xlsx)": zipped({"xl/workbook.xml": ""}),
    "Excel workbook (.xls)": b"\xd0\xcf\x11\xe0\xa1\xb1",
    "RAR": b"Rar!\x1a\x07\x01\x00",
    "7z": b"7z\xbc\xaf\x27\x1c\x00",
    "bzip2": bz2.compress(tarred(RUN)),
    "xz": lzma.compress(tarred(RUN)),
    "encrypted": encrypted(),
    "LZMA": zipped(RUN, zipfile.ZIP_LZMA),
    "a link": with_link(),
    "without a byte-order mark": RANKED.encode("utf-16-le"),
    "inside an archive": zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(RUN)})})}),
}


@pytest.mark.parametrize("cause", FOREIGN)
def test_other_formats_are_named(cause):
    error = error_of(read, FOREIGN[cause], "coding")
    assert error.kind == "wrong-format"
    assert cause in error.message


DAMAGED = {
    "zip cut short": zipped(RUN)[:-10],
    "zip with a changed byte": zipped(RUN, zipfile.ZIP_STORED).replace(b"8000/6", b"8000/3"),
    "tar cut between files": tarred(TWO_FILES)[:1024],
    "tar with a bad header": tarred(TWO_FILES).replace(b"caso2", b"caso3"),
    "two tars end to end": tarred(RUN) + tarred({"caso2.ann": ANN}),
    "tar.gz without its checksum": gzip.compress(tarred(RUN))[:-8],
    "tar.gz with a changed byte": gzip.compress(tarred(RUN), 0).replace(b"8000/6", b"8000/3"),
    "gzip cut short": gzip.compress(RANKED.encode())[:-4],
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_damage_never_passes_for_a_shorter_run(damage):
    error = error_of(read, DAMAGED[damage], name="run")
    assert (error.kind, error.file) == ("damaged-archive", "run")


@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: gzip.compress(tarred(files))])
@pytest.mark.parametrize(
    ("limit", "enough"),
    [
        ("file_bytes", len(ANN.encode())),
        ("unpacked_bytes", 2 * len(ANN.encode())),
        ("files", 2),
        ("line_bytes", len("T2\tMORFO 32 42\tmetástasis".encode()) + 1),
        ("lines", 4),
        ("mentions", 4),
    ],
)
def test_limit_is_exact_and_named(pack, limit, enough):
    assert read(pack(TWO_FILES), limits=Limits(**{limit: enough})).annotations.documents == ["caso1"]
    error = error_of(read, pack(TWO_FILES), limits=Limits(**{limit: enough - 1}))
    assert error.kind == "limit"
    assert f"limit of {enough - 1}" in error.message


def test_upload_limit():
    error = error_of(read, b"x" * (2**20 + 1), limits=Limits(upload_bytes=2**20))
    assert "limit of 1 MiB" in error.message


def test_gzipped_file_is_measured_unpacked():
    assert error_of(read, gzip.compress(b"\n" * 10**6), limits=Limits(file_bytes=10**5)).kind == "limit"


def test_endless_line_is_refused_with_its_number():
    error = error_of(read, RANKED + "x" * 2**21, "coding")
    assert (error.kind, error.line) == ("limit", 3)


def test_zip_records_are_counted_before_zipfile_lists_them():
    # Not a zip that zipfile could open, so only the count can give this refusal.
    assert error_of(read, b"PK\x03\x04" + b"PK\x01\x02" * 999, limits=Limits(files=10)).kind == "limit"


@pytest.mark.parametrize("top", ["", "corpus/"])
def test_under_narrows_to_a_folder_or_file(top):
    with upload({f"{top}test/a.txt": "A", f"{top}test/x/b.txt": "B", f"{top}test2/c.txt": "C"}) as source:
        assert read_texts(source.under("test/")) == {"a": "A", "b": "B"}
        assert read_texts(source.under("test").under("x")) == {"b": "B"}
        assert read_texts(source.under("test2\\c.txt")) == {"c": "C"}
        assert len(read_texts(source.under(""))) == 3
        assert "“tes”" in error_of(source.under, "tes").message
