"""Tell from its first bytes what a file is."""

ZIP = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
GZIP = b"\x1f\x8b"
HEAD = 512

SAVE_AS_TABLE = "Save the sheet as tab-separated text or CSV, with the codes' column formatted as text."
REPACK = "Pack the files as a zip or tar.gz."
_FOREIGN = {
    b"Rar!\x1a\x07": f"This is a RAR archive. {REPACK}",
    b"7z\xbc\xaf\x27\x1c": f"This is a 7z archive. {REPACK}",
    b"\xfd7zXZ\x00": f"This is compressed with xz. {REPACK}",
    b"\x28\xb5\x2f\xfd": f"This is compressed with Zstandard. {REPACK}",
    **{b"BZh%d1AY&SY" % level: f"This is compressed with bzip2. {REPACK}" for level in range(1, 10)},
    b"\xd0\xcf\x11\xe0": f"This is an Excel workbook (.xls) or another Office file. {SAVE_AS_TABLE}",
    b"%PDF-": "This is a PDF. Save what it holds as plain text.",
    b"{\\rtf": "This is rich text (RTF). Save it as plain text.",
    b"PAR1\x15": "This is a Parquet file. Save the table as tab-separated text.",
    b"version https://git-lfs": "This is a Git LFS pointer, not the file itself. Run `git lfs pull`.",
}
NOT_TEXT = (*_FOREIGN, *ZIP, GZIP)


def is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar" and b"\0" in head


def what_else(head: bytes) -> str:
    """Say why a file that starts with one of `NOT_TEXT` can't be read where text is expected."""
    nested = "This is an archive inside an archive. Unpack it, and pack its files only once."
    return next((message for start, message in _FOREIGN.items() if head.startswith(start)), nested)
