"""A worker's life: load the student's file as far as the judge asks, and answer its calls."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from grader.wire import protocol
from grader.wire.protocol import Advance, Call, EditTrial, Load, Loaded, Message, Raised, Returned
from grader.worker import environment, trials
from grader.worker.bans import forbid_builtins
from grader.worker.loader import Loader
from grader.worker.serve import CallServer

MAX_PROBLEMS = 100


class RequestHandler:
    loader: Loader
    worker: CallServer

    def __init__(
        self,
        stage: Path,
        scratch: str,
        tell_judge: Callable[[Message], None],
        ask_judge: Callable[[Call], Returned | Raised],
    ) -> None:
        self.stage, self.scratch = stage, scratch
        self.tell_judge, self.ask_judge = tell_judge, ask_judge
        self.loading = False
        self.fatal: Raised | None = None
        self.printed = ""  # by the lines at the top of the file

    def answer(self, request: Message) -> Message | None:
        match request:
            case Load():
                self.load(request)
            case Advance():
                return self.advance(request.until)
            case Call():
                return self.worker.call(request)
            case EditTrial():
                run = trials.sketches if request.edits else trials.cost
                return Returned(self.worker.codec.pack(run(self.worker, request)))
        return None

    def load(self, request: Load) -> None:
        environment.reseed(0)
        os.chdir(Path(self.scratch, protocol.WORK, request.folder))
        forbid_builtins(request.forbid, (str(self.stage), self.scratch))
        self.loader = Loader(self.stage, request, self.announce)
        self.worker = CallServer(self.loader.shadows, self.stage, self.scratch, self.ask_judge)
        self.loader.borrow = self.worker.borrowed
        self.worker.console.install()
        try:
            self.loader.begin()
        except (SyntaxError, ValueError, RecursionError) as error:
            self.fatal = self.worker.describe(error)

    def advance(self, until: int) -> Loaded:
        if self.fatal:
            return Loaded(fatal=self.fatal)
        self.worker.swaps.undo()
        self.loading = True
        try:
            self.loader.advance(until)
        finally:
            self.loading = False
        self.printed += self.worker.console.take()[0]
        problems = [
            (place, self.worker.describe(error))
            for place, error in self.loader.problems[:MAX_PROBLEMS]
        ]
        return replace(self.worker.contents(), problems=tuple(problems))

    def announce(self, statement: Message) -> None:
        if self.loading:
            self.tell_judge(statement)


class OverPipes:
    """A life whose judge is another process."""

    def __init__(self, stage: Path, scratch: str, reader: IO[bytes], writer: IO[bytes]) -> None:
        self._reader, self._writer = reader, writer
        self._handler = RequestHandler(stage, scratch, self.tell, self._ask)

    def serve(self) -> Returned | Raised:
        """Answer requests, until the judge sends the answer to a call of our own."""
        while not isinstance(message := protocol.receive(self._reader), Returned | Raised):
            if answer := self._handler.answer(message):
                self.tell(answer)
        return message

    def tell(self, message: Message) -> None:
        protocol.send(self._writer, message)

    def _ask(self, request: Call) -> Returned | Raised:
        self.tell(request)
        return self.serve()
