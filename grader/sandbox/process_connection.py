"""The judge's connection to one worker process: messages in and out, and why it died."""

import contextlib
import signal
from pathlib import Path

from grader.sandbox import scratch
from grader.sandbox.connection import CallBack, Connection, Died
from grader.sandbox.interruptions import MachineFault, OutOfTime, Stopped
from grader.sandbox.processes import Processes
from grader.sandbox.source import Task
from grader.sandbox.watchdog import Watchdog
from grader.wire import protocol
from grader.wire.protocol import (
    Advance,
    Call,
    EditTrial,
    Load,
    Loaded,
    Message,
    Raised,
    Ready,
    Returned,
    Start,
    Statement,
    WireError,
)


class ProcessConnection(Connection):
    def __init__(self, processes: Processes, job: Start, task: Task, deadline: float) -> None:
        super().__init__(Path(job.scratch))
        self._processes, self.exercise = processes, task.exercise
        self.child = processes.start(job)
        supplied = sum(map(len, task.data.values()))  # it does not count against the student
        self.watchdog = Watchdog(self.child, job, task.exercise.seconds, deadline, supplied)
        try:
            ready = protocol.receive(self.child.reader)
        except BaseException as error:
            self.close()
            if isinstance(error, Exception):
                raise MachineFault("a worker did not start") from error
            raise
        assert isinstance(ready, Ready)
        self.protections = ready.protections
        self.watchdog.state = "idle"

    def exchange(self, message: Message | None) -> Message:
        """Send a message, if any, and wait for the next one."""
        self.watchdog.state = "waiting"
        try:
            if message:
                protocol.send(self.child.writer, message)
            return protocol.receive(self.child.reader)
        except (EOFError, OSError):
            raise self._post_mortem() from None
        except WireError as error:
            self.close()
            raise Died("error", f"sent an answer that cannot be used: {error}") from None
        except BaseException:  # the answer to this message must not be taken for the next one's
            self.close()
            raise
        finally:
            self.watchdog.state = "idle"

    def call(self, request: Call | EditTrial, call_back: CallBack) -> Returned | Raised:
        self.watchdog.begin_call()
        answer = self.exchange(request)
        while isinstance(answer, Call):
            self.watchdog.calling_back()
            answer = self.exchange(call_back(answer))
        if not isinstance(answer, Returned | Raised):
            raise self.disturbed()
        return answer

    def advance(self, until: int, call_back: CallBack | None) -> Loaded:
        self.running = Statement(f"{self.exercise.name}.py", 0)
        self.watchdog.begin_check(self.exercise.load_seconds)
        message = self.exchange(Advance(until))
        while not isinstance(message, Loaded):
            if isinstance(message, Statement):
                self.running = message
                self.watchdog.begin_call()
                message = self.exchange(None)
            elif isinstance(message, Call) and call_back:
                message = self.exchange(call_back(message))
            else:
                raise self.disturbed()
        return message

    def load(self, request: Load) -> None:
        """If the worker has died, the next exchange says so."""
        with contextlib.suppress(OSError):
            protocol.send(self.child.writer, request)

    def disturbed(self) -> Died:
        self.close()
        return Died("error", "disturbed the grader's connection")

    def limit_calls(self, seconds: float) -> None:
        self.watchdog.begin_check(seconds)

    def close(self) -> int | None:
        """End the worker. Returns its exit code, or None if the fork server has gone too."""
        if not self.open:
            return None
        self.open = False
        self.watchdog.stop()
        try:
            return self._processes.end(self.child)
        except OSError:
            return None
        finally:
            scratch.remove(self.scratch)

    def _post_mortem(self) -> Stopped:
        # A worker that closed its pipe but lives on is killed here, as if by the machine.
        if self.child.spawned:
            with contextlib.suppress(Exception):
                self.child.spawned.wait(1)
        code, exceeded = self.close(), self.watchdog.exceeded
        if exceeded == "time":
            return Died("timeout", f"ran past the time limit of {self.watchdog.limit:g} s")
        if exceeded == "deadline":
            return OutOfTime()
        if exceeded == "disk":
            return Died("error", "wrote too much to its scratch folder")
        # A confined worker cannot send signals, so it did not kill itself.
        if exceeded == "stall" or code is None or code == -9:
            return MachineFault("a worker stalled or was killed")
        if code == protocol.OUT_OF_MEMORY:
            return Died("error", f"ran past the memory limit of {self.exercise.memory_mb} MB")
        if code < 0:
            return Died("error", f"crashed the interpreter ({signal.strsignal(-code)})")
        return Died("error", "ended the interpreter instead of returning")
