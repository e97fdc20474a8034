"""The ways in which a check ends early. None can be caught by a check's `except Exception`."""

import pytest

from grader.result import Status


class Stopped(pytest.fail.Exception):  # type: ignore[name-defined,misc]
    """The message is the judge's own, and never holds text from a worker."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.message = message


class MachineFault(Stopped):
    """Nobody's work is to blame. The exercise is graded again, and then left for review."""

    def __init__(self, cause: object) -> None:
        super().__init__("review", f"The machine failed while grading ({cause}).")


class OutOfTime(Stopped):
    """A platform's limit on the whole run has come."""

    def __init__(self) -> None:
        super().__init__(
            "review", "The time for the whole submission ran out before this was checked."
        )
