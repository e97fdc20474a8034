"""The usual source of workers: a confined process for each."""

import os
import socket
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from grader.course import packages
from grader.sandbox.interruptions import MachineFault
from grader.sandbox.process_connection import ProcessConnection
from grader.sandbox.processes import Processes
from grader.sandbox.source import Task, WorkerSource
from grader.submissions.submission import Submission
from grader.wire.protocol import Open, Policy, Start

MAX_OPENED = 4  # each holds what its cells have loaded


class Launcher(WorkerSource):
    """Starts its server at once, so that it warms up while the judge is still importing."""

    def __init__(self, closed: Iterable[Path | str] = (), preload: Iterable[str] = ()) -> None:
        super().__init__()
        disabled = tuple(os.environ.get("GRADER_DISABLE", "").replace(",", " ").split())
        real_paths = tuple(os.path.realpath(path) for path in closed)
        self.policy = Policy(str(self.base), real_paths, disabled, tuple(preload))
        self.processes = Processes(self.policy)
        self.forks = self.processes.forks
        # An exercise's own packages have a server of their own, and so slow no other's forks.
        self._by_packages: dict[tuple[str, ...], Processes] = {(): self.processes}
        self._opened: dict[object, Processes | None] = {}  # those that have run opening cells

    @property
    def _servers(self) -> list[Processes]:
        return [*filter(None, self._opened.values()), *self._by_packages.values()]

    def __exit__(self, *_: object) -> None:
        for processes in self._servers:
            processes.disconnect()
        super().__exit__()

    def connect(self, task: Task) -> ProcessConnection:
        try:
            server = (self._after_opening(task) if task.opening else None) or self._server(task)
            return ProcessConnection(server, self._job(task), task, self.deadline)
        except OSError as error:
            raise MachineFault(error.strerror or error) from error

    def _job(self, task: Task) -> Start:
        exercise = task.exercise
        folders = str(task.stage), str(self.new_scratch(task))
        return Start(*folders, exercise.memory_mb, exercise.file_mb, self.shared(exercise))

    def _server(self, task: Task) -> Processes:
        needed = task.exercise.packages
        if needed not in self._by_packages:
            preload = (*self.policy.preload, *packages.to_preload(needed))
            policy = replace(self.policy, preload=preload, owns_base=False)
            self._by_packages[needed] = Processes(policy)
        return self._by_packages[needed]

    def _after_opening(self, task: Task) -> Processes | None:
        """A server that has run the opening cells of the stub, and so nothing of a student's."""
        exercise = task.exercise
        key = (exercise.stub, exercise.file, task.opening, task.is_exhibited)
        if key not in self._opened:
            kept = [old for old, server in self._opened.items() if server]
            if len(kept) >= MAX_OPENED and (oldest := self._opened.pop(kept[0])):
                oldest.disconnect()
            stub = Submission({f"{exercise.name}.py": exercise.file})
            own = task._replace(submission=stub, stage=self.new_folder())
            self.put_on(own.stage, stub)
            job = self._job(own)
            request = Open(job, replace(own.load, shared=job.shared), task.opening)
            self._opened[key] = self._server(task).opened(request)
        return self._opened[key]

    def adopt(self, branch: socket.socket | None) -> None:
        """In a forked judge: use this branch, and leave the parent's servers to the parent."""
        for processes in self._servers:
            processes.leave()
        self.policy = replace(self.policy, owns_base=False)
        self.processes = Processes(self.policy, branch)
        self._by_packages = {(): self.processes}
        self._opened = {}
