"""The judge's connection to one worker process: messages in and out, and why it died."""

import contextlib
import signal
from collections.abc import Callable
from pathlib import Path

from grader.course.exercise import Exercise
from grader.sandbox import scratch
from grader.sandbox.interruptions import MachineFault, OutOfTime, Stopped
from grader.sandbox.launcher import Launcher
from grader.sandbox.watchdog import Watchdog
from grader.wire import protocol
from grader.wire.protocol import (
    CHECKS,
    Advance,
    Call,
    EditTrial,
    Loaded,
    Message,
    Raised,
    Ready,
    Returned,
    Start,
    Statement,
    WireError,
)


class Died(Stopped):
    """The message completes a sentence whose subject is the student's function or line."""


class Connection:
    def __init__(
        self,
        launcher: Launcher,
        exercise: Exercise,
        stage: Path,
        contents: scratch.Contents,
        shared: str = "",
    ) -> None:
        self.launcher, self.exercise = launcher, exercise
        self.open = False
        self._folders: list[Path] = []
        try:
            self.scratch = launcher.new_scratch(contents)
            job = Start(str(stage), str(self.scratch), exercise.memory_mb, exercise.file_mb, shared)
            self.child = launcher.start(job)
        except OSError as error:
            raise MachineFault(error.strerror or error) from error
        self.watchdog = Watchdog(
            self.child, job, exercise.seconds, launcher.deadline, contents.size
        )
        self.open = True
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

    def call(
        self, request: Call | EditTrial, call_back: Callable[[Call], Returned | Raised]
    ) -> Returned | Raised:
        """`call_back` answers the calls that the worker makes meanwhile."""
        self.watchdog.begin_call()
        answer = self.exchange(request)
        while isinstance(answer, Call):
            self.watchdog.calling_back()
            answer = self.exchange(call_back(answer))
        if not isinstance(answer, Returned | Raised):
            raise self.disturbed()
        return answer

    def advance(self, until: int, call_back: Callable[[Call], Returned | Raised] | None) -> Loaded:
        """Run the student's file as far as this line. If that kills the worker, `running` did."""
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

    def tell(self, message: Message) -> None:
        """One that has no answer. If the worker has died, the next exchange says so."""
        with contextlib.suppress(OSError):
            protocol.send(self.child.writer, message)

    def disturbed(self) -> Died:
        self.close()
        return Died("error", "disturbed the grader's connection")

    def begin_check(self, seconds: float) -> None:
        self.watchdog.begin_check(seconds)
        self._clear_folders()

    def _clear_folders(self) -> None:
        while self._folders:
            scratch.remove(self._folders.pop())

    def new_folder(self) -> Path:
        """For one check, inside the scratch folder."""
        folder = self.scratch / CHECKS / str(len(self._folders))
        scratch.remove(folder)  # student code may have taken the name
        folder.unlink(missing_ok=True)
        folder.mkdir()
        folder.chmod(0o755)
        self._folders.append(folder)
        return folder

    def close(self) -> int | None:
        """End the worker. Returns its exit code, or None if the fork server has gone too."""
        if not self.open:
            return None
        self.open = False
        self.watchdog.stop()
        try:
            return self.launcher.end(self.child)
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
