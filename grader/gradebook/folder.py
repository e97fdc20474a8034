"""The results folder: its lock, its format, and what it remembers from one run to the next."""

import contextlib
import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from grader import atomic
from grader.errors import GraderError
from grader.gradebook import database
from grader.gradebook.database import FORMAT, Gradebook

DATABASE = "gradebook.sqlite"
MARKER = "run.json"  # it holds only the format, where every release looks for it
USUAL_OVERRIDES = "overrides.csv"
VIEW_FOLDERS = ("results", "feedback", "staff")
VIEW_FILES = ("gradebook.csv", "index.html")


class Location(Struct, frozen=True):
    """Where something lies, such that it is found whether or not it moved with the folder."""

    relative: str
    absolute: str

    @classmethod
    def of(cls, path: Path, root: Path) -> "Location":
        path, root = path.resolve(), root.resolve()
        relative = os.path.relpath(path, root) if path.drive == root.drive else str(path)
        return cls(Path(relative).as_posix(), str(path))

    def places(self, root: Path) -> list[Path]:
        """Those that exist. What lay inside the folder is looked for nowhere else."""
        places = [(root / self.relative).resolve()]
        if self.relative.startswith(".."):
            places.append(Path(self.absolute))
        return [place for place in places if place.exists()]

    def find(self, root: Path) -> Path | None:
        return next(iter(self.places(root)), None)


class Source(Struct, frozen=True):
    """An overrides file."""

    location: Location
    digest: str = ""  # of its content when it was last read


class Memory(Struct, frozen=True, kw_only=True):
    course: Location | None = None
    seed_digest: str = ""
    submissions: Location | None = None
    selection: tuple[str, ...] = ()
    rosters: dict[str, Location] = {}  # by exercise
    sources: dict[str, Source] = {}  # by the name under which decisions cite them
    finished: bool = False
    demo: bool = False


class Shown(Struct, frozen=True, kw_only=True):
    """The views as the last finished run left them, by student."""

    digests: dict[str, str] = {}
    totals: dict[str, float] = {}
    exercises: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # of the last run, for the class page


def content_digest(path: Path | None) -> str:
    return sha256(path.read_bytes()).hexdigest() if path and path.is_file() else ""


def holds_results(root: Path) -> bool:
    return (root / MARKER).exists() or (root / DATABASE).exists()


@contextlib.contextmanager
def claimed(root: Path) -> Iterator[Gradebook]:
    """Make or migrate the folder if need be, and keep other runs out of it."""
    _stored_format(root)  # so that a later format is refused before anything is written
    if not holds_results(root):
        _refuse_foreign_files(root)
    root.mkdir(0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(root / ".lock").acquire(timeout=0)
    except Timeout:
        raise GraderError(
            f"Another run is using {root}. Wait for it, or choose another --out."
        ) from None
    with lock:
        if not (root / DATABASE).exists():
            _create(root)
        with database.opened(root / DATABASE) as gradebook, views_lock(root):
            atomic.update(root / MARKER, f'{{"format": {FORMAT}}}\n')
            yield gradebook


def views_lock(root: Path) -> FileLock:
    """A run and the marking desk both write the views, and each waits for the other."""
    return FileLock(root / ".views.lock")


def require_results(root: Path) -> None:
    if not holds_results(root):
        raise GraderError(f"{root} holds no results. Give the --out folder of `grader grade`.")


def require_sound(root: Path) -> None:
    """Migrate it if need be, but do not wait for a run that is using it."""
    is_current = _stored_format(root) == FORMAT and (root / DATABASE).exists()
    with database.opened(root / DATABASE) if is_current else claimed(root):
        pass


def _create(root: Path) -> None:
    from grader.gradebook.format1 import migrate

    stored = _stored_format(root)
    if stored == FORMAT:
        raise GraderError(
            f"{root / DATABASE} is missing. Put it back, or grade into another folder."
        )
    with database.created(root / DATABASE) as gradebook:
        if stored:
            migrate(root, gradebook)


def _stored_format(root: Path) -> int | None:
    path = root / MARKER
    if not path.exists():
        return None
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=dict).get("format")
    except msgspec.DecodeError as error:
        raise database.damaged(path, error) from None
    if stored not in (1, FORMAT):
        raise database.too_new(path)
    return int(stored)


def _refuse_foreign_files(root: Path) -> None:
    for taken in (root / name for name in VIEW_FOLDERS + VIEW_FILES):
        if taken.is_file() or (taken.is_dir() and any(taken.iterdir())):
            raise GraderError(
                f"{taken} was not written by the grader, and would be overwritten. "
                "Move it, or choose another --out."
            )
