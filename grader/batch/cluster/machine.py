"""The tasks that Dask runs on a machine. Each of its threads has a judge in another process."""

import os
import subprocess
import sys
import weakref
from multiprocessing import Pipe
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from distributed import get_worker

from grader.batch.marking import Verdicts
from grader.batch.pool import Lost
from grader.engine import ATTEMPTS
from grader.errors import GraderError
from grader.resources import PACKAGE
from grader.sandbox.processes import JUDGE_ENVIRONMENT


class Declined(NamedTuple):
    """The machine did not grade the submission. Without a fault, it needs briefing again."""

    address: str
    fault: str = ""


class Machine:
    """One run's judges on this machine.

    It is the result of a task, so Dask holds it for as long as the caller is connected. After
    that its judges end, and their copies of the course are removed.
    """

    def __init__(self, run: str, briefing: bytes) -> None:
        self._briefing = briefing
        self._idle: SimpleQueue[_JudgeProcess] = SimpleQueue()
        _machines[run] = self

    def prove(self) -> str:
        """What is wrong with this machine, or nothing."""
        try:
            self._idle.put(self._idle_judge())
        except (GraderError, OSError) as fault:
            return str(fault)
        return ""

    def mark(self, job: bytes) -> Verdicts | Lost:
        lost = Lost("")
        for _ in range(ATTEMPTS):
            judge = self._idle_judge()
            answer: Verdicts | Lost | Exception = judge.ask(job)
            if isinstance(answer, Exception):
                raise answer
            if not isinstance(answer, Lost):
                self._idle.put(judge)
                return answer
            lost = answer
        return lost

    def _idle_judge(self) -> "_JudgeProcess":
        try:
            return self._idle.get_nowait()
        except Empty:
            return _JudgeProcess(self._briefing)


_machines: weakref.WeakValueDictionary[str, Machine] = weakref.WeakValueDictionary()


def mark(run: str, job: bytes) -> Verdicts | Lost | Declined:
    """It raises nothing, since Dask would then write the student's work into its log."""
    address = get_worker().address
    if (machine := _machines.get(run)) is None:
        return Declined(address)
    try:
        return machine.mark(job)
    except (GraderError, OSError) as fault:
        return Declined(address, str(fault))


class _JudgeProcess:
    """It ends when nothing refers to it any more."""

    def __init__(self, briefing: bytes) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-m", "grader.batch.cluster.judge"],
                stdin=theirs.fileno(),
                cwd=PACKAGE.parent,
                env=os.environ | JUDGE_ENVIRONMENT,
            )
        weakref.finalize(self, _end, process)
        try:
            self._pipe.send((_dask_secrets(), briefing))
            fault = self._pipe.recv()
        except (EOFError, OSError):
            fault = "A judge did not start there. Its Dask worker's log says why."
        if fault:
            raise GraderError(fault)

    def ask(self, job: bytes) -> Any:
        try:
            self._pipe.send_bytes(job)
            return self._pipe.recv()
        except (EOFError, OSError):
            return Lost("a judge was killed")


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()


def _dask_secrets() -> list[str]:
    """The keys to the cluster, and the folder where Dask may put other students' work."""
    worker: Any = get_worker()
    roles = [
        worker.security.get_tls_config_for_role(one) for one in ("worker", "client", "scheduler")
    ]
    keys = [role["key"] or role["cert"] for role in roles]  # a certificate's file may hold its key
    files = [key for key in keys if key and "\n" not in key]  # Dask also takes a key's own text
    return [os.path.realpath(path) for path in (worker.local_directory, *files)]
