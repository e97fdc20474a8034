"""A worker's life: load the student's file, then answer the judge's calls."""

import builtins
import os
from pathlib import Path
from traceback import walk_tb
from typing import IO, Any

from grader.wire import protocol
from grader.wire.protocol import MAX_OUTPUT, Call, Load, Loaded, Raised, Returned
from grader.wire.values import Codec, Handle
from grader.worker import environment
from grader.worker.loader import Loader

MAX_PROBLEMS = 10
MAX_FRAMES = 4


class Worker:
    def __init__(self, stage: Path, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.stage = stage
        self.reader = reader
        self.writer = writer
        self.output = environment.Output()
        self.codec = Codec(lambda number, kind: Callback(self, number, kind), trusting=True)
        self.loading = False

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
        loader = Loader(self.stage, request, announce)
        self.loading = True
        try:
            module = loader.load()
        except (SyntaxError, ValueError, RecursionError) as error:
            return Loaded(fatal=self.describe(error))
        finally:
            self.loading = False
        self.codec.lent.append(module)
        self.output.take()
        names = {name: callable(value) for name, value in vars(module).items()}
        return Loaded(
            functions=tuple(name for name in names if names[name]),
            values=tuple(name for name in names if not names[name]),
            problems=tuple(map(self.describe, loader.problems[:MAX_PROBLEMS])),
        )

    def call(self, request: Call) -> Returned | Raised:
        if request.reseed is not None:  # a new check begins
            del self.codec.lent[protocol.MODULE + 1 :]
            environment.reseed(request.reseed)
        try:
            value = self.codec.lent[request.handle]
            if request.attribute:
                value = getattr(value, request.attribute)
            if request.arguments is not None:
                args, kwargs = self.codec.unpack(request.arguments)
                value = value(*args, **kwargs)
            return Returned(self.codec.pack(value), self.printed())
        except BaseException as error:
            return self.describe(error)

    def printed(self) -> str:
        return self.output.take().replace(f"{self.stage}{os.sep}", "")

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
        text = text[:MAX_OUTPUT].replace(prefix, "").encode(errors="replace").decode()
        return Raised(type(error).__name__, family[0].__name__, text, tuple(own), self.printed())


class Callback(Handle):
    """A function that a check handed in. It runs in the judge."""

    def __init__(self, worker: Worker, number: int, kind: str) -> None:
        super().__init__(number, kind)
        self._worker = worker
        self.__name__ = kind

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        worker = self._worker
        protocol.send(worker.writer, Call(self._number, "", worker.codec.pack((args, kwargs))))
        answer = worker.serve()
        if isinstance(answer, Raised):
            raise protocol.exception_class(answer.builtin)(answer.text)
        return worker.codec.unpack(answer.value)

    def __deepcopy__(self, memo: object) -> "Callback":
        return self
