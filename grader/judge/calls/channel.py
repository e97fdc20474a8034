"""The line between one run of a check and a worker. It carries messages, and reads none."""

from collections import deque
from collections.abc import Callable, Collection, Mapping, Set
from typing import Any, Literal, NamedTuple

from grader.judge.calls.transcript import Turn
from grader.judge.calls.workers import Workers
from grader.sandbox.connection import CallBack, Connection
from grader.sandbox.interruptions import Stopped
from grader.wire.protocol import MODULE, Call, EditTrial, Raised, Returned


class Rules(NamedTuple):
    """How one run of a check treats the student's code."""

    # "public": the run is to be shown. "secret": its inputs are. "either": neither holds.
    worker: Literal["public", "secret", "either"] = "either"
    until: int | None = None  # the line above which the file is run, if not the usual one
    withheld: Set[str] = frozenset()  # the run stops short of these inputs
    plain: Collection[str] = ()  # the names from which the reference gives nothing but data
    imported: bool = False  # the check was a notebook's test, and shares its chance with the code
    copies_back: bool = False  # a change to an argument reaches the check
    seconds: float = 0  # for each call, in place of the exercise's limit
    edited: str = ""  # definitions that take the place of the student's, for this run
    given: Mapping[str, Any] = {}  # what the check gets for these variables, in place of theirs
    alter: Callable[[Any], Any] | None = None  # changes each value before the check sees it
    lend: Callable[..., Any] | None = None  # answers a worker that asks for the reference's answer


OPEN = Rules()


def _no_call_back(request: Call) -> Raised:
    return Raised("TypeError", "TypeError", "a function from a check can only be called")


class Channel:
    def __init__(self, workers: Workers, until: int, rules: Rules = OPEN) -> None:
        self.workers, self.until, self.rules = workers, until, rules
        self.connection: Connection | None = None
        self._ahead: deque[Turn] = deque()  # calls that were made before the check came to them

    def connect(self, call_back: CallBack = _no_call_back) -> Connection:
        if self.connection and self._ahead and isinstance(self._ahead[-1].answer, Stopped):
            return self.connection  # it has died, but the check has not yet come to that
        if self.rules.worker == "public" and not self.workers.data:
            connection = self.workers.public(self.until)
        else:
            connection = self.workers.at_hand(self.until, call_back)
        if connection is not self.connection:
            self.connection = connection
            connection.begin_check(self.rules.seconds or self.workers.work.exercise.seconds)
        return connection

    def ask(
        self, request: Call | EditTrial, call_back: CallBack = _no_call_back
    ) -> Returned | Raised:
        if self._ahead:
            turn = self._ahead.popleft()
            if turn.request != request:  # the check draws from something that is not seeded
                self._ahead.clear()
            elif isinstance(turn.answer, Stopped):
                raise turn.answer
            else:
                return turn.answer
        return self._send(request, call_back)

    def ask_ahead(self, request: Call) -> Turn:
        """Make a call that the check is going to make. It then gets this answer."""
        try:
            turn = Turn(request, self._send(request, _no_call_back))
        except Stopped as stop:
            turn = Turn(request, stop)
        self._ahead.append(turn)
        return turn

    def replace_data(self, data: Mapping[str, bytes]) -> None:
        """From here on, the student's file is as it would be with these files for the course's."""
        self.workers = self.workers.with_data(data)

    def kind_of(self, name: str) -> Literal["exception", "function", "value", "nothing"]:
        loaded = self.workers.loading.loaded
        if name in loaded.exceptions:
            return "exception"
        # A name is among both where a later line has hidden a function.
        is_value, is_asked = name in loaded.values, name in self.workers.work.exercise.parameters
        if name in loaded.functions and (is_asked or not is_value):
            return "function"
        return "value" if is_value else "nothing"

    def _send(self, request: Call | EditTrial, call_back: CallBack) -> Returned | Raised:
        connection = self.connect(call_back)
        if self.rules.worker == "secret" and not _only_reads_a_name(request):
            connection = self.workers.secret(self.until, call_back)
        return connection.call(request, call_back)


def _only_reads_a_name(request: Call | EditTrial) -> bool:
    """Of the module. Which attribute of an object a hidden check reads is its own affair."""
    if isinstance(request, EditTrial):
        return False
    return request.handle == MODULE and not (request.arguments or request.scene.chance)
