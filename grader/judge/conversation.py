"""All that passes between one run of one check and the student's code."""

import contextlib
from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn

from msgspec import Struct

from grader.digest import digest
from grader.judge.classes import Exceptions
from grader.judge.inputs import files_in, is_telling
from grader.judge.proxy import StudentFunction, StudentObject, stand_in
from grader.judge.remote import TIMEOUTS_PER_FUNCTION, Remote
from grader.judge.scene import Surroundings, replay
from grader.sandbox.connection import Connection, Died
from grader.sandbox.interruptions import Stopped
from grader.wire import protocol
from grader.wire.formulas import Unlisted
from grader.wire.protocol import INPUT, STDIN, Call, Lineage, Packed, Raised, Returned, WireError
from grader.wire.values import Codec

MAX_CALLS = 200_000  # in one check; an endless generator gets here before it gets to the time limit


class Exchange(Struct):
    """One call that a check made."""

    function: str  # the student's function, even when the call is to something that it returned
    attribute: str
    arguments: Packed | None
    origin: "Exchange | None" = None  # the call that returned what is being called
    result: Packed | None = None
    value: Any = None
    output: str = ""
    inspects: bool = False  # it looked at the function itself, and did not run it


class Withheld(Stopped):
    """A practice run was about to hand over an input of the graded run."""

    def __init__(self) -> None:
        super().__init__("review", "")


class Conversation:
    surroundings: Surroundings

    def __init__(self, remote: Remote, reseed: int, withheld: Collection[str] = ()) -> None:
        self.remote = remote
        self.exchanges: list[Exchange] = []
        self.inputs: list[str] = []  # digests of the data that the student's code was given
        self.stopped: Stopped | None = None  # kept, in case the check swallows it
        self.exceptions = Exceptions()
        self._reseed: int | None = reseed
        self._withheld = withheld
        self._codec = Codec(self._handle, trusting=False)
        self._connection: Connection | None = None
        self._folders: list[Path] = []

    def attribute(self, name: str) -> Any:
        _, loaded = self._connect()
        if name in loaded.exceptions:
            self.looked_at(name)
            return self.exceptions.class_of(loaded.exceptions[name][:20])
        if name in loaded.functions:
            return StudentFunction(self, name)
        if name in loaded.values:
            return self.call(None, protocol.MODULE, name, None)
        self.exchanges.append(Exchange(name, name, None))
        return self.stop(Stopped("missing", f"Your file does not define `{name}`."))

    def looked_at(self, name: str) -> None:
        self.exchanges.append(Exchange(name, name, None, inspects=True))

    def new_folder(self) -> Path:
        """An empty one that the check and the student's code can both use."""
        connection, _ = self._connect()
        self._folders.append(connection.new_folder())
        return self._folders[-1]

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
        connection, _ = self._connect()
        function = origin.function if origin else attribute
        self._check_allowed(function)
        packed = arguments and self._codec.pack(arguments)
        files = files_in(self._folders)
        if files or (packed and is_telling(arguments)):
            self._give(function, attribute, packed, files)
        exchange = Exchange(function, attribute, packed, origin)
        self.exchanges.append(exchange)
        request = Call(
            handle,
            attribute,
            packed,
            self._reseed,
            self.surroundings.scene(connection.scratch),
            back,
        )
        self._reseed = None
        try:
            answer = self._answer(request, connection)
            exchange.output = answer.output[: protocol.MAX_OUTPUT + 1]
            if isinstance(answer, Returned):
                exchange.value, exchange.result = self._codec.unpack(answer.value), answer.value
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
        if answer.effects and request.scene.watched:
            replay(answer.effects, self.exceptions)
        if isinstance(answer, Raised):
            self._raise(function, answer, connection)
        return exchange.value

    def stop(self, stop: Stopped) -> NoReturn:
        self.stopped = stop
        raise stop

    def _check_allowed(self, function: str) -> None:
        if forbidden := self.remote.forbidden(function):
            self.exchanges.append(Exchange(function, function, None))
            self.stop(forbidden)
        if self.remote.timeouts[function] >= TIMEOUTS_PER_FUNCTION:
            self.stop(
                Stopped("timeout", f"`{function}` had timed out twice, and was not run again.")
            )
        if len(self.exchanges) >= MAX_CALLS:
            self.stop(Stopped("timeout", f"What `{function}` returned does not come to an end."))

    def _give(self, *data: object) -> None:
        given = digest(data)
        if given in self._withheld:
            self.stop(Withheld())
        self.inputs.append(given)

    def _answer(self, request: Call, connection: Connection) -> Returned | Raised:
        connection.watchdog.begin_call()
        answer = connection.exchange(request)
        while isinstance(answer, Call):
            connection.watchdog.calling_back()
            answer = connection.exchange(self._call_back(answer))
        if not isinstance(answer, Returned | Raised):
            connection.close()
            raise Died("error", "disturbed the grader's connection")
        return answer

    def _connect(self) -> tuple[Connection, protocol.Loaded]:
        if self.stopped:
            raise self.stopped
        try:
            connection, loaded = self.remote.connect()
        except Stopped as stop:
            self.stop(stop)
        if connection is not self._connection:
            self._connection = connection
            self._codec.folder = str(connection.scratch)
            connection.watchdog.begin_check(self.remote.work.exercise.seconds)
            connection.clear_folders()
        return connection, loaded

    def _raise(self, function: str, raised: Raised, connection: Connection) -> NoReturn:
        __tracebackhide__ = True
        if raised.builtin == "NotImplementedError":
            self.stopped = Stopped("missing", f"`{function}` is not written yet.")
        if raised.builtin == "MemoryError":  # it may still hold all that it took
            connection.close()
        args, attributes = (raised.text,), {}
        with contextlib.suppress(WireError, TypeError, ValueError):
            if raised.details:
                sent, named = self._codec.unpack(raised.details)
                args, attributes = (
                    tuple(sent),
                    {str(name): value for name, value in dict(named).items()},
                )
        raise self.exceptions.instance(raised, args, attributes)

    def _call_back(self, request: Call) -> Returned | Raised:
        """Run a function that the check handed to the student. Nothing else can be reached."""
        try:
            if request.attribute or request.arguments is None or request.handle < STDIN:
                raise TypeError("a function from a check can only be called")
            args, kwargs = self._codec.unpack(request.arguments)
            if request.handle in (INPUT, STDIN):
                value = self.surroundings.read(request.handle, args)
                if value[1]:
                    self._give("input", value[1])
            else:
                value = self._codec.lent[request.handle](*args, **kwargs)
            return Returned(self._codec.pack(value))
        except Exception as error:
            name = type(error).__name__
            return Raised(name, name, str(error)[: protocol.MAX_OUTPUT])

    def _handle(
        self, number: int, kind: str, abilities: tuple[str, ...], lineage: Lineage
    ) -> StudentObject:
        return stand_in(abilities)(self, self.exchanges[-1], number, kind, lineage)
