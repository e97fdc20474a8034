"""A worker's life: load the student's file as far as the judge asks, and answer its calls."""

import os
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from grader.wire import protocol
from grader.wire.protocol import Advance, Call, Load, Loaded, Message, Raised, Returned, Trial
from grader.worker import environment, trials
from grader.worker.bans import forbid_builtins
from grader.worker.loader import Loader
from grader.worker.serve import Worker

MAX_PROBLEMS = 100


class Life:
    loader: Loader
    worker: Worker

    def __init__(self, stage: Path, scratch: str, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.stage, self.scratch = stage, scratch
        self.reader, self.writer = reader, writer
        self.loading = False
        self.fatal: Raised | None = None

    def serve(self) -> Returned | Raised:
        """Answer requests, until the judge sends the answer to a call of our own."""
        while True:
            match message := protocol.receive(self.reader):
                case Load():
                    self.load(message)
                case Advance():
                    protocol.send(self.writer, self.advance(message.until))
                case Call():
                    protocol.send(self.writer, self.worker.call(message))
                case Trial():
                    run = trials.sketches if message.edits else trials.cost
                    found = self.worker.codec.pack(run(self.worker, message))
                    protocol.send(self.writer, Returned(found))
                case Returned() | Raised():
                    return message

    def load(self, request: Load) -> None:
        environment.reseed(0)
        os.chdir(Path(self.scratch, protocol.WORK, request.folder))
        forbid_builtins(request.forbid, (str(self.stage), self.scratch))
        self.loader = Loader(self.stage, request, self.announce)
        self.worker = Worker(self.loader.shadows, self.stage, self.scratch, self.ask_judge)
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
        self.worker.console.take()
        problems = [
            (place, self.worker.describe(error))
            for place, error in self.loader.problems[:MAX_PROBLEMS]
        ]
        return replace(self.worker.contents(), problems=tuple(problems))

    def announce(self, statement: Message) -> None:
        if self.loading:
            protocol.send(self.writer, statement)

    def ask_judge(self, request: Call) -> Returned | Raised:
        protocol.send(self.writer, request)
        return self.serve()
