"""One exercise of one submission, as the judge reaches it: through workers that may die."""

from collections import Counter
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.course.exercise import Exercise
from grader.sandbox.connection import Connection, Died
from grader.sandbox.interruptions import Stopped
from grader.sandbox.launcher import Launcher
from grader.submissions.submission import Submission
from grader.wire.protocol import Load, Loaded, Statement

TIMEOUTS_PER_FUNCTION = 2
SKIPS_BEFORE_DEFINITIONS_ONLY = 3
MAX_SKIPS = 5


class Work(Struct, frozen=True):
    """An exercise of a submission that is staged on disk."""

    exercise: Exercise
    submission: Submission
    stage: Path


class Remote:
    def __init__(self, launcher: Launcher, work: Work) -> None:
        self.launcher, self.work = launcher, work
        self.skipped: dict[tuple[str, int], Died] = {}
        self.timeouts: Counter[str] = Counter()
        self.protections: tuple[str, ...] = ()
        self._connection: Connection | None = None
        self._loaded = Loaded()
        self._hopeless: Stopped | None = None

    def __enter__(self) -> "Remote":
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def close(self) -> None:
        """End the worker. The next call gets a fresh one, with an empty scratch folder."""
        if self._connection:
            self._connection.close()

    def connect(self) -> tuple[Connection, Loaded]:
        """A living worker with the student's file loaded."""
        while not (self._connection and self._connection.open):
            if self._hopeless:
                raise self._hopeless
            self._load()
        return self._connection, self._loaded

    def _load(self) -> None:
        """Try once. A statement that kills the worker is skipped from then on."""
        exercise, files = self.work.exercise, self.work.submission.files
        data = {name.partition("/")[0] for name in files if not name.endswith(".py")}
        connection = self._connection = Connection(self.launcher, exercise, self.work.stage, data)
        self.protections = connection.protections
        cells = {name: tuple(first for first, _ in file.cells) for name, file in files.items()}
        definitions_only = len(self.skipped) >= SKIPS_BEFORE_DEFINITIONS_ONLY
        running = (f"{exercise.name}.py", 0)
        try:
            message = connection.exchange(
                Load(exercise.name, cells, tuple(self.skipped), definitions_only)
            )
            while isinstance(message, Statement):
                running = (message.file, message.line)
                connection.watchdog.begin_call()
                message = connection.exchange(None)
            if not isinstance(message, Loaded):
                connection.close()
                raise Died("error", "disturbed the grader's connection")
            self._loaded = message
        except Died as death:
            if running in self.skipped or len(self.skipped) >= MAX_SKIPS:
                self._hopeless = Stopped(death.status, f"Loading your file {death.message}.")
            self.skipped[running] = death
