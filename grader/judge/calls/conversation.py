"""All that passes between one run of one check and the student's code."""

import contextlib
from collections import deque
from collections.abc import Callable, Collection, Mapping, Set
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from grader.digest import digest
from grader.judge.calls.classes import Exceptions
from grader.judge.calls.exchange import MAX_KEPT, Exchange, abridged
from grader.judge.calls.inputs import contains_data, files_in, is_library_object
from grader.judge.calls.proxy import StudentFunction, StudentObject, stand_in
from grader.judge.calls.scene import Surroundings, replay
from grader.judge.calls.transcript import Transcript, Turn
from grader.judge.calls.workers import Remote
from grader.judge.work import Forbidden
from grader.sandbox.connection import Connection, Died
from grader.sandbox.interruptions import Stopped
from grader.submissions.submission import definition
from grader.wire import protocol
from grader.wire.formulas import Unlisted
from grader.wire.in_place import copy_into
from grader.wire.protocol import (
    INPUT,
    LOANS,
    MODULE,
    STDIN,
    SWAPS,
    TOOLS,
    Call,
    EditTrial,
    Lineage,
    Packed,
    Raised,
    Returned,
    WireError,
)
from grader.wire.values import Codec

MAX_CALLS = 200_000  # in one check; an endless generator gets here before it gets to the time limit


class Rules(NamedTuple):
    """How one run of a check treats the student's code."""

    secret: bool = False  # its inputs are
    withheld: Set[str] = frozenset()  # the run stops short of these inputs
    plain: Collection[str] = ()  # the names from which the reference gives nothing but data
    exact: bool = False  # values keep their very types
    copies_back: bool = False  # a change to an argument reaches the check
    seconds: float = 0  # for each call, in place of the exercise's limit
    edited: str = ""  # definitions that take the place of the student's, for this run
    alter: Callable[[Any], Any] | None = None  # changes each value before the check sees it
    lend: Callable[..., Any] | None = None  # answers a worker that asks for the reference's answer


OPEN = Rules()


class Withheld(Stopped):
    """A practice run was about to hand over an input of the graded run."""

    def __init__(self) -> None:
        super().__init__("review", "")


