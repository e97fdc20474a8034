"""Text: read from bytes as people save them, and put into messages."""

import re
import unicodedata
from collections.abc import Sequence
from zlib import crc32

from msgspec import Struct

_COOKIE = re.compile(r"\A((?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Text(Struct, frozen=True):
    text: str
    encoding: str


def decode(data: bytes) -> Text:
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    encoding = found["encoding"] or "utf-8"
    return Text(data.decode(encoding, errors="replace"), encoding)


def as_source(text: str) -> bytes:
    """UTF-8 with \\n line ends, and no coding comment left that says otherwise."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _COOKIE.sub(r"\1utf-8", text).encode(errors="replace")


def printable(name: str) -> str:
    """A file's name made fit for a message: a disk allows any bytes in one."""
    return _UNPRINTABLE.sub("\ufffd", unicodedata.normalize("NFC", name))


def folded(text: str) -> str:
    """The same however the letter case and the accents were typed."""
    return unicodedata.normalize("NFKC", text).casefold()


def counted(count: float, noun: str) -> str:
    return f"{count:g} {noun}" if count == 1 else f"{count:g} {noun}s"


def shortened(text: str, most: int) -> str:
    """It says that it was cut, and differs wherever the whole texts do."""
    if len(text) <= most:
        return text
    rest = text[most:].encode(errors="replace")
    return f"{text[:most]}\n\n[{len(text) - most:,} more characters were cut: {crc32(rest):x}]"


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def share_no_word(name: str, other: str) -> bool:
    """Of two people's names. False if either is unknown."""
    first, second = (set(re.findall(r"\w+", folded(one))) for one in (name, other))
    return bool(first and second) and first.isdisjoint(second)
