"""The texts that a file holds, whether it is a notebook, a page, an archive or plain."""

import bz2
import contextlib
import gzip
import html
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

MAX_DEPTH = 4  # of archives within archives
MAX_UNPACKED = 200 * 2**20  # of one member

_DAMAGED = (
    *(OSError, EOFError, RuntimeError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)
_LINE_BREAK = re.compile(r"</?(?:\w+:)?(?:p|br|div|li|tr)\b[^<>]*>")


def texts_in(content: bytes, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each with its place in the file, such as ", cell 3". A file's name does not matter."""
    if members := list(_members(content)) if depth < MAX_DEPTH else []:
        for name, member in members:
            yield from ((name + place, text) for place, text in texts_in(member, depth + 1))
        return
    text = content.replace(b"\0", b"").decode(errors="replace")  # UTF-16 reads as ASCII then
    document = None
    if (bare := text.lstrip("\ufeff\ufffd \r\n")).startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            document = json.loads(bare)
    if isinstance(document, list):
        document = {"": document}
    if isinstance(document, dict):
        cells = document.pop("cells") if isinstance(document.get("cells"), list) else []
        yield from ((f", cell {n}", _strings(cell)) for n, cell in enumerate(cells, 1))
        yield "", _strings(document)
        return
    yield "", text
    if "</" in text:
        lines = _LINE_BREAK.sub("\n", text)
        yield "", html.unescape(re.sub(r"</?[\w:]+(?:\s[^<>]*|/)?>", "", lines))


def _members(content: bytes) -> Iterator[tuple[str, bytes]]:
    file = io.BytesIO(content)
    with contextlib.suppress(*_DAMAGED):
        if content.startswith(b"PK"):
            with zipfile.ZipFile(file) as archive:
                for info in archive.infolist():
                    yield f", in {info.filename}", archive.open(info).read(MAX_UNPACKED)
        elif content.startswith(b"\x1f\x8b"):
            yield "", gzip.GzipFile(fileobj=file).read(MAX_UNPACKED)
        elif content.startswith(b"BZh"):
            yield "", bz2.BZ2File(file).read(MAX_UNPACKED)
        elif content.startswith(b"\xfd7zXZ"):
            yield "", lzma.LZMADecompressor().decompress(content, MAX_UNPACKED)
        elif content[257:262] == b"ustar":
            with tarfile.open(fileobj=file) as tar:
                for entry in (entry for entry in tar if entry.isfile()):
                    member = tar.extractfile(entry)
                    yield f", in {entry.name}", member.read(MAX_UNPACKED) if member else b""


def _strings(value: Any) -> str:
    """Jupyter saves a text as a list of its lines."""
    if isinstance(value, dict):
        parts = (f"{key}: {part}" if type(part) is bool else part for key, part in value.items())
        return "\n".join(map(_strings, parts))
    if isinstance(value, list):
        are_lines = all(isinstance(part, str) for part in value)
        return ("" if are_lines else "\n").join(map(_strings, value))
    return value if isinstance(value, str) else ""
