"""The judge's requests: load the student's file as far as the judge asks, and answer its calls."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from msgspec.structs import replace

from grader.wire import protocol
from grader.wire.protocol import (
    Advance,
    Call,
    EditTrial,
    Load,
    Loaded,
    Loan,
    Message,
    Raised,
    Returned,
)
from grader.worker import environment, trials
from grader.worker.opened import Opened
from grader.worker.serve import CallServer
from grader.worker.student_loader import StudentLoader

MAX_PROBLEMS = 100


class RequestHandler:
    _loader: StudentLoader
    _server: CallServer

    def __init__(
        self,
        stage: Path,
        scratch: str,
        tell_judge: Callable[[Message], None],
        ask_judge: Callable[[Call], Returned | Raised],
        opened: Opened | None = None,
    ) -> None:
        self.stage, self.scratch, self._opened = stage, scratch, opened
        self.tell_judge, self.ask_judge = tell_judge, ask_judge
        self.loading = False
        self._restore_chance: Callable[[], None] = lambda: None
        self.fatal: Raised | None = None
        self.printed = ""  # by the lines at the top of the file

    def answer(self, request: Message) -> Message | None:
        match request:
            case Load():
                self.load(request)
            case Advance():
                return self.advance(request.until)
            case Call():
                return self._server.call(request)
            case EditTrial():
                run = trials.sketches if request.edits else trials.cost
                return Returned(self._server.codec.pack(run(self._server, request)))
        return None

    def load(self, request: Load) -> None:
        environment.reseed(0)
        os.chdir(Path(self.scratch, protocol.WORK, request.folder))
        self._loader = StudentLoader(request, self.stage, self.announce, self._borrow)
        if self._opened:
            self._loader.resume(self._opened)
        self._server = CallServer(
            self._loader.shadows,
            self.stage,
            self.scratch,
            self.ask_judge,
            request.former_names,
        )
        if self._opened:
            self._restore_chance = self._opened.restore_chance
            self._server.console = self._opened.console
            self._server.stages.append(self._opened.stage)
            sys.path_importer_cache.clear()  # its relative folders lie elsewhere now
        else:
            self._server.console.install()
            # `sys.stdout = sys.__stdout__` is the usual way to end a redirection.
            vars(sys).update(__stdout__=sys.stdout, __stderr__=sys.stderr)
        try:
            self._loader.start()
        except SyntaxError as error:
            self.fatal = self._server.describe(error)

    def as_opened(self, until: int) -> Opened:
        """Once it has advanced to that line."""
        loader, console = self._loader, self._server.console
        left = (until, loader.module, loader.shadows, console, self._restore_chance)
        return Opened(*left, self.stage, self.scratch)

    def close(self) -> None:
        """For a worker whose process lives on."""
        if hasattr(self, "_server"):
            self._server.console.close()

    def _borrow(self, number: int, loan: Loan, own: Any) -> Any:
        return self._server.borrowed(number, loan, own)

    def advance(self, until: int) -> Loaded:
        if self.fatal:
            return Loaded(fatal=self.fatal)
        self._server.swaps.undo()
        self._restore_chance()  # the checks in between have had their own seeds
        self.loading = True
        try:
            self._loader.advance(until)
        finally:
            self.loading = False
        if until < sys.maxsize:
            self._restore_chance = environment.saved_chance()
        self.printed += self._server.console.take()[0]
        problems = [
            (place, self._server.describe(error))
            for place, error in self._loader.problems[:MAX_PROBLEMS]
        ]
        refused = tuple(self._loader.refused[:MAX_PROBLEMS])
        return replace(self._server.contents(), problems=tuple(problems), refused=refused)

    def announce(self, statement: Message) -> None:
        if self.loading:
            self.tell_judge(statement)


class OverPipes:
    """A worker whose judge is another process."""

    def __init__(
        self, stage: Path, scratch: str, reader: IO[bytes], writer: IO[bytes], opened: Opened | None
    ) -> None:
        self._reader, self._writer = reader, writer
        self._handler = RequestHandler(stage, scratch, self.tell, self._ask, opened)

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
