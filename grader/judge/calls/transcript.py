"""What one run of a check asked of the student's code, and what it was told."""

from typing import NamedTuple

from grader.sandbox.interruptions import Stopped
from grader.wire.protocol import Call, Raised, Returned

MAX_BYTES = 2**19  # a longer transcript is not kept
BYTES_PER_TURN = 1000  # what the records of a call take, besides its values


class Turn(NamedTuple):
    request: Call
    answer: Returned | Raised | Stopped


class Transcript:
    def __init__(self) -> None:
        self.kinds: dict[str, str] = {}  # each name that was looked up, and what it was
        self.inputs: list[str] = []  # digests of the data that the student's code was given
        self.turns: list[Turn] = []
        self.size = 0

    def add(self, request: Call, answer: Returned) -> None:
        values = (request.arguments, request.scene.chance, answer.value, answer.changed)
        self.size += sum(len(one.tree) + len(one.bulk) for one in values if one)
        self.size += BYTES_PER_TURN + len(answer.output)
        if answer.effects:
            self.size += len(answer.effects.stdout) + len(answer.effects.stderr)
        if self.size <= MAX_BYTES:
            self.turns.append(Turn(request, answer))
