"""The same answers to the same check get the same verdict, without running the check again.

A check is seeded, so its next call and its verdict follow from the answers that it has had. The
student's code is therefore given the calls of an earlier run, one by one. If every answer is the
same to the byte, that run's verdict holds. At the first that differs the check itself is run, and
is handed the answers so far. Either way the student's code is called just as it would have been.
"""

import re
from collections.abc import Collection, Hashable, Iterable
from pathlib import Path
from typing import Generic, TypeVar

from grader.course.exercise import read_source
from grader.judge.calls.channel import Channel
from grader.judge.calls.conversation import Conversation
from grader.judge.calls.transcript import Transcript

MAX_PER_CHECK = 32
MAX_BYTES = 3 * 2**20  # for one file of checks
BYTES_PER_VERDICT = 4000
_CLOCKS = r"(?:time|timeit|datetime|\w*timeout\w*|cProfile|resource|signal|threading|concurrent)"
_IMPORTS_CLOCK = re.compile(rf"\bimport [\w .,]*\b{_CLOCKS}\b|\bfrom {_CLOCKS}[\w.]* import\b")

Finding = TypeVar("Finding")


class Precedents(Generic[Finding]):
    def __init__(self, sources: Iterable[Path]) -> None:
        """None is kept if any of `sources` imports a clock: a check may then time the answers."""
        reads_clock = any(_IMPORTS_CLOCK.search(read_source(path)) for path in sources)
        self._room = 0 if reads_clock else MAX_BYTES
        self._kept: dict[Hashable, dict[Transcript, Finding]] = {}

    def keep(self, run: Hashable, conversation: Conversation, verdict: Finding) -> bool:
        """`run` is all that the check depends on, besides the answers. False if it is not kept."""
        transcript, kept = conversation.transcript, self._kept.setdefault(run, {})
        size = transcript.size + BYTES_PER_VERDICT
        if size > self._room or len(kept) >= MAX_PER_CHECK or not conversation.is_all_in_transcript:
            return False
        self._room -= size
        kept[transcript] = verdict
        return True

    def follow(self, run: Hashable, channel: Channel) -> Finding | None:
        """Make the calls of earlier runs, for as long as one of them had the same answers."""
        kept = self._kept.get(run, {})
        alike = _repeatable(kept, channel)
        turn = 0
        while alike:
            if turn == len(alike[0].turns):
                return kept[alike[0]]
            made = channel.ask_ahead(alike[0].turns[turn].request)
            alike = [earlier for earlier in alike if earlier.turns[turn : turn + 1] == [made]]
            turn += 1
        return None


def _repeatable(transcripts: Collection[Transcript], channel: Channel) -> list[Transcript]:
    """Those whose calls this work may be given."""
    if not transcripts or channel.workers.has_timed_out:
        return []
    channel.connect()
    names = {name for transcript in transcripts for name in transcript.kinds}
    kinds = {(name, channel.kind_of(name)) for name in names}
    return [
        transcript
        for transcript in transcripts
        if transcript.kinds.items() <= kinds
        and channel.rules.withheld.isdisjoint(transcript.inputs)
    ]
