"""The results folder: its lock, its format, and the files in it."""

import contextlib
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from grader import atomic
from grader.errors import GraderError
from grader.gradebook import database
from grader.gradebook.database import FORMAT, Gradebook
from grader.gradebook.migrations import format1, format2
from grader.gradebook.state import MARKER, USUAL_OVERRIDES, LastRun

DATABASE = "gradebook.sqlite"
VIEW_FOLDERS = ("results", "feedback", "staff")
VIEW_FILES = ("gradebook.csv", "index.html")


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
        _bring_up_to_date(root)
        with database.opened(root / DATABASE) as gradebook, views_lock(root):
            atomic.update(root / MARKER, f'{{"format": {FORMAT}}}\n')
            yield gradebook


def views_lock(root: Path) -> FileLock:
    """A run and the marking desk both write the views, and each waits for the other."""
    return FileLock(root / ".views.lock")


def server_lock(root: Path) -> contextlib.AbstractContextManager[object]:
    """A server numbers its students' attempts, so nothing else may add any meanwhile."""
    try:
        return FileLock(root / ".server.lock").acquire(timeout=0)
    except Timeout:
        raise GraderError(f"A server or a run is using {root}. Stop that first.") from None


def require_results(root: Path) -> None:
    if not holds_results(root):
        raise GraderError(f"{root} holds no results. Give the --out folder of `grader grade`.")


def require_overrides_read(root: Path, last_run: LastRun) -> None:
    for name, source in last_run.sources.items():
        path = source.location.find(root)
        if (path or name == USUAL_OVERRIDES) and content_digest(path) != source.digest:
            raise GraderError(
                f"{path or root / name} changed after the last run. Grade again first."
            )


def require_sound(root: Path) -> None:
    """Migrate it if need be, but do not wait for a run that is using it."""
    is_current = _stored_format(root) == FORMAT and (root / DATABASE).exists()
    with database.opened(root / DATABASE) if is_current else claimed(root):
        pass


def _bring_up_to_date(root: Path) -> None:
    stored = _stored_format(root)
    if (root / DATABASE).exists():
        database.upgrade(root / DATABASE, {2: format2.migrate})
    elif stored in (None, 1):
        with database.created(root / DATABASE) as gradebook:
            if stored:
                format1.migrate(root, gradebook)
    else:
        raise GraderError(
            f"{root / DATABASE} is missing. Put it back, or grade into another folder."
        )


def _stored_format(root: Path) -> int | None:
    path = root / MARKER
    if not path.exists():
        return None
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=dict).get("format")
    except msgspec.DecodeError as error:
        raise database.damaged(path, error) from None
    if not isinstance(stored, int) or not 1 <= stored <= FORMAT:
        raise database.too_new(path)
    return stored


def _refuse_foreign_files(root: Path) -> None:
    for taken in (root / name for name in VIEW_FOLDERS + VIEW_FILES):
        if taken.is_file() or (taken.is_dir() and any(taken.iterdir())):
            raise GraderError(
                f"{taken} was not written by the grader, and would be overwritten. "
                "Move it, or choose another --out."
            )
