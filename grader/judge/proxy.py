"""The `student` of a check: a stand-in that forwards each call to a worker, and records it."""

from typing import Any, NoReturn

from msgspec import Struct

from grader.compare.failure import Failure
from grader.judge.remote import TIMEOUTS_PER_FUNCTION, Remote
from grader.sandbox.connection import Connection, Died
from grader.sandbox.interruptions import Stopped
from grader.wire import protocol
from grader.wire.formulas import Unlisted
from grader.wire.protocol import Call, Packed, Raised, Returned, WireError
from grader.wire.values import Codec, Handle


class Exchange(Struct):
    """One call that a check made."""

    function: str  # the student's function, even when the call is to something that it returned
    attribute: str
    arguments: Packed | None
    origin: "Exchange | None" = None  # the call that returned what is being called
    result: Packed | None = None
    value: Any = None
    output: str = ""


class StudentError(Exception):
    """An exception in student code. It is also of the same built-in class as the original."""

    raised: Raised


class Conversation:
    """All that passes between one run of one check and the student's code."""

    def __init__(self, remote: Remote, reseed: int) -> None:
        self.remote = remote
        self.exchanges: list[Exchange] = []
        self.stopped: Stopped | None = None  # kept, in case the check swallows it
        self._reseed: int | None = reseed
        self._codec = Codec(self._handle, trusting=False)
        self._connection: Connection | None = None

    def attribute(self, name: str) -> Any:
        _, loaded = self._connect()
        if name in loaded.functions:
            return StudentFunction(self, name)
        if name in loaded.values:
            return self.call(None, protocol.MODULE, name, None)
        return self._stop(Stopped("missing", f"Your file does not define `{name}`."))

    def call(self, origin: Exchange | None, handle: int, attribute: str, arguments: Any) -> Any:
        connection, _ = self._connect()
        function = origin.function if origin else attribute
        if self.remote.timeouts[function] >= TIMEOUTS_PER_FUNCTION:
            self._stop(
                Stopped("timeout", f"`{function}` had timed out twice, and was not run again.")
            )
        exchange = Exchange(function, attribute, arguments and self._codec.pack(arguments), origin)
        self.exchanges.append(exchange)
        request = Call(handle, attribute, exchange.arguments, self._reseed)
        self._reseed = None
        connection.watchdog.begin_call()
        try:
            answer = connection.exchange(request)
            while isinstance(answer, Call):
                connection.watchdog.calling_back()
                answer = connection.exchange(self._call_back(answer))
            if not isinstance(answer, Returned | Raised):
                connection.close()
                raise Died("error", "disturbed the grader's connection")
            exchange.output = answer.output[: protocol.MAX_OUTPUT + 1]
            if isinstance(answer, Raised):
                self._raise(function, answer, connection)
            exchange.value = self._codec.unpack(answer.value)
        except Died as death:
            self.remote.timeouts[function] += death.status == "timeout"
            self._stop(Stopped(death.status, f"`{function}` {death.message}."))
        except Unlisted:
            self._stop(
                Stopped("review", f"`{function}` uses a sympy function that the grader lacks.")
            )
        except WireError as error:
            self._stop(Stopped("failed", f"The value of `{function}` cannot be used: {error}."))
        except Stopped as stop:
            connection.close()
            self._stop(stop)
        exchange.result = answer.value
        return exchange.value

    def _connect(self) -> tuple[Connection, protocol.Loaded]:
        if self.stopped:
            raise self.stopped
        try:
            connection, loaded = self.remote.connect()
        except Stopped as stop:
            self._stop(stop)
        if connection is not self._connection:
            self._connection = connection
            connection.watchdog.begin_check()
        return connection, loaded

    def _raise(self, function: str, raised: Raised, connection: Connection) -> NoReturn:
        if raised.builtin == "NotImplementedError":
            self.stopped = Stopped("missing", f"`{function}` is not written yet.")
        if raised.builtin == "MemoryError":  # it may still hold all that it took
            connection.close()
        error = type("StudentError", (StudentError, protocol.exception_class(raised.builtin)), {})(
            f"{raised.name}: {raised.text}"
        )
        error.raised = raised
        raise error

    def _call_back(self, request: Call) -> Returned | Raised:
        """Run a function that the check handed to the student. Nothing else can be reached."""
        try:
            if request.attribute or request.arguments is None or request.handle < 0:
                raise TypeError("a function from a check can only be called")
            args, kwargs = self._codec.unpack(request.arguments)
            return Returned(self._codec.pack(self._codec.lent[request.handle](*args, **kwargs)))
        except Exception as error:
            name = type(error).__name__
            return Raised(name, name, str(error)[: protocol.MAX_OUTPUT])

    def _handle(self, number: int, kind: str) -> "StudentObject":
        return StudentObject(self, self.exchanges[-1], number, kind)

    def _stop(self, stop: Stopped) -> NoReturn:
        self.stopped = stop
        raise stop


class Student:
    """Looks like the student's module."""

    def __init__(self, conversation: Conversation) -> None:
        self.__conversation = conversation

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__conversation.attribute(name)

    def __repr__(self) -> str:
        return "student"


class StudentFunction:
    """A function or class of the student's module."""

    def __init__(self, conversation: Conversation, name: str) -> None:
        self._conversation = conversation
        self.__name__ = name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._conversation.call(None, protocol.MODULE, self.__name__, (args, kwargs))

    def __repr__(self) -> str:
        return self.__name__


class StudentObject(Handle):
    """An object that stayed in the worker, such as a fitted predictor."""

    def __init__(
        self, conversation: Conversation, origin: Exchange, number: int, kind: str
    ) -> None:
        super().__init__(number, kind)
        self._conversation = conversation
        self._origin = origin

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._conversation.call(self._origin, self._number, "", (args, kwargs))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("shape", "ndim"):  # numpy and sympy sniff for these
            raise AttributeError(name)
        return self._conversation.call(self._origin, self._number, name, None)

    def __bool__(self) -> bool:
        raise Failure(f"Your answer is an object of type {self!r}, where a plain value is needed.")
