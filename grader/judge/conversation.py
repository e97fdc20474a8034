"""All that passes between one run of one check and the student's code."""

import contextlib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from grader.digest import digest
from grader.judge.classes import Exceptions
from grader.judge.exchange import MAX_KEPT, Exchange, abridged
from grader.judge.inputs import files_in, is_library_object, is_telling
from grader.judge.proxy import StudentFunction, StudentObject, stand_in
from grader.judge.remote import Remote
from grader.judge.scene import Surroundings, replay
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
    Lineage,
    Packed,
    Raised,
    Returned,
    Trial,
    WireError,
)
from grader.wire.values import Codec

MAX_CALLS = 200_000  # in one check; an endless generator gets here before it gets to the time limit


class Rules(NamedTuple):
    """How one run of a check treats the student's code."""

    secret: bool = False  # its inputs are
    withheld: Collection[str] = ()  # the run stops short of these inputs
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
        self.inputs: list[str] = []  # digests of the data that the student's code was given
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

    def names(self) -> list[str]:
        self._connect()
        self.looked_at("")
        return [*self.remote.loaded.functions, *self.remote.loaded.values]

    def attribute(self, name: str) -> Any:
        __tracebackhide__ = True
        self._connect()
        loaded, exercise = self.remote.loaded, self.remote.work.exercise
        if name in loaded.exceptions:
            self.looked_at(name)
            return self.exceptions.class_of(loaded.exceptions[name][:20])
        # A name is among both where a later line has hidden a function.
        if name in loaded.functions and (name in exercise.parameters or name not in loaded.values):
            return StudentFunction(self, name)
        if name not in loaded.values:
            self._undefined(name)
        value = self.call(None, MODULE, name, None)
        if value is ... or value is exercise.variables.get(name, ...):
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
            self._check_not_posing(function, handle, attribute, arguments)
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
        if files or (packed and is_telling(arguments)):
            self._give(function, attribute, exchange.arguments, files)
        self.exchanges.append(exchange)
        scene = self.surroundings.scene(connection.scratch, self._codec)
        # Even which attribute a hidden check reads is the check's own affair.
        if self.rules.secret and (origin or arguments or scene.chance):
            self.remote.saw_secret = True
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

    def try_out(self, trial: Trial) -> Any:
        answer = self._connect().call(trial, self._call_back)
        return self._codec.unpack(answer.value) if isinstance(answer, Returned) else None

    def stop(self, stop: Stopped) -> NoReturn:
        self.stopped = stop
        raise stop

    def _answer(
        self, request: Call, exchange: Exchange, connection: Connection
    ) -> Returned | Raised:
        function = exchange.function
        try:
            answer = connection.call(request, self._call_back)
            exchange.output = answer.output[: protocol.MAX_OUTPUT + 1]
            if isinstance(answer, Returned):
                exchange.value, exchange.result = (
                    self._codec.unpack(answer.value),
                    abridged(answer.value),
                )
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

    def _check_allowed(self, function: str) -> None:
        work = self.remote.work
        use = work.forbidden.get(function)
        if refusal := Forbidden(function, use, work) if use else self.remote.refusal(function):
            if use:
                self.exchanges.append(Exchange(function, function, None))
            self.stop(refusal)
        if len(self.exchanges) >= MAX_CALLS:
            self.stop(Stopped("timeout", f"What `{function}` returned does not come to an end."))

    def _check_not_posing(self, function: str, handle: int, attribute: str, arguments: Any) -> None:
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
        self.inputs.append(given)

    def _copy_back(self, changed: Packed, originals: tuple[Any, ...]) -> None:
        self.saw_change = True
        with contextlib.suppress(WireError, TypeError, ValueError):
            for original, now in zip(originals, self._codec.unpack(changed), strict=True):
                copy_into(original, now)

    def _connect(self) -> Connection:
        if self.stopped:
            raise self.stopped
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
