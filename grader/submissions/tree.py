"""Folders and zips seen as one kind of tree, so that nothing is ever unpacked to disk."""

from __future__ import annotations

import contextlib
import os
import stat
import zlib
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

Kind = Literal["file", "folder", "link", "special"]

_KINDS: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
_DAMAGED = "is damaged, or is not a zip file. Make the zip again."
_MAX_PARTS = 64


class Unreadable(Exception):
    """Why a file cannot be read, worded to follow its name."""


class OnDisk(Struct, frozen=True):
    name: str
    kind: Kind
    size: int
    path: str

    def children(self) -> list[Node]:
        try:
            with os.scandir(self.path) as found:
                nodes: list[Node] = [on_disk(entry.path) for entry in found]
        except OSError as error:
            raise Unreadable(f"could not be opened ({error.strerror}).") from None
        return sorted(nodes, key=lambda node: node.name)

    def read(self, limit: int) -> bytes:
        """At most `limit` bytes."""
        try:
            with open(self.path, "rb") as file:  # noqa: PTH123 (a Path costs more than the read)
                return file.read(min(limit, self.size + 1))
        except OSError as error:
            raise Unreadable(f"could not be opened ({error.strerror}).") from None

    def checksum(self) -> int:
        """The one that a zip would have for it."""
        crc = 0
        with contextlib.suppress(OSError), Path(self.path).open("rb") as file:
            while block := file.read(2**20):
                crc = zlib.crc32(block, crc)
        return crc


class InZip(Struct, frozen=True):
    name: str
    kind: Kind
    size: int
    archive: ZipFile
    info: ZipInfo | None
    below: dict[str, list[InZip]]  # a zip can hold the same name twice

    def children(self) -> list[Node]:
        return [node for name in sorted(self.below) for node in self.below[name]]

    def read(self, limit: int) -> bytes:
        """At most `limit` bytes, whatever size the zip declares."""
        from zipfile import ZIP_DEFLATED, ZIP_STORED

        assert self.info is not None
        if self.info.flag_bits & 1:
            raise Unreadable("is encrypted. Make the zip again without a password.")
        # zipfile puts no bound on what one block of bzip2 or LZMA unpacks to.
        if self.info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Unreadable("is compressed in an unusual way. Make an ordinary zip.")
        try:
            with self.archive.open(self.info) as file:
                return file.read(limit)
        except Exception:  # zipfile and zlib raise a dozen kinds of error on damaged input
            raise Unreadable("is damaged inside its zip. Make the zip again.") from None

    def checksum(self) -> int:
        return self.info.CRC if self.info else 0


Node = OnDisk | InZip


def on_disk(path: str) -> OnDisk:
    """What stands at a path; a link is not followed."""
    status = os.lstat(path)
    kind = _KINDS.get(stat.S_IFMT(status.st_mode), "special")
    return OnDisk(os.path.basename(path), kind, status.st_size, path)  # noqa: PTH119


def open_zip(file: IO[bytes] | Path) -> InZip:
    """The zip as a folder. `..` stays a name in the tree, and so does the `/` of a full path."""
    from zipfile import ZipFile

    try:
        archive = ZipFile(file)
    except Exception:  # as in InZip.read
        raise Unreadable(_DAMAGED) from None
    root = InZip("", "folder", 0, archive, None, {})
    for info in archive.infolist():
        path = _member_name(info).replace("\\", "/")
        parts = [part for part in path.split("/", _MAX_PARTS) if part not in ("", ".")]
        if path.startswith("/") or path[1:3] == ":/":
            parts.insert(0, "/")
        leaf = parts.pop() if parts and not path.endswith("/") else None
        folder = root
        for part in parts:
            same = folder.below.setdefault(part, [])
            if not same or same[0].kind != "folder":
                same.insert(0, InZip(part, "folder", 0, archive, None, {}))
            folder = same[0]
        if leaf:
            kind: Kind = "link" if stat.S_ISLNK(info.external_attr >> 16) else "file"
            node = InZip(leaf, kind, info.file_size, archive, info, {})
            folder.below.setdefault(leaf, []).append(node)
    return root


def _member_name(info: ZipInfo) -> str:
    """macOS writes UTF-8 names without the flag that says so, and zipfile then assumes cp437."""
    if info.flag_bits & 0x800 or info.filename.isascii():
        return info.filename
    try:
        return info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename
