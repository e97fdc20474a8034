"""One exercise of one submission, as the judge reaches it: through workers that may die."""

import math
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from grader.course import packages
from grader.judge.work import Work
from grader.sandbox.connection import Connection, Died
from grader.sandbox.interruptions import OutOfTime, Stopped
from grader.sandbox.launcher import Launcher
from grader.sandbox.local import LocalConnection, LocalLauncher
from grader.sandbox.scratch import Contents
from grader.submissions.program import DEFINITIONS, IMPORTS, bound_by, parse
from grader.submissions.questions import END
from grader.wire.protocol import Call, Load, Loaded, Loan, Raised, Returned, Statement

TIMEOUTS_PER_FUNCTION = 2
SKIPS_BEFORE_NEEDED_ONLY = 2
MAX_SKIPS = 5
MIN_JUDGE_SECONDS = 10
MAX_LINKED = 300  # files of the course, past which its folders are linked whole


class Remote:
    def __init__(
        self,
        launcher: Launcher,
        work: Work,
        data: Mapping[str, bytes] | None = None,
        loans: tuple[Loan, ...] = (),
    ) -> None:
        """`data` takes the place of the course's files of the same names."""
        self.launcher, self.work, self.data = launcher, work, data or {}
        self.loans = loans
        self.call_back: Callable[[Call], Returned | Raised] | None = None  # for loans, as it loads
        self.until = END  # the line above which the file is to have been run
        self.fair_share = math.inf  # when this exercise should leave the time to the next
        self.loaded = Loaded()
        self.skipped: dict[Statement, Died] = {}  # each cost a worker its life
        self.unrun: tuple[Statement, ...] = ()  # no answer needs them, and time is short
        self.timeouts: Counter[str] = Counter()
        self.protections: tuple[str, ...] = ()
        self.saw_secret = False  # so that nothing more from this worker may be shown
        self._connection: Connection | None = None
        self._reached = 0
        self._hopeless: Stopped | None = None
        self._other: Remote | None = None

    def __enter__(self) -> "Remote":
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def close(self) -> None:
        """End the worker. The next call gets a fresh one, with an empty scratch folder."""
        for running in (self._connection, self._other):
            if running:
                running.close()

    def connect(self) -> Connection:
        """A living worker that has run the student's file as far as `until`, and no further."""
        if self._connection and self._reached > self.until:
            self._connection.close()
        while not (self._connection and self._connection.open and self._reached == self.until):
            if self._hopeless:
                raise self._hopeless
            if time.monotonic() > self.launcher.deadline:
                raise OutOfTime
            self._advance(
                self._connection if self._connection and self._connection.open else self._start()
            )
        return self._connection

    @property
    def judge_seconds(self) -> float:
        """How long the judge itself may work on one check."""
        return max(MIN_JUDGE_SECONDS, 2 * self.work.exercise.seconds)

    def with_data(self, data: Mapping[str, bytes]) -> "Remote":
        """The same work in a worker of its own, which the next check with these data can share."""
        if not (self._other and self._other.data == data):
            if self._other:
                self._other.close()
            self._other = Remote(self.launcher, self.work, data, self.loans)
            self._other.skipped, self._other.unrun = dict(self.skipped), self.unrun
        self._other.until = self.until
        return self._other

    def refusal(self, function: str) -> Stopped | None:
        """Why a function that has cost too much time is not run again."""
        if self.timeouts[function] >= TIMEOUTS_PER_FUNCTION:
            return Stopped("timeout", f"`{function}` had timed out twice, and was not run again.")
        if +self.timeouts and time.monotonic() + self.work.exercise.seconds > self.fair_share:
            needed = {
                name for step in self.work.program.needed_by([function]) for name in step.binds
            }
            for slow in sorted(needed & set(+self.timeouts)):
                return Stopped(
                    "timeout", f"`{slow}` had timed out, and there was no time to run it again."
                )
        return None

    def why_undefined(self, name: str) -> Raised | None:
        """The exception in the line that should have set it, unless a placeholder is the cause."""
        problems = dict(self.loaded.problems)
        steps = [one for one in self.work.program.steps if name in one.binds] if problems else []
        places = [Statement(*one.place) for one in steps if one.node.lineno < self.until]
        problem = problems.get(places[-1]) if places else None
        if problem is None or "'ellipsis'" in problem.text:
            return None
        absent = re.match(r"name '(\w+)' is not defined", problem.text)
        causes = [
            problems[place]
            for one in self.work.program.needed_by([absent[1]] if absent else [])
            if (place := Statement(*one.place)) in problems
        ]
        return None if any("'ellipsis'" in one.text for one in causes) else problem

    def _start(self) -> Connection:
        work = self.work
        exercise, files = work.exercise, work.submission.files
        shared = (
            self.launcher.shared(exercise.stub.parent, exercise.given_files)
            if exercise.given_files
            else None
        )
        main = f"{exercise.name}.py"
        contents = Contents(
            home=work.file.folder,
            copies={name: work.stage / name for name in files if not name.endswith(".py")},
            links={Path(work.file.folder, main).as_posix(): work.stage / main} | self._modules(),
            given={**self._given(shared), **self.data},
        )
        launcher = self.launcher.preloading(packages.to_preload(exercise.packages))
        kind = LocalConnection if isinstance(launcher, LocalLauncher) else Connection
        connection = self._connection = kind(
            launcher, exercise, work.stage, contents, str(shared or "")
        )
        self.protections, self.saw_secret, self._reached = (
            connection.protections,
            bool(self.data),
            0,
        )
        connection.tell(
            Load(
                exercise.name,
                work.file.folder,
                cells={
                    name: tuple(first for first, _ in file.cells) for name, file in files.items()
                },
                skip=(*self.skipped, *self.unrun),
                others=work.file.others,
                forbid=exercise.forbid if work.enforces_bans else (),
                shared=str(shared or ""),
                seed=exercise.seed,
                pinned=exercise.pinned,
                loans=self.loans,
                keeps_figures=work.is_exhibited,
            )
        )
        return connection

    def _modules(self) -> dict[str, Path]:
        """For code that finds its other files from `__file__`."""
        work = self.work
        if b"__file__" not in work.file.content:
            return {}
        return {name: work.stage / name for name in work.submission.files if name.endswith(".py")}

    def _given(self, shared: Path | None) -> dict[str, Path]:
        names = self.work.exercise.given_files
        if len(names) > MAX_LINKED:
            opened = {name.partition("/")[0] for name in self.data}
            tops = [(name, name.partition("/")[0]) for name in names]
            names = tuple({name if top in opened else top for name, top in tops})
        return {name: shared / name for name in names} if shared else {}

    def _advance(self, connection: Connection) -> None:
        """Try once. A statement that kills the worker is skipped from then on."""
        try:
            self.loaded = connection.advance(self.until, self.call_back if self.loans else None)
            self._reached = self.until
        except Died as death:
            running = connection.running
            if running in self.skipped or len(self.skipped) >= MAX_SKIPS:
                # Lines that its functions need may be too slow only here, so it is no zero.
                status = "review" if death.status == "timeout" else death.status
                self._hopeless = Stopped(status, f"Loading your file {death.message}.")
            self.skipped[running] = death
            if len(self.skipped) == SKIPS_BEFORE_NEEDED_ONLY:
                self.unrun = self._unneeded()

    def _unneeded(self) -> tuple[Statement, ...]:
        program, exercise = self.work.program, self.work.exercise
        kept = [step for step in program.steps if isinstance(step.node, DEFINITIONS + IMPORTS)]
        asked = {name for step in kept for name in step.binds} | {
            *exercise.parameters,
            *exercise.variables,
        }
        if exercise.is_notebook:  # its checks may read any name that the stub has
            asked.update(*map(bound_by, parse(exercise.file)))
        kept += program.needed_by(asked)
        return tuple(Statement(*step.place) for step in program.steps if step not in kept)
