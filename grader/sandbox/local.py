"""Workers inside the judge's own process, for a browser, where there is no other.

Nothing is confined, so this is only for one's own code against public checks.
"""

import builtins
import contextlib
import os
import random
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from grader.sandbox import scratch
from grader.sandbox.connection import CallBack, Connection, Died
from grader.sandbox.source import Task, WorkerSource
from grader.sandbox.stopwatch import SLOWER, Stopwatch
from grader.wire.protocol import (
    Advance,
    Call,
    EditTrial,
    Load,
    Loaded,
    Message,
    Raised,
    Returned,
    Statement,
)
from grader.worker import environment
from grader.worker.requests import RequestHandler
from grader.worker.swaps import EDITED


class Overrun(NamedTuple):
    """A loop that was stopped."""

    line: int
    printed: str


class LocalSource(WorkerSource):
    timeouts_per_function = 1  # someone is waiting, and no mark depends on it

    def __init__(self, on_call: Callable[[float], None] = lambda seconds: None) -> None:
        """`on_call` hears each call's limit, since only it can end a loop inside a library."""
        super().__init__()
        self.on_call = on_call
        self.printed = ""  # by the top-level lines of the file that was loaded last
        self.overrun: Overrun | None = None  # the first, since the caller cleared this
        environment.fix_entropy()
        environment.adapt_libraries()

    def connect(self, task: Task) -> Connection:
        return _LocalConnection(self, task)

    def new_folder(self) -> Path:
        """Not by `os.urandom`, which is seeded here."""
        return Path(tempfile.mkdtemp(dir=self.base))


class _Side:
    """What a process would have to itself."""

    def __init__(self) -> None:
        self._folder = Path.cwd()
        self._system = {name: getattr(sys, name) for name in ("stdin", "stdout", "stderr")}
        self._system |= {"path": list(sys.path), "path_hooks": list(sys.path_hooks)}
        self._builtins = dict(vars(builtins))
        self._chance = random.getstate(), np.random.get_state()
        self._printing: Any = np.get_printoptions()

    def restore(self) -> None:
        with contextlib.suppress(OSError):
            os.chdir(self._folder)
        vars(sys).update(self._system)
        names = vars(builtins)
        for name in names.keys() - self._builtins.keys():
            del names[name]
        names.update(self._builtins)
        random.setstate(self._chance[0])
        np.random.set_state(self._chance[1])
        np.set_printoptions(**self._printing)


class _LocalConnection(Connection):
    def __init__(self, source: LocalSource, task: Task) -> None:
        super().__init__(source.new_scratch(task))
        self._source, self.exercise, stage = source, task.exercise, task.stage
        self._handler = RequestHandler(stage, str(self.scratch), self._announced, self._ask_judge)
        self._stopwatch = Stopwatch((str(stage), EDITED), source.on_call)
        self._other_side, self._modules = _Side(), set(sys.modules)
        self._call_back: CallBack | None = None

    def load(self, request: Load) -> None:
        self._answer(request)

    def advance(self, until: int, call_back: CallBack | None) -> Loaded:
        self.running = Statement(f"{self.exercise.name}.py", 0)
        self._stopwatch.limit = self.exercise.load_seconds
        loaded: Loaded = self._answer(Advance(until))
        self._source.printed = self._handler.printed
        return loaded

    def call(self, request: Call | EditTrial, call_back: CallBack) -> Returned | Raised:
        self._call_back = call_back
        answer: Returned | Raised = self._answer(request)
        return answer

    def limit_calls(self, seconds: float) -> None:
        self._stopwatch.limit = seconds

    def close(self) -> None:
        """The student's modules are forgotten, so that the next load starts afresh."""
        self.open = False
        self._handler.close()
        for name in sys.modules.keys() - self._modules:
            path = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
            if path.startswith(str(self._source.base)):
                del sys.modules[name]
        scratch.remove(self.scratch)

    def _answer(self, request: Message) -> Any:
        with self._changing_sides(), warnings.catch_warnings(), self._stopwatch.running():
            warnings.simplefilter("default")
            answer = self._handler.answer(request)
        if self._stopwatch.has_expired:
            printed = getattr(answer, "output", self._handler.printed)
            self._source.overrun = self._source.overrun or Overrun(
                self._stopwatch.stopped_at, printed
            )
            self.close()
            seconds = SLOWER * self._stopwatch.limit
            raise Died("timeout", f"ran past the time limit, which is {seconds:g} s in a browser")
        return answer

    def _announced(self, statement: Message) -> None:
        if isinstance(statement, Statement) and not self._stopwatch.has_expired:
            self.running = statement
            self._stopwatch.restart()

    def _ask_judge(self, request: Call) -> Returned | Raised:
        assert self._call_back
        with self._changing_sides():
            return self._call_back(request)

    @contextlib.contextmanager
    def _changing_sides(self) -> Iterator[None]:
        self._change_sides()
        try:
            yield
        finally:
            self._change_sides()

    def _change_sides(self) -> None:
        entered, self._other_side = self._other_side, _Side()
        entered.restore()