class Conversation:
    surroundings: Surroundings

    def __init__(self, remote: Remote, reseed: int, rules: Rules) -> None:
        self.remote, self.rules = remote, rules
        self.exchanges: list[Exchange] = []
        self.transcript = Transcript()
        self.stopped: Stopped | None = None  # kept, in case the check swallows it
        self.exceptions = Exceptions()
        self.saw_change = False  # to an argument
        self._reseed: int | None = reseed
        self._codec = Codec(self._handle, trusting=False)
        self._codec.is_theirs = lambda handle: vars(handle).get("_conversation", self) is self
        self.lent = self._codec.lent  # the check's own functions, which the student's may call
        self._codec.exact, self._codec.may_pickle = rules.exact, is_library_object
        self._connection: Connection | None = None
        self._folders: list[Path] = []
        self._ahead: deque[Turn] = deque()  # calls that were made before the check came to them

    def names(self) -> list[str]:
        self._connect()
        self.looked_at("")
        return [*self.remote.loaded.functions, *self.remote.loaded.values]

    def attribute(self, name: str) -> Any:
        __tracebackhide__ = True
        self._connect()
        kind = self.transcript.kinds[name] = self._kind_of(name)
        if kind == "exception":
            self.looked_at(name)
            return self.exceptions.class_of(self.remote.loaded.exceptions[name][:20])
        if kind == "function":
            return StudentFunction(self, name)
        if kind == "nothing":
            self._undefined(name)
        value = self.call(None, MODULE, name, None)
        if value is ... or value is self.remote.work.exercise.variables.get(name, ...):
            self._undefined(name, f"`{name}` is not written yet.")
        return value

    def swap(self, action: str, name: str, *value: Any) -> None:
        """Change what a name means in the student's module, until the check ends."""
        self.call(Exchange(name, name, None), SWAPS, action, ((name, *value), {}))

    def looked_at(self, name: str) -> None:
        self.exchanges.append(Exchange(name, name, None, inspects=True))

    def new_folder(self) -> Path:
        """An empty one that the check and the student's code can both use."""
        self._folders.append(self._connect().new_folder())
        return self._folders[-1]

    def replace_data(self, data: Mapping[str, bytes]) -> None:
        """From here on, the student's file is as it would be with these files for the course's."""
        self._give(sorted(data.items()))
        self.remote = self.remote.with_data(data)

    def call(
        self,
        origin: Exchange | None,
        handle: int,
        attribute: str,
        arguments: Any,
        *,
        back: bool = False,
    ) -> Any:
        """With `back`, it returns the value and the arguments as the call left them."""
        __tracebackhide__ = True
        connection = self._connect()
        function = origin.function if origin else attribute
        self._check_allowed(function)
        if origin and arguments:
            self._require_plain_data(function, handle, attribute, arguments)
        packed = arguments and self._codec.pack(arguments)
        exchange = Exchange(
            function,
            attribute,
            packed and abridged(packed, arguments=True),
            origin,
            handle=handle,
            is_data=True,
        )
        files = files_in(self._folders)
        if files or (packed and contains_data(arguments)):
            self._give(function, attribute, exchange.arguments, files)
        self.exchanges.append(exchange)
        scene = self.surroundings.scene(connection.scratch, self._codec)
        request = Call(handle, attribute, packed, self._reseed, scene, back)
        self._reseed = None
        answer = self._answer(request, exchange, connection)
        if answer.effects and scene.watched:
            replay(answer.effects, self.exceptions)
        if isinstance(answer, Raised):
            exchange.raised = f"{answer.name}: {answer.text}"
            self._raise(function, answer)
        value = exchange.value
        if answer.changed and self.rules.copies_back:
            self._copy_back(answer.changed, (*arguments[0], *arguments[1].values()))
        if len(answer.value.bulk) > MAX_KEPT:
            exchange.value = None
        return self.rules.alter(value) if self.rules.alter else value

    def try_out(self, trial: EditTrial) -> Any:
        answer = self._connect().call(trial, self._call_back)
        return self._codec.unpack(answer.value) if isinstance(answer, Returned) else None

    @property
    def is_all_in_transcript(self) -> bool:
        """Whether the check has had nothing from the student but the answers that it records."""
        answered = len(self.transcript.turns) == len(self.exchanges) > 0
        is_data = all(call.is_data for call in self.exchanges)
        has_files = self._folders or self._codec.has_paths or self.remote.data
        has_input = any(turn.request.scene.input for turn in self.transcript.turns)
        return answered and is_data and not (has_files or has_input or self.lent or self.stopped)

    def repeatable(self, earlier: Collection[Transcript]) -> list[Transcript]:
        """Those whose calls this work may be given."""
        if not earlier or self.remote.work.forbidden or +self.remote.timeouts:
            return []
        self._connect()
        names = {name for one in earlier for name in one.kinds}
        kinds = {(name, self._kind_of(name)) for name in names}
        return [
            one
            for one in earlier
            if one.kinds.items() <= kinds and self.rules.withheld.isdisjoint(one.inputs)
        ]

    def ask_ahead(self, request: Call) -> Turn:
        """Make a call that the check is going to make. It then gets this answer."""
        try:
            turn = Turn(request, self._ask(request))
        except Stopped as stop:
            turn = Turn(request, stop)
        self._ahead.append(turn)
        return turn

    def stop(self, stop: Stopped) -> NoReturn:
        self.stopped = stop
        raise stop

    def _kind_of(self, name: str) -> str:
        loaded = self.remote.loaded
        if name in loaded.exceptions:
            return "exception"
        # A name is among both where a later line has hidden a function.
        is_value = name in loaded.values
        if name in loaded.functions and (
            name in self.remote.work.exercise.parameters or not is_value
        ):
            return "function"
        return "value" if is_value else "nothing"

    def _answer(
        self, request: Call, exchange: Exchange, connection: Connection
    ) -> Returned | Raised:
        function = exchange.function
        try:
            answer = self._take_ahead(request) or self._ask(request)
            exchange.output = answer.output[: protocol.MAX_OUTPUT + 1]
            if isinstance(answer, Returned):
                exchange.value = self._codec.unpack(answer.value)
                exchange.result = abridged(answer.value)
                self.transcript.add(request, answer)
        except Died as death:
            self.remote.timeouts[function] += death.status == "timeout"
            self.stop(Stopped(death.status, f"`{function}` {death.message}."))
        except Unlisted:
            self.stop(
                Stopped("review", f"`{function}` uses a sympy function that the grader lacks.")
            )
        except WireError as error:
            self.stop(Stopped("failed", f"The value of `{function}` cannot be used: {error}."))
        except Stopped as stop:
            connection.close()
            self.stop(stop)
        return answer

    def _ask(self, request: Call) -> Returned | Raised:
        connection = self._connect()
        # Even which attribute a hidden check reads is the check's own affair.
        tells = request.handle != MODULE or request.arguments or request.scene.chance
        if self.rules.secret and tells:
            self.remote.saw_secret = True
        return connection.call(request, self._call_back)

    def _take_ahead(self, request: Call) -> Returned | Raised | None:
        if not self._ahead:
            return None
        turn = self._ahead.popleft()
        if turn.request != request:  # the check draws from something that is not seeded
            self._ahead.clear()
            return None
        if isinstance(turn.answer, Stopped):
            raise turn.answer
        return turn.answer

    def _check_allowed(self, function: str) -> None:
        work = self.remote.work
        use = work.forbidden.get(function)
        if refusal := Forbidden(function, use, work) if use else self.remote.refusal(function):
            if use:
                self.exchanges.append(Exchange(function, function, None))
            self.stop(refusal)
        if len(self.exchanges) >= MAX_CALLS:
            self.stop(Stopped("timeout", f"What `{function}` returned does not come to an end."))

    def _require_plain_data(
        self, function: str, handle: int, attribute: str, arguments: Any
    ) -> None:
        """An object in place of data could answer `x - right` or `x.equals(right)` as it likes."""
        asks = any(arguments) and handle not in (TOOLS, SWAPS) and attribute != "__getitem__"
        if asks and function in self.rules.plain:
            self.stop(
                Stopped(
                    "failed",
                    f"`{function}` gives an object of your own, where plain data is needed.",
                )
            )

    def _give(self, *data: object) -> None:
        given = digest(data)
        if given in self.rules.withheld:
            self.stop(Withheld())
        self.transcript.inputs.append(given)

    def _copy_back(self, changed: Packed, originals: tuple[Any, ...]) -> None:
        self.saw_change = True
        with contextlib.suppress(WireError, TypeError, ValueError):
            for original, now in zip(originals, self._codec.unpack(changed), strict=True):
                copy_into(original, now)

    def _connect(self) -> Connection:
        if self.stopped:
            raise self.stopped
        if self._connection and self._ahead and isinstance(self._ahead[-1].answer, Stopped):
            return self._connection  # it has died, but the check has not yet come to that
        self.remote.call_back = self._call_back
        try:
            connection = self.remote.connect()
        except Stopped as stop:
            self.stop(stop)
        if connection is not self._connection:
            self._connection = connection
            self._codec.folder = str(connection.scratch)
            connection.begin_check(self.rules.seconds or self.remote.work.exercise.seconds)
            if self.rules.edited:
                self.call(Exchange("", "", None), SWAPS, "define", ((self.rules.edited,), {}))
        return connection

    def _undefined(self, name: str, message: str = "") -> NoReturn:
        """If the line that should have defined it raised an exception, that is the check's too."""
        __tracebackhide__ = True
        self.exchanges.append(Exchange(name, name, None))
        if problem := self.remote.why_undefined(name):
            self._raise(name, problem)
        self.stop(Stopped("missing", message or f"Your file does not define `{name}`."))

    def _raise(self, function: str, raised: Raised) -> NoReturn:
        __tracebackhide__ = True
        if raised.builtin == "NotImplementedError":
            self.stopped = Stopped("missing", self._unwritten(function, raised))
        if raised.builtin == "MemoryError" and self._connection:
            self._connection.close()  # it may still hold all that it took
        args, attributes = (raised.text,), {}
        with contextlib.suppress(WireError, TypeError, ValueError):
            if raised.details:
                sent, named = self._codec.unpack(raised.details)
                args, attributes = (
                    tuple(sent),
                    {str(name): value for name, value in dict(named).items()},
                )
        raise self.exceptions.instance(raised, args, attributes)

    def _unwritten(self, function: str, raised: Raised) -> str:
        """The stub may be one that the function calls."""
        source = self.remote.work.file.source
        for name in self.remote.work.exercise.parameters.keys() - {function}:
            if len(raised.frames) > 1 and raised.frames[-1][1] in definition(source, name):
                return f"`{function}` needs `{name}`, which is not written yet."
        return f"`{function}` is not written yet."

    def _call_back(self, request: Call) -> Returned | Raised:
        """Run a function that the check handed to the student. Nothing else can be reached."""
        try:
            if request.attribute or request.arguments is None or request.handle < LOANS:
                raise TypeError("a function from a check can only be called")
            args, kwargs = self._codec.unpack(request.arguments)
            if request.handle in (INPUT, STDIN):
                value = self.surroundings.read(request.handle, args)
                if value[1]:
                    self._give("input", value[1])
            elif request.handle == LOANS:
                assert self.rules.lend
                self.remote.saw_secret = True
                value = self.rules.lend(self, *args)
            else:
                value = self._codec.lent[request.handle](*args, **kwargs)
            return Returned(self._codec.pack(value))
        except Exception as error:
            name = type(error).__name__
            return Raised(name, name, str(error)[: protocol.MAX_OUTPUT])

    def _handle(
        self, number: int, kind: str, abilities: tuple[str, ...], lineage: Lineage
    ) -> StudentObject:
        origin = self.exchanges[-1] if self.exchanges else Exchange("", "", None)
        origin.is_data = False
        return stand_in(abilities)(self, origin, number, kind, lineage)
