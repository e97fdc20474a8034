"""Checking from inside a notebook, on its variables and functions as they stand."""

import contextlib
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.course import packages
from grader.course.course import load_course
from grader.course.exercise import Exercise
from grader.engine import Detail, Judge
from grader.errors import GraderError, nearest
from grader.reports import report
from grader.result import Result
from grader.sandbox.connection import CallBack, Connection
from grader.sandbox.source import Task, WorkerSource
from grader.submissions import notebook
from grader.submissions.submission import Submission
from grader.wire.protocol import Call, EditTrial, Load, Loaded, Raised, Returned
from grader.worker.serve import CallServer
from grader.worker.shadows import Shadows


class Report:
    """Jupyter shows it as a page, and a console as text."""

    def __init__(self, result: Result) -> None:
        self.result = result

    def __repr__(self) -> str:
        return report.text(self.result)

    def _repr_html_(self) -> str:
        return report.html(self.result, "inline.html")


def check_notebook(exercise: str, question: str = "") -> Report:
    """Run the public checks of an exercise, or of one of its questions."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        raise GraderError(f"This works in a notebook. Elsewhere, run: grader check -e {exercise}")
    course = replace(load_course(), public_only=True)
    packages.require_installed(course.settings.packages)
    chosen = course.one(exercise)
    # What was run stands in for the file, for the checks that read the source.
    file, _ = notebook.from_cells(shell.history_manager.input_hist_raw[1:], "your notebook")
    submission = Submission({f"{chosen.name}.py": file})
    with _keeping_chance(), _Kernel(shell.user_ns) as kernel:
        judge = Judge(course, [chosen], kernel)
        every = judge.checks[chosen.name]
        judge.checks[chosen.name] = [check for check in every if question in ("", check.question)]
        if not judge.checks[chosen.name]:
            advice = nearest(question, [check.question for check in every])
            raise GraderError(f"{exercise} has no public check for {question!r}.{advice}")
        return Report(judge.grade(submission, Detail(has_lines=False)))


class _Kernel(WorkerSource):
    """The student's own code, as it stands in their own kernel."""

    runs_the_file = False
    judge_seconds = 3600  # their own code runs in this process too

    def __init__(self, names: dict[str, Any]) -> None:
        super().__init__()
        self._names = names

    def connect(self, task: Task) -> Connection:
        return _KernelConnection(self._names, self.new_scratch())

    def shared(self, exercise: Exercise) -> str:
        return ""  # the course's files lie beside the notebook


class _KernelConnection(Connection):
    def __init__(self, names: dict[str, Any], folder: Path) -> None:
        super().__init__(folder)
        self._names = names

    def load(self, request: Load) -> None:
        self._server = CallServer(
            Shadows(self._names),
            self.scratch,
            str(self.scratch),
            lambda call: self._call_back(call),
            request.former_names,
        )

    def advance(self, until: int, call_back: CallBack | None) -> Loaded:
        return self._server.contents()

    def call(self, request: Call | EditTrial, call_back: CallBack) -> Returned | Raised:
        assert isinstance(request, Call)
        self._call_back = call_back
        streams = sys.stdin, sys.stdout, sys.stderr
        self._server.console.install()
        try:
            answer = self._server.call(request)
        finally:
            sys.stdin, sys.stdout, sys.stderr = streams
        if isinstance(answer, Raised) and answer.name == "KeyboardInterrupt":
            raise KeyboardInterrupt
        return answer

    def limit_calls(self, seconds: float) -> None:
        """There is no limit here: the student can interrupt their kernel."""

    def close(self) -> None:
        self.open = False
        self._server.swaps.undo()


@contextlib.contextmanager
def _keeping_chance() -> Iterator[None]:
    """The checks seed the generators that the notebook's later cells draw from."""
    states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
