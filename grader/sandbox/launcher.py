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
from grader.wire.protocol import Policy, Start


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

    def __exit__(self, *_: object) -> None:
        for processes in self._by_packages.values():
            processes.disconnect()
        super().__exit__()

    def connect(self, task: Task) -> ProcessConnection:
        exercise = task.exercise
        try:
            if exercise.packages not in self._by_packages:
                preload = (*self.policy.preload, *packages.to_preload(exercise.packages))
                policy = replace(self.policy, preload=preload, owns_base=False)
                self._by_packages[exercise.packages] = Processes(policy)
            folders = str(task.stage), str(self.new_scratch(task))
            job = Start(*folders, exercise.memory_mb, exercise.file_mb, self.shared(exercise))
            return ProcessConnection(self._by_packages[exercise.packages], job, task, self.deadline)
        except OSError as error:
            raise MachineFault(error.strerror or error) from error

    def adopt(self, branch: socket.socket | None) -> None:
        """In a forked judge: use this branch, and leave the parent's servers to the parent."""
        for processes in self._by_packages.values():
            processes.leave()
        self.policy = replace(self.policy, owns_base=False)
        self.processes = Processes(self.policy, branch)
        self._by_packages = {(): self.processes}
