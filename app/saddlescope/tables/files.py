"""A file's bytes, or pasted text, as a sheet."""

import chardet

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.tables.delimited import read_delimited
from saddlescope.tables.printouts import undecorated
from saddlescope.tables.sheets import Sheet
from saddlescope.tables.snippets import read_snippet
from saddlescope.tables.table import Mark
from saddlescope.tables.units import without_units
from saddlescope.tables.workbooks import read_workbook

_LONGEST_PASTE = 1 << 20
"""In bytes. Anything longer is a plain file, and no code or printout."""
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]


def _as_utf8(content: bytes) -> bytes:
    """With line feeds alone."""
    encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("not_a_table")
    text = content.decode(encoding, "replace").encode()
    text = content if text == content else text  # to hold one copy, not two
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def read_sheet(content: bytes, decimal: Mark | None) -> Sheet:
    if len(content) > limits.FILE_MB << 20:
        raise InputError("file_too_large", limit=limits.FILE_MB)
    if content.startswith(b"PK\x03\x04"):
        return read_workbook(content, decimal)
    text = _as_utf8(content.removesuffix(b"\x1a"))  # DOS ended a file with that
    if len(text) > _LONGEST_PASTE:
        return read_delimited(text)
    pasted = text.decode()
    return read_snippet(pasted) or without_units(read_delimited(undecorated(pasted).encode()))
