"""What came of running one check against one piece of work."""

from typing import Any

from msgspec import Struct

from grader.compare.failure import Failure
from grader.compare.typed import Written
from grader.judge.calls.exchange import Exchange
from grader.judge.calls.workers import Loading
from grader.judge.suite.checks import Check
from grader.result import Exhibit, Figure, Status

FAILING = ("failed", "error", "timeout")


class Outcome(Struct, frozen=True):
    """Its worker may have seen a secret, so nothing that the worker gave may be shown."""

    check: Check
    status: Status
    error: BaseException | None = None
    exchanges: list[Exchange] = []
    judged: Exchange | None = None  # the call that was found wrong, where that can be told
    figures: list[Figure] = []
    inputs: list[str] = []  # digests of the data that the student's code was given
    lent: list[Any] = []  # the functions that the check handed over
    loading: Loading = Loading()
    replaced: tuple[str, ...] = ()  # the data files for which the check gave others
    until: int = 0  # the line above which the file was run
    doubt: str = ""  # why it is in review. It quotes nothing but the student's source
    exhibit: Exhibit | None = None  # of a manual check
    readings: tuple[Written, ...] = ()  # of the maths that the student typed

    @property
    def names(self) -> set[str]:
        """Those of the student's that it reached."""
        return {call.function for call in self.exchanges}

    @property
    def is_wrong_choice(self) -> bool:
        return isinstance(self.error, Failure) and bool(self.error.explanation)


class PublicOutcome(Outcome, frozen=True):
    """From a public worker. Only this kind can become evidence for a student."""
