"""Which exercises are made from a master notebook, and whether that has changed since."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from grader import atomic
from grader.course.exercise import MASTER_FOLDER, RECORD
from grader.digest import digest
from grader.errors import GraderError
from grader.submissions import names


class Record(msgspec.Struct):
    """What the last import read and wrote. Its paths are from the course's folder."""

    format: int = 1
    files: dict[str, str] = {}  # path -> digest
    settings: dict[str, Any] = {}
    sources: list[str] = []  # the master, and then the other files and folders that were read
    read: str = ""  # a digest of those
    faults: list[str] = []  # what did not carry over, as its author was told
    hidden: list[str] = []  # the hidden tests, as their author wrote them
    cells: dict[str, int] = {}  # the master's cell for each check and each mistake, by its name
    due: datetime | None = None  # as nbgrader had it
    numbered: dict[str, str] = {}  # so that no question's number moves when another comes or goes
    ids: list[tuple[str, str]] = []  # of a master that has none: each cell's digest, and its id
    added: list[str] = []  # digests of the given statements that the first handout did not have
    withdrawn: list[str] = []  # digests of the lines of code that only earlier handouts had


class Link(NamedTuple):
    """An exercise, which may not have been made yet, and its master."""

    root: Path
    chapter: str
    name: str
    master: Path

    @property
    def solution(self) -> Path:
        return self.root / "solutions" / self.chapter / self.name

    @property
    def is_inside(self) -> bool:
        """Whether the master is part of the course, and not imported from elsewhere."""
        return self.master.resolve().parent == self.solution / MASTER_FOLDER

    @property
    def is_outdated(self) -> bool:
        record = read_record(self.solution)
        if self.is_inside and not all((self.root / name).exists() for name in record.files):
            return True
        return record.read != digest_of([self.root / name for name in record.sources])


def links(root: Path) -> list[Link]:
    """Without those whose master is gone, as from a bundle. Their files then stand alone."""
    found = []
    for solution in sorted(root.glob("solutions/*/*/")):
        inside = sorted(solution.glob(f"{MASTER_FOLDER}/*.ipynb"))
        named = [path for path in inside if path.stem == solution.name]
        recorded = [root / name for name in read_record(solution).sources[:1]]
        for master in [path for path in (*named, *recorded, *inside) if path.is_file()][:1]:
            found.append(Link(root, solution.parent.name, solution.name, master.resolve()))
    return found


def lost(root: Path) -> dict[str, Path]:
    """The imported exercises whose master is no longer there, each with where it was."""
    linked = {link.name for link in links(root)}
    records = {
        path.parent.name: read_record(path.parent) for path in root.glob(f"solutions/*/*/{RECORD}")
    }
    return {
        name: (root / record.sources[0]).resolve()
        for name, record in sorted(records.items())
        if record.sources and name not in linked
    }


def digest_of(sources: Iterable[Path]) -> str:
    """The same whichever line ends git has given the files."""
    files = [
        (path.relative_to(top.parent).as_posix(), digest(path.read_bytes().replace(b"\r\n", b"\n")))
        for top in sources
        for path in (top, *sorted(top.rglob("*")))
        if path.is_file() and not names.is_litter(path.relative_to(top))
    ]
    return digest(files)


def read_record(solution: Path) -> Record:
    file = solution / RECORD
    try:
        return msgspec.json.decode(file.read_bytes(), type=Record) if file.exists() else Record()
    except msgspec.DecodeError as error:
        raise GraderError(f"{file} is damaged ({error}). Put it back as it was.") from None


def write_record(solution: Path, record: Record) -> None:
    atomic.update(solution / RECORD, msgspec.json.format(msgspec.json.encode(record)) + b"\n")
