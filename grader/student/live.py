"""Checking from inside a notebook, on its variables and functions as they stand."""

import contextlib
import math
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.course import packages
from grader.course.course import load_course
from grader.engine import Detail, Judge
from grader.errors import GraderError, nearest
from grader.judge.calls.workers import Remote
from grader.judge.work import Work
from grader.reports import report
from grader.result import Result
from grader.submissions import notebook
from grader.submissions.submission import Submission
from grader.wire.protocol import Call, Raised, Returned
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
    no_launcher: Any = SimpleNamespace(deadline=math.inf)
    with _keeping_chance(), tempfile.TemporaryDirectory() as folder:
        judge = Judge(course, [chosen], no_launcher)
        every = judge.checks[chosen.name]
        judge.checks[chosen.name] = [check for check in every if question in ("", check.question)]
        if not judge.checks[chosen.name]:
            advice = nearest(question, [check.question for check in every])
            raise GraderError(f"{exercise} has no public check for {question!r}.{advice}")
        remote = _LiveRemote(no_launcher, Work(chosen, submission, Path(folder)), shell.user_ns)
        try:
            return Report(judge.result(submission, [judge.mark(remote, Detail(has_lines=False))]))
        finally:
            remote.connect().worker.swaps.undo()


class _LiveConnection:
    """Stands in for a worker's process. It is the student's own code, in their own kernel."""

    open = True

    def __init__(self, names: dict[str, Any], folder: Path) -> None:
        self.scratch = folder
        self.worker = CallServer(
            Shadows(names), folder, str(folder), lambda request: self._call_back(request)
        )

    def call(
        self, request: Call, call_back: Callable[[Call], Returned | Raised]
    ) -> Returned | Raised:
        self._call_back = call_back
        streams = sys.stdin, sys.stdout, sys.stderr
        self.worker.console.install()
        try:
            answer = self.worker.call(request)
        finally:
            sys.stdin, sys.stdout, sys.stderr = streams
        if isinstance(answer, Raised) and answer.name == "KeyboardInterrupt":
            raise KeyboardInterrupt
        return answer

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def begin_check(self, seconds: float) -> None:
        """There is no limit here: the student can interrupt their kernel."""

    def close(self) -> None:
        pass


class _LiveRemote(Remote):
    def __init__(self, launcher: Any, work: Work, names: dict[str, Any]) -> None:
        super().__init__(launcher, work)
        self._live = _LiveConnection(names, work.stage)
        self.loaded = self._live.worker.contents()

    @property
    def judge_seconds(self) -> float:
        return 3600  # their own code runs in this process too

    def connect(self) -> Any:
        return self._live


@contextlib.contextmanager
def _keeping_chance() -> Iterator[None]:
    """The checks seed the generators that the notebook's later cells draw from."""
    states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
