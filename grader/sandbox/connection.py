"""What the judge needs of a worker, wherever that runs: in a process, a browser or a kernel."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from grader.sandbox import scratch
from grader.sandbox.interruptions import Stopped
from grader.wire.protocol import CHECKS, Call, EditTrial, Load, Loaded, Raised, Returned, Statement

CallBack = Callable[[Call], Returned | Raised]  # answers the calls that a worker makes meanwhile


class Died(Stopped):
    """The message completes a sentence whose subject is the student's function or line."""


class Connection(ABC):
    def __init__(self, scratch_folder: Path) -> None:
        self.scratch = scratch_folder
        self.open = True
        self.protections: tuple[str, ...] = ()
        self.running = Statement("", 0)  # the last top-level statement that was begun
        self._folders: list[Path] = []

    @abstractmethod
    def load(self, request: Load) -> None:
        """Say which file is to be run."""

    @abstractmethod
    def advance(self, until: int, call_back: CallBack | None) -> Loaded:
        """Run the file as far as this line. If that kills the worker, `running` did."""

    @abstractmethod
    def call(self, request: Call | EditTrial, call_back: CallBack) -> Returned | Raised: ...

    @abstractmethod
    def limit_calls(self, seconds: float) -> None: ...

    @abstractmethod
    def close(self) -> object: ...

    def begin_check(self, seconds: float) -> None:
        self.limit_calls(seconds)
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
