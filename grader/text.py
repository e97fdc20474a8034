"""Text: read from bytes as people save them, and put into messages."""

import codecs
import re
from collections.abc import Sequence

from msgspec import Struct

_COOKIE = re.compile(r"\A((?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")
_BYTE_ORDERS = {
    codecs.BOM_UTF8: "utf_8",
    codecs.BOM_UTF32_LE: "utf_32_le",  # before UTF-16's mark, with which it starts
    codecs.BOM_UTF32_BE: "utf_32_be",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
}
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Text(Struct, frozen=True):
    text: str
    encoding: str
    bom: bytes

    def encode(self, text: str) -> bytes:
        """Other text, saved in the same way."""
        return self.bom + text.encode(_BYTE_ORDERS.get(self.bom, self.encoding))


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
    bom = next(filter(data.startswith, _BYTE_ORDERS), b"")
    return Text(str(match).removeprefix("\ufeff"), match.encoding, bom)


def as_source(text: str) -> bytes:
    """UTF-8 with \\n line ends, and no coding comment left that says otherwise."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _COOKIE.sub(r"\1utf-8", text).encode(errors="replace")


def printable(name: str) -> str:
    """A file's name made fit for a message: a disk allows any bytes in one."""
    return _UNPRINTABLE.sub("\ufffd", name)


def counted(count: float, noun: str) -> str:
    return f"{count:g} {noun}" if count == 1 else f"{count:g} {noun}s"


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
