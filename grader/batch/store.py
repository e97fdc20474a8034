"""The results folder. Only files of its own making are ever replaced, and each as a whole."""

import contextlib
from collections.abc import Iterator
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from grader import atomic
from grader.errors import GraderError
from grader.reports import report
from grader.result import SCHEMA, Result
from grader.submissions.submission import Submission

FORMAT = 1
_FOLDERS = ("results", "feedback", "staff", "work")
_FILES = ("gradebook.csv", "index.html")

Record = TypeVar("Record")


class Run(Struct, frozen=True, kw_only=True):
    """`run.json`: what the folder remembers from one run to the next."""

    format: int = FORMAT
    complete: bool = False
    submissions: str = ""
    selection: tuple[str, ...] = ()
    roster: str = ""
    overrides: str = ""
    overrides_digest: str = ""
    totals: dict[str, float] = {}  # as of the last complete run
    demo: bool = False


class _Work(Struct, frozen=True):
    submission: Submission
    format: int = FORMAT


class Store(Struct, frozen=True):
    root: Path

    @property
    def marker(self) -> Path:
        return self.root / "run.json"

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder if need be, and keep other runs out of it."""
        if not self.marker.exists():
            for taken in (self.root / name for name in _FOLDERS + _FILES):
                if taken.is_file() or (taken.is_dir() and any(taken.iterdir())):
                    raise GraderError(
                        f"{taken} was not written by the grader, and would be overwritten. "
                        "Move it, or choose another --out."
                    )
        self.root.mkdir(0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(self.root / ".lock").acquire(timeout=0)
        except Timeout:
            raise GraderError(
                f"Another run is using {self.root}. Wait for it, or choose another --out."
            ) from None
        with lock:
            self.remember(self.run())
            for name in _FOLDERS:
                (self.root / name).mkdir(0o700, exist_ok=True)
            yield

    def run(self) -> Run:
        return _read(self.marker, Run, "format", FORMAT) if self.marker.exists() else Run()

    def remember(self, run: Run) -> None:
        atomic.write(self.marker, msgspec.json.format(msgspec.json.encode(run)))

    def overrides(self, run: Run) -> Path:
        return Path(run.overrides) if run.overrides else self.root / "overrides.csv"

    def overrides_digest(self, run: Run) -> str:
        path = self.overrides(run)
        return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""

    def path(self, folder: str, student: str, suffix: str) -> Path:
        return self.root / folder / f"{student}.{suffix}"

    def result(self, student: str) -> Result | None:
        path = self.path("results", student, "json")
        return _read(path, Result, "schema", SCHEMA) if path.exists() else None

    def results(self) -> Iterator[Result]:
        for path in sorted(self.root.glob("results/*.json"), key=lambda path: path.stem):
            if (
                not path.name.startswith(".")
                and (one := _read(path, Result, "schema", SCHEMA)).student
            ):
                yield one

    def work(self, student: str) -> Submission | None:
        """What they handed in, kept so that it can be regraded without its download."""
        path = self.path("work", student, "json")
        return _read(path, _Work, "format", FORMAT).submission if path.exists() else None

    def keep_work(self, student: str, submission: Submission) -> None:
        atomic.write(self.path("work", student, "json"), msgspec.json.encode(_Work(submission)))

    def save(self, result: Result) -> None:
        """The result goes last, so that there is never one without its reports."""
        assert result.student
        who = result.student.id
        atomic.write(self.path("feedback", who, "txt"), report.text(result))
        atomic.write(self.path("feedback", who, "html"), report.html(result))
        atomic.write(self.path("staff", who, "html"), report.staff_html(result))
        atomic.write(self.path("results", who, "json"), msgspec.json.encode(result))

    def forget(self, student: str) -> None:
        for folder, suffix in product(_FOLDERS, ("json", "html", "txt")):
            self.path(folder, student, suffix).unlink(missing_ok=True)


def _read(path: Path, kind: type[Record], field: str, version: int) -> Record:
    try:
        data = msgspec.json.decode(path.read_bytes(), type=dict)
        if data.get(field) != version:
            raise GraderError(
                f"{path} is not in a format that this grader knows. "
                "Upgrade statgrade, or choose another folder."
            )
        return msgspec.convert(data, kind)
    except msgspec.DecodeError as error:
        raise GraderError(f"{path} is damaged ({error}). Move it away and grade again.") from None
