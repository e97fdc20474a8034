"""One exercise of one submission, as the judge reaches it: through workers that may die."""

from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.course.exercise import Exercise
from grader.sandbox.connection import Connection, Died
from grader.sandbox.interruptions import Stopped
from grader.sandbox.launcher import Launcher
from grader.submissions.forbidden import Use, forbidden_uses
from grader.submissions.program import DEFINITIONS, IMPORTS, Program
from grader.submissions.submission import File, Submission
from grader.wire.protocol import Load, Loaded, Statement

TIMEOUTS_PER_FUNCTION = 2
SKIPS_BEFORE_NEEDED_ONLY = 2
MAX_SKIPS = 5


class Work(Struct, frozen=True, dict=True):
    """An exercise of a submission that is staged on disk."""

    exercise: Exercise
    submission: Submission
    stage: Path
    enforces_bans: bool = True  # not on a reference, whose run must say whether the checks work

    @property
    def file(self) -> File:
        return self.submission.files[f"{self.exercise.name}.py"]

    @cached_property
    def program(self) -> Program:
        return Program(self.submission, f"{self.exercise.name}.py")

    @cached_property
    def forbidden(self) -> dict[str, Use]:
        bans = self.exercise.forbid if self.enforces_bans else ()
        return forbidden_uses(self.program, bans) if bans else {}


class Forbidden(Stopped):
    def __init__(self, name: str, use: Use, work: Work) -> None:
        super().__init__(
            "failed",
            f"`{name}` uses `{use.ban}`, which this exercise forbids, so it earns nothing.",
        )
        self.place = work.submission.files[use.file].place(use.line)


class Remote:
    def __init__(self, launcher: Launcher, work: Work) -> None:
        self.launcher, self.work = launcher, work
        self.skipped: dict[Statement, Died] = {}  # each cost a worker its life
        self.unrun: tuple[Statement, ...] = ()  # no function needs them, and time is short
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

    def forbidden(self, name: str) -> Forbidden | None:
        use = self.work.forbidden.get(name)
        return Forbidden(name, use, self.work) if use else None

    def _load(self) -> None:
        """Try once. A statement that kills the worker is skipped from then on."""
        work = self.work
        exercise, files = work.exercise, work.submission.files
        data = [name for name in files if not name.endswith(".py")]
        connection = self._connection = Connection(
            self.launcher, exercise, work.stage, data, work.file.folder
        )
        self.protections = connection.protections
        request = Load(
            exercise.name,
            work.file.folder,
            cells={name: tuple(first for first, _ in file.cells) for name, file in files.items()},
            skip=(*self.skipped, *self.unrun),
            others=work.file.others,
            forbid=exercise.forbid if work.enforces_bans else (),
        )
        running = Statement(f"{exercise.name}.py", 0)
        connection.watchdog.begin_check(exercise.load_seconds)
        try:
            message = connection.exchange(request)
            while isinstance(message, Statement):
                running = message
                connection.watchdog.begin_call()
                message = connection.exchange(None)
            if not isinstance(message, Loaded):
                connection.close()
                raise Died("error", "disturbed the grader's connection")
            self._loaded = message
        except Died as death:
            if running in self.skipped or len(self.skipped) >= MAX_SKIPS:
                # Lines that its functions need may be too slow only here, so it is no zero.
                status = "review" if death.status == "timeout" else death.status
                self._hopeless = Stopped(status, f"Loading your file {death.message}.")
            self.skipped[running] = death
            if len(self.skipped) == SKIPS_BEFORE_NEEDED_ONLY:
                self.unrun = self._unneeded()

    def _unneeded(self) -> tuple[Statement, ...]:
        program = self.work.program
        kept = [step for step in program.steps if isinstance(step.node, DEFINITIONS + IMPORTS)]
        asked = {name for step in kept for name in step.binds} | set(self.work.exercise.parameters)
        kept += program.needed_by(asked)
        return tuple(Statement(*step.place) for step in program.steps if step not in kept)
