"""The workers of one exercise of one submission, and which of them may be shown.

A caller asks for a public worker or a secret one. A public worker becomes the secret one when
that is asked for, so right work takes one process. It never turns back: the next request for a
public worker starts another. Nothing outside this module keeps track of that.
"""

import math
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from grader.judge.work import Work
from grader.sandbox.connection import CallBack, Connection, Died
from grader.sandbox.interruptions import OutOfTime, Stopped
from grader.sandbox.source import Task, WorkerSource
from grader.submissions.steps import Step, course_steps
from grader.wire.protocol import Loaded, Loan, Raised, Statement

SKIPS_BEFORE_NEEDED_ONLY = 2
MAX_SKIPS = 5


class Loading(NamedTuple):
    """What came of running the file as far as a line."""

    until: int = 0
    loaded: Loaded = Loaded()
    skipped: Mapping[Statement, Died] = {}  # each cost a worker its life
    unrun: tuple[Statement, ...] = ()  # no answer needs them, and time is short

    def problems(self, work: Work) -> dict[Step, Raised]:
        """The statements that raised an exception."""
        raised = dict(self.loaded.problems)
        steps = work.program.steps if raised else []
        return {step: raised[step.place] for step in steps if step.place in raised}


class Workers:
    def __init__(
        self,
        source: WorkerSource,
        work: Work,
        *,
        fair_share: float = math.inf,
        data: Mapping[str, bytes] = {},
        loans: tuple[Loan, ...] = (),
        unrun: tuple[Statement, ...] = (),
        opening: int = 0,
    ) -> None:
        """By `fair_share` the exercise should leave the time to the next one.

        `data` takes the place of the course's files of the same names. With it, or with `loans`,
        every worker is secret. `opening` is the line at which the course's opening cells end, if
        the work has them untouched.
        """
        self.source, self.work, self.fair_share = source, work, fair_share
        self.data, self.loans, self.opening = data, loans, opening
        self.loading = Loading()  # of the worker at hand
        self.public_loading = Loading()  # the furthest that a public worker has come
        self.timeouts: Counter[str] = Counter()  # by function
        self.protections: tuple[str, ...] = ()
        self.called: set[str] = set()  # the functions that checks have called in the worker at hand
        self.was_disturbed = False  # such a call may have changed what later lines then ran on
        self._connection: Connection | None = None
        self._is_secret = self._begins_secret = bool(data or loans)
        self._skipped: dict[Statement, Died] = {}
        self._unrun = unrun
        self._hopeless: Stopped | None = None
        self._with_data: Workers | None = None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def close(self) -> None:
        """End the worker. The next call gets a fresh one, with an empty scratch folder."""
        for running in (self._connection, self._with_data):
            if running:
                running.close()

    def public(self, until: int) -> Connection:
        """One that has been given no secret, so that whatever it says may be shown."""
        assert not self._begins_secret
        if self._is_secret:
            self.close()
        return self.at_hand(until)

    def secret(self, until: int, call_back: CallBack | None = None) -> Connection:
        """One that may be given secrets."""
        connection = self.at_hand(until, call_back)
        self._is_secret = True
        return connection

    def at_hand(self, until: int, call_back: CallBack | None = None) -> Connection:
        """Either kind. It has run the student's file as far as `until`, and no further."""
        if self._connection and self.loading.until > until:
            self._connection.close()
        while not (self._connection and self._connection.open and self.loading.until == until):
            if self._hopeless:
                raise self._hopeless
            if time.monotonic() > self.source.deadline:
                raise OutOfTime
            is_alive = self._connection and self._connection.open
            connection = self._connection if self._connection and is_alive else self._start(until)
            self._advance(connection, until, call_back if self.loans else None)
        return self._connection

    @property
    def is_public(self) -> bool:
        """Of the last worker, living or not."""
        return not self._is_secret

    @property
    def has_timed_out(self) -> bool:
        return bool(self.timeouts)

    def with_data(self, data: Mapping[str, bytes]) -> "Workers":
        """The same work in a worker of its own, which the next check with these data can share."""
        if not (self._with_data and self._with_data.data == data):
            if self._with_data:
                self._with_data.close()
            other = self._with_data = Workers(self.source, self.work, data=data, loans=self.loans)
            other._skipped, other._unrun = dict(self._skipped), self._unrun
        return self._with_data

    def refusal(self, function: str) -> Stopped | None:
        """Why a function that has cost too much time is not run again."""
        if self.timeouts[function] >= self.source.timeouts_per_function:
            often = " twice" if self.timeouts[function] > 1 else ""
            return Stopped("timeout", f"`{function}` had timed out{often}, and was not run again.")
        if self.has_timed_out and time.monotonic() + self.work.exercise.seconds > self.fair_share:
            needed = {source.name for source in self.work.program.sources([function])}
            for slow in sorted(needed & set(self.timeouts)):
                return Stopped(
                    "timeout", f"`{slow}` had timed out, and there was no time to run it again."
                )
        return None

    def _start(self, until: int) -> Connection:
        work, exercise = self.work, self.work.exercise
        opening = self._opening(until)
        task = Task(exercise, work.submission, work.stage, self.data, opening, work.is_exhibited)
        connection = self._connection = self.source.connect(task)
        self.protections = connection.protections
        self._is_secret, self.loading = self._begins_secret, Loading()
        self.called, self.was_disturbed = set(), False
        bans = exercise.forbid if work.enforces_bans else ()
        connection.load(
            replace(
                task.load,
                skip=(*self._skipped, *self._unrun),
                forbid=bans,
                given=self._given_lines() if bans else (),
                former_names=work.former_names,
                shared=self.source.shared(exercise),
                loans=self.loans,
            )
        )
        return connection

    def _opening(self, until: int) -> int:
        """0 if this worker is to run those lines in some other way."""
        lent = (place for loan in self.loans for place in loan.after)
        lines = [until, *(place.line for place in (*self._skipped, *self._unrun, *lent))]
        return 0 if self.data or min(lines) < self.opening else self.opening

    def _given_lines(self) -> tuple[int, ...]:
        """Those with nothing of the student's on them."""
        steps = self.work.program.own_steps
        written = {step.line for step in steps if self.work.is_written(step)}
        return tuple(step.line for step in steps if step.line not in written)

    def _advance(self, connection: Connection, until: int, call_back: CallBack | None) -> None:
        """Try once. A statement that kills the worker is skipped from then on."""
        if self.called:
            used = self.work.program.needed_by(self.called, self.loading.until)
            self.was_disturbed |= not all(step.is_definition or step.is_import for step in used)
        try:
            loaded = connection.advance(until, call_back)
        except Died as death:
            if connection.running in self._skipped or len(self._skipped) >= MAX_SKIPS:
                # Lines that its functions need may be too slow only here, so it is no zero.
                status = "review" if death.status == "timeout" else death.status
                self._hopeless = Stopped(status, f"Loading your file {death.message}.")
            self._skipped[connection.running] = death
            if len(self._skipped) == SKIPS_BEFORE_NEEDED_ONLY:
                self._unrun += self._unneeded()
            return
        self.loading = Loading(until, loaded, dict(self._skipped), self._unrun)
        if self.is_public and until >= self.public_loading.until:
            self.public_loading = self.loading

    def _unneeded(self) -> tuple[Statement, ...]:
        program, exercise = self.work.program, self.work.exercise
        kept = {step for step in program.steps if step.is_definition or step.is_import}
        asked = {name for step in kept for name in step.binds}
        asked.update(map(self.work.own_name, (*exercise.parameters, *exercise.variables)))
        if exercise.is_notebook:  # its checks may read any name that the stub has
            asked.update(*(step.binds for step in course_steps(exercise.file)))
        for step in {step for name in asked for step in program.setters(name)}:
            kept.update(program.needed_by(step.binds & asked, step.line + 1))
        kept.update(program.needed_by(asked))
        return tuple(step.place for step in program.steps if step not in kept)
