"""Bytes as people save them, turned into text."""

import re

from msgspec import Struct

_COOKIE = re.compile(r"\A((?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Text(Struct, frozen=True):
    text: str
    encoding: str
    has_bom: bool


def decode(data: bytes) -> Text:
    """Raises ValueError for bytes that are no text."""
    from charset_normalizer import from_bytes

    # Mathematics looks like noise to the library's statistics, so they get no sample to judge:
    # the first encoding that fits all the bytes wins, and UTF-8 is tried before cp1252.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252", "mac_roman"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise ValueError("it is not text")
    return Text(str(match).removeprefix("\ufeff"), match.encoding, match.bom)


def as_source(text: str) -> bytes:
    """UTF-8 with \\n line ends, and no coding comment left that says otherwise."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _COOKIE.sub(r"\1utf-8", text).encode(errors="replace")


def printable(name: str) -> str:
    """A file's name made fit for a message: a disk allows any bytes in one."""
    return _UNPRINTABLE.sub("\ufffd", name)
