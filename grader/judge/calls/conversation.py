"""All that passes between one run of one check and the student's code."""

import ast
import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from grader.digest import digest
from grader.judge.calls import texts
from grader.judge.calls.channel import Channel
from grader.judge.calls.classes import Exceptions
from grader.judge.calls.exchange import MAX_KEPT, Exchange, abridged, site_in
from grader.judge.calls.inputs import contains_data, data_in_functions, files_in, is_library_object
from grader.judge.calls.proxy import StudentFunction, StudentObject, stand_in
from grader.judge.calls.scene import Surroundings, replay
from grader.judge.calls.transcript import Transcript
from grader.sandbox.connection import Connection, Died
from grader.sandbox.interruptions import Stopped
from grader.submissions.submission import definition
from grader.wire import protocol
from grader.wire.formulas import Unlisted
from grader.wire.in_place import copy_into, with_parts
from grader.wire.protocol import (
    INPUT,
    LOANS,
    MAX_HELD,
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
from grader.wire.values import Codec, is_changeable
from grader.worker.loader import evaluated

MAX_CALLS = 200_000  # in one check; an endless generator gets here before it gets to the time limit
MANY_CALLS_BACK = 5000


class Withheld(Stopped):
    """A practice run was about to hand over an input of the graded run."""

    def __init__(self) -> None:
        super().__init__("review", "")


class Conversation:
    def __init__(self, channel: Channel, reseed: int = 0, check_file: str = "") -> None:
        """Make it where the check begins, so that it notices what the check then sets up."""
        self.channel, self.rules = channel, channel.rules
        self.work = channel.workers.work
        self.exchanges: list[Exchange] = []
        self.transcript = Transcript()
        self.stopped: Stopped | None = None  # kept, in case the check swallows it
        self.saw_change = False  # to an argument
        self._exceptions = Exceptions()
        self._surroundings = Surroundings(shares_chance=self.rules.imported)
        self._reseed: int | None = reseed
        self._check_file = check_file
        self._codec = Codec(self._handle, trusting=False)
        self._codec.is_theirs = lambda handle: vars(handle).get("_conversation", self) is self
        self._codec.may_pickle = is_library_object
        self.lent = self._codec.lent  # the check's own functions, which the student's may call
        self._connection: Connection | None = None
        self._folders: list[Path] = []
        self._swapped: set[str] = set()
        self._held: dict[tuple[int, int], Any] = {}  # by the number of its call, and its place
        self._objects: dict[tuple[int, str], StudentObject] = {}  # by handle and function
        self._calls_back = 0  # during the present call

    def names(self) -> list[str]:
        self._connect()
        self.looked_at("")
        loaded = self.channel.workers.loading.loaded
        return [*loaded.functions, *loaded.values]

    def attribute(self, name: str) -> Any:
        __tracebackhide__ = True
        if name in self.work.exercise.dealt.values:  # so that no answer can choose its question
            return evaluated(self.work.exercise.dealt.values)[name]
        self._connect()
        if name in self.rules.given:
            self.looked_at(name)
            return self.rules.given[name]
        kind = self.transcript.kinds[name] = self.channel.kind_of(name)
        if kind == "nothing" and name in self._swapped:
            kind = "value"
        if kind == "exception":
            self.looked_at(name)
            lineage = self.channel.workers.loading.loaded.exceptions[name]
            return self._exceptions.class_of(lineage[:20])
        if kind == "function":
            return StudentFunction(self, name)
        if kind == "nothing" and name in self.work.exercise.typed and self.work.file.sheet:
            self.looked_at(name)
            return self._written(
                name, texts.in_cells(name, self.work) if self.work.questions.has(name) else ""
            )
        if kind == "nothing":
            self._undefined(name)
        value = self.call(None, MODULE, name, None)
        if value is ... or value is self.work.exercise.variables.get(name, ...):
            self._undefined(name, f"`{name}` is not written yet.")
        return self._written(name, value)

    def _written(self, name: str, value: Any) -> Any:
        exercise = self.work.exercise
        if name in (*exercise.typed, *exercise.formulas) and texts.is_blank(value):
            self.stop(Stopped("missing", f"`{name}` is not written yet."))
        return value

    def _as_maths(self, exchange: Exchange, arguments: Any) -> Any:
        """Text that has been read is recorded as its formula, for known mistakes and for clues."""
        name, given = exchange.function, self._written(exchange.function, exchange.value)
        exchange.value = texts.as_maths(given, name, arguments, self.work.exercise)
        if exchange.value is not given and exchange.value != given:
            exchange.result = abridged(self._codec.pack(exchange.value))
        return exchange.value

    def swap(self, action: str, name: str, *value: Any) -> None:
        """Change what a name means in the student's module, until the check ends."""
        self._swapped.add(name)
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
        self.channel.replace_data(data)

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
        # `f = partial(g, 2)` is an object too, but calling it is only calling their function.
        if origin and arguments and (attribute or origin.arguments or origin.origin):
            self._require_plain_data(function, handle, attribute, arguments)
        packed = arguments and self._codec.pack(arguments)
        exchange = Exchange(
            function,
            attribute,
            packed and abridged(packed, arguments=True),
            origin,
            handle=handle,
            is_data=True,
            site=site_in(self._check_file),
        )
        files = files_in(self._folders)
        if files or (packed and contains_data(arguments)):
            self._give(function, attribute, exchange.arguments, files)
        elif packed and (built_in := data_in_functions((*arguments[0], *arguments[1].values()))):
            self._give(function, attribute, built_in)
        self.exchanges.append(exchange)
        number = len(self.exchanges)
        scene = self._surroundings.scene(connection.scratch, self.rules.imported, number)
        request = Call(handle, attribute, packed, self._reseed, scene, back)
        self._reseed = None
        answer = self._answer(request, exchange, connection)
        if answer.effects and scene.watched:
            replay(answer.effects, self._exceptions)
        if isinstance(answer, Raised):
            exchange.raised = answer
            self._raise(function, answer)
        is_direct = arguments and handle == MODULE and not back
        value = self._as_maths(exchange, arguments) if is_direct else exchange.value
        given = (*arguments[0], *arguments[1].values()) if arguments else ()
        if answer.changed and self.rules.copies_back:
            self._copy_back(answer.changed, given)
        if self.rules.copies_back and not back and answer.same_as in range(len(given)):
            value = given[answer.same_as or 0]  # so that `f(x) is x` holds, as in a notebook
        if self.rules.copies_back and arguments:
            self._follow_earlier(answer, number, (*given, value))
        if len(answer.value.bulk) > MAX_KEPT:
            exchange.value = None
        return self.rules.alter(value) if self.rules.alter else value

    def try_out(self, trial: EditTrial) -> Any:
        answer = self.channel.ask(trial, self._call_back)
        return self._codec.unpack(answer.value) if isinstance(answer, Returned) else None

    @property
    def is_all_in_transcript(self) -> bool:
        """Whether the check has had nothing from the student but the answers that it records."""
        answered = len(self.transcript.turns) == len(self.exchanges) > 0
        is_data = all(call.is_data for call in self.exchanges)
        has_files = self._folders or self._codec.has_paths or self.channel.workers.data
        has_input = any(turn.request.scene.input for turn in self.transcript.turns)
        return answered and is_data and not (has_files or has_input or self.lent or self.stopped)

    def stop(self, stop: Stopped) -> NoReturn:
        self.stopped = stop
        raise stop

    def _answer(
        self, request: Call, exchange: Exchange, connection: Connection
    ) -> Returned | Raised:
        function, self._calls_back = exchange.function, 0
        try:
            answer = self.channel.ask(request, self._call_back)
            exchange.was_refused = answer.was_refused
            exchange.output = answer.output[: protocol.MAX_OUTPUT + 1]
            if isinstance(answer, Returned):
                exchange.value = self._codec.unpack(answer.value)
                exchange.result = abridged(answer.value)
                self.transcript.add(request, answer)
        except Died as death:
            if death.status == "timeout":
                self.channel.workers.timeouts[function] += 1
            # Each call of a check's function is a trip to the judge, which takes our time too.
            is_ours = death.status == "timeout" and self._calls_back > MANY_CALLS_BACK
            status = "review" if is_ours and not self.rules.lend else death.status
            self.stop(Stopped(status, f"`{function}` {death.message}."))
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
        if refusal := self.channel.workers.refusal(function):
            self.stop(refusal)
        if len(self.exchanges) >= MAX_CALLS:
            self.stop(Stopped("timeout", f"What `{function}` returned does not come to an end."))

    def _require_plain_data(
        self, function: str, handle: int, attribute: str, arguments: Any
    ) -> None:
        """An object in place of data could answer `x - right` or `x.equals(right)` as it likes."""
        asks = any(arguments) and handle not in (TOOLS, SWAPS) and attribute != "__getitem__"
        if asks and function in self.rules.plain:
            held = (one for (_, source), one in self._objects.items() if source == function)
            if any(one.is_of_a_library() for one in held):  # such as a sparse matrix
                doubt = f"`{function}` gives a library's object, where plain data was expected."
                self.stop(Stopped("review", doubt))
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
            # The inner ones first, since a list that changes gets new items.
            pairs = zip(with_parts(originals), self._codec.unpack(changed), strict=True)
            for original, now in reversed(list(pairs)):
                copy_into(original, now)

    def _follow_earlier(self, answer: Returned, number: int, values: tuple[Any, ...]) -> None:
        """Change the check's copies of earlier values, as this call has changed the student's."""
        for call, place, now in answer.earlier[:MAX_HELD]:
            if (call, place) in self._held:
                self.saw_change = True
                with contextlib.suppress(WireError, TypeError, ValueError):
                    copy_into(self._held[call, place], self._codec.unpack(now))
        new = {(number, place): one for place, one in enumerate(values) if is_changeable(one)}
        self._held = dict(list((self._held | new).items())[-MAX_HELD:])

    def _connect(self) -> Connection:
        if self.stopped:
            raise self.stopped
        try:
            connection = self.channel.connect(self._call_back)
        except Stopped as stop:
            self.stop(stop)
        if connection is not self._connection:
            self._connection, self._objects = connection, {}
            self._codec.folder = str(connection.scratch)
            if self.rules.edited:
                self.call(Exchange("", "", None), SWAPS, "define", ((self.rules.edited,), {}))
        return connection

    def _undefined(self, name: str, message: str = "") -> NoReturn:
        """If the line that should have defined it raised an exception, that is the check's too."""
        __tracebackhide__ = True
        self.exchanges.append(Exchange(name, name, None))
        if problem := self._why_undefined(name):
            self._raise(name, problem)
        self.stop(Stopped("missing", message or f"Your file does not define `{name}`."))

    def _why_undefined(self, name: str) -> Raised | None:
        """The exception in the line that should have set it, unless a placeholder is the cause."""
        problems = self.channel.workers.loading.problems(self.work)
        if not problems:
            return None
        program, until, name = self.work.program, self.channel.until, self.work.own_name(name)
        binders = [step for step in program.setters(name, until) if name in step.binds]
        problem = problems.get(binders[-1]) if binders else None
        others = [
            one for one in program.sources([name], until, failed=problems) if one.name != name
        ]
        # A placeholder may also stand above a line that failed, which is then the cause.
        unwritten = [one for one in others if one.step is program.setters(one.name, until)[-1]]
        is_waiting = any(one.step.is_placeholder for one in unwritten)
        return None if is_waiting and problem and not problem.ban else problem

    def _raise(self, function: str, raised: Raised) -> NoReturn:
        __tracebackhide__ = True
        if raised.builtin == "NotImplementedError" and not self._is_meant(raised):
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
        raise self._exceptions.instance(raised, args, attributes)

    def _is_meant(self, raised: Raised) -> bool:
        """As in `if kind != "box": raise NotImplementedError(kind)`, on a line of their own."""
        file, line = raised.frames[-1] if raised.frames else ("", 0)
        if not raised.text or file != self.work.program.main:
            return False
        steps = filter(self.work.is_written, self.work.program.own_steps)
        branches = (one for step in steps for one in ast.walk(step.node) if isinstance(one, ast.If))
        is_in_a_branch = any(one.lineno <= line <= (one.end_lineno or 0) for one in branches)
        return is_in_a_branch and self.work.file.place(line).source not in self.work.exercise.source

    def _unwritten(self, function: str, raised: Raised) -> str:
        """The stub may be one that the function calls."""
        source = self.work.file.source
        for name in self.work.exercise.parameters.keys() - {function}:
            if len(raised.frames) > 1 and raised.frames[-1][1] in definition(source, name):
                return f"`{function}` needs `{name}`, which is not written yet."
        return f"`{function}` is not written yet."

    def _call_back(self, request: Call) -> Returned | Raised:
        """Run a function that the check handed to the student. Nothing else can be reached."""
        self._calls_back += 1
        try:
            if request.attribute or request.arguments is None or request.handle < LOANS:
                raise TypeError("a function from a check can only be called")
            args, kwargs = self._codec.unpack(request.arguments)
            if request.handle in (INPUT, STDIN):
                value = self._surroundings.read(request.handle, args)
                if value[1]:
                    self._give("input", value[1])
            elif request.handle == LOANS:
                assert self.rules.lend
                value = self.rules.lend(self, *args)
            else:
                value = self._codec.lent[request.handle](*args, **kwargs)
            return Returned(self._codec.pack(value))
        except Exception as error:
            name = type(error).__name__
            return Raised(name, name, str(error)[: protocol.MAX_OUTPUT])

    def _handle(
        self, number: int, kind: str, abilities: tuple[str, ...], lineage: Lineage
    ) -> StudentObject | type[BaseException]:
        origin = self.exchanges[-1] if self.exchanges else Exchange("", "", None)
        origin.is_data = False
        if kind.startswith("class ") and ("builtins", "BaseException") in lineage:
            return self._exceptions.class_of(lineage[:20])  # so that `except` can name it
        if (number, origin.function) not in self._objects:  # so that `m.fit(x) is m` holds
            made = stand_in(abilities)(self, origin, number, kind, lineage)
            self._objects[number, origin.function] = made
        return self._objects[number, origin.function]
