"""A worker's life: load the student's file, then answer the judge's calls."""

import builtins
import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from traceback import walk_tb
from typing import IO, Any

from msgspec.structs import replace

from grader.wire import protocol
from grader.wire.protocol import (
    MAX_OUTPUT,
    Call,
    Load,
    Loaded,
    Raised,
    Returned,
    Scene,
    lineage,
)
from grader.wire.values import Codec, Handle
from grader.worker import environment, tools
from grader.worker.bans import forbid_builtins
from grader.worker.console import Console
from grader.worker.loader import Loader
from grader.worker.shadows import restored

MAX_PROBLEMS = 100
MAX_FRAMES = 4


class Worker:
    loader: Loader

    def __init__(self, stage: Path, scratch: str, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.stage, self.scratch = stage, scratch
        self.reader = reader
        self.writer = writer
        self.console = Console()
        self.codec = Codec(
            lambda number, kind, *_: Callback(self, number, kind), trusting=True, folder=scratch
        )
        self.loading = False
        self.asking = threading.RLock()  # several threads may call a check's function at once

    def serve(self) -> Returned | Raised:
        """Answer requests, until the judge sends the answer to a call of our own."""
        while True:
            match message := protocol.receive(self.reader):
                case Load():
                    protocol.send(self.writer, self.load(message))
                case Call():
                    protocol.send(self.writer, self.call(message))
                case Returned() | Raised():
                    return message

    def load(self, request: Load) -> Loaded:
        def announce(statement: protocol.Message) -> None:
            if self.loading:
                protocol.send(self.writer, statement)

        environment.reseed(0)
        os.chdir(Path(self.scratch, request.folder))
        forbid_builtins(request.forbid, str(self.stage))
        self.loader = Loader(self.stage, request, announce)
        self.loading = True
        try:
            self.loader.load()
        except (SyntaxError, ValueError, RecursionError) as error:
            return Loaded(fatal=self.describe(error))
        finally:
            self.loading = False
        self.codec.lent += [self.loader.module, tools]
        self.console.take()
        shadows = self.loader.shadows
        names = shadows.names | {name: one.value for name, one in shadows.hidden.items()}
        return Loaded(
            functions=tuple(name for name in names if callable(names[name])),
            values=tuple(name for name, value in shadows.names.items() if not callable(value)),
            exceptions={
                name: lineage(value) for name, value in names.items() if _is_exception(value)
            },
            problems=tuple(
                (place, self.describe(error))
                for place, error in self.loader.problems[:MAX_PROBLEMS]
            ),
        )

    def call(self, request: Call) -> Returned | Raised:
        if request.reseed is not None:  # a new check begins
            del self.codec.lent[protocol.TOOLS + 1 :]
            environment.reseed(request.reseed)
        answer: Returned | Raised
        try:
            with self.set_up(request):
                answer = Returned(self.codec.pack(self.value(request)))
        except BaseException as error:
            answer = self.describe(error)
            with contextlib.suppress(Exception):
                answer = replace(answer, details=_small(self.codec.pack((error.args, vars(error)))))
        output, effects = self.console.take()
        return replace(
            answer, output=self.tidy(output), effects=effects if request.scene.watched else None
        )

    def value(self, request: Call) -> Any:
        value = self.codec.lent[request.handle]
        if request.attribute:
            value = getattr(value, request.attribute)
        if request.arguments is None:
            return value
        args, kwargs = self.codec.unpack(request.arguments)
        value = value(*args, **kwargs)
        return (value, (*args, *kwargs.values())) if request.arguments_back else value

    @contextlib.contextmanager
    def set_up(self, request: Call) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            shadows = self.loader.shadows
            if shadows.hidden and (request.arguments or request.handle != protocol.MODULE):
                stack.enter_context(
                    restored(shadows.names, shadows.for_function(request.attribute))
                )
            if request.scene.folder:
                stack.callback(os.chdir, Path.cwd())
                os.chdir(request.scene.folder)
            if request.scene != Scene():
                stack.enter_context(self.console.set_up(request.scene, self.read_input))
            yield

    def ask(self, handle: int, *args: Any, **kwargs: Any) -> Any:
        """Call a function of the judge's."""
        with self.asking:
            protocol.send(self.writer, Call(handle, "", self.codec.pack((args, kwargs))))
            answer = self.serve()
            if isinstance(answer, Raised):
                raise protocol.exception_class(answer.builtin)(answer.text)
            return self.codec.unpack(answer.value)

    def read_input(self, handle: int, *prompt: str) -> str:
        """The prompt is printed here, so that it keeps its place among what is printed."""
        printed, line = self.ask(handle, *prompt)
        self.console.print(printed)
        return line  # type: ignore[no-any-return]

    def tidy(self, text: str) -> str:
        """Without the names of this run's folders."""
        for folder in (self.stage, self.scratch):
            text = text.replace(f"{folder}{os.sep}", "")
        return text.encode(errors="replace").decode()

    def describe(self, error: BaseException) -> Raised:
        """An exception as data, with the student's own lines only."""
        frames = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
        text = str(error)
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno or 1))
            text = error.msg
        prefix = f"{self.stage}{os.sep}"
        own = [
            (file.removeprefix(prefix).replace(os.sep, "/"), line or 1)
            for file, line in frames
            if file.startswith(prefix)
        ]
        own = list(dict.fromkeys(reversed(own)))[:MAX_FRAMES][::-1]
        family = [kind for kind in type(error).__mro__ if vars(builtins).get(kind.__name__) is kind]
        if family[0] is NotImplementedError and not frames[-1][0].startswith(prefix):
            del family[0]  # a library has given up; this is no stub
        text = self.tidy(text[:MAX_OUTPUT])
        return Raised(
            type(error).__name__, family[0].__name__, text, tuple(own), lineage=lineage(type(error))
        )


def _is_exception(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def _small(packed: protocol.Packed) -> protocol.Packed | None:
    return packed if len(packed.tree) + len(packed.bulk) < protocol.MAX_CAPTURED else None


class Callback(Handle):
    """A function that a check handed in. It runs in the judge."""

    def __init__(self, worker: Worker, number: int, kind: str) -> None:
        super().__init__(number, kind)
        self._worker = worker
        self.__name__ = kind

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._worker.ask(self._number, *args, **kwargs)

    def __deepcopy__(self, memo: object) -> "Callback":
        return self
