"""Holding a worker to its limits from outside, where its code cannot interfere."""

import contextlib
import os
import select
import signal
import threading
import time
from typing import Literal

from grader.sandbox import scratch, system
from grader.sandbox.processes import Child
from grader.wire.protocol import Start

TICK = 0.05
LIMITS_PER_CHECK = 4  # however many calls a check makes
SCRATCH_FILES_AT_LIMIT = 10
STALL_SECONDS = 120


class Watchdog(threading.Thread):
    """Charges a call for the CPU that it uses and the time that it sleeps.

    Time spent waiting for a busy machine is free, so load changes no mark. Where the system
    cannot tell these apart, the wall clock counts.
    """

    def __init__(
        self, child: Child, job: Start, seconds: float, deadline: float, supplied: int
    ) -> None:
        super().__init__(daemon=True)
        self.child, self.job, self.limit = child, job, seconds
        self.deadline = deadline
        self.most_bytes = supplied + SCRATCH_FILES_AT_LIMIT * job.file_mb * 2**20
        self.state: Literal["starting", "idle", "waiting", "calling back"] = "starting"
        self.exceeded: Literal["time", "disk", "stall", "deadline"] | None = None
        self._call = self._check = self._wall = 0.0
        self._called_back = False
        self._done = threading.Event()
        self.start()

    def begin_check(self, seconds: float) -> None:
        """Each call from now on has this limit. Loading counts as a check, with its own limit."""
        self._check = self._call = 0.0
        self.limit = seconds

    def begin_call(self) -> None:
        self._call = self._wall = 0.0
        self._called_back = False

    def calling_back(self) -> None:
        """From now on, the judge's own CPU is spent on the student's behalf."""
        self.state, self._called_back = "calling back", True

    def stop(self) -> None:
        self._done.set()
        self.join()

    def run(self) -> None:
        worker_cpu, judge_cpu = 0.0, time.process_time()
        while not self._done.wait(TICK):
            activity = system.activity(self.child.pid)
            cost = TICK
            if activity:
                cpu_so_far, asleep = activity
                cost = cpu_so_far - worker_cpu
                if self._called_back:
                    cost += time.process_time() - judge_cpu
                worker_cpu, judge_cpu = cpu_so_far, time.process_time()
                if asleep and self.state == "waiting" and not self._has_written():
                    cost = max(cost, TICK)
            if self.state != "idle":
                self._wall += TICK
            if self.state in ("waiting", "calling back"):
                self._call += cost
                self._check += cost
            if self._call > self.limit or self._check > LIMITS_PER_CHECK * self.limit:
                self.exceeded = "time"
            elif time.monotonic() > self.deadline:
                self.exceeded = "deadline"
            elif self._wall > STALL_SECONDS + 30 * self.limit:
                self.exceeded = "stall"
            elif scratch.is_overfull(self.job.scratch, self.most_bytes):
                self.exceeded = "disk"
            if self.exceeded:
                with contextlib.suppress(OSError):
                    os.kill(self.child.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
                return

    def _has_written(self) -> bool:
        """If so it sleeps because the judge has not yet had its turn on a busy machine."""
        return bool(select.select([self.child.reader], [], [], 0)[0])
