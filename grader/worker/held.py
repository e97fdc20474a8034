"""Values of which a notebook's test has copies, and which the student's code may change later.

A model may keep the array that it was given, and a function the list that it has returned.
"""

import contextlib
from typing import Any

from grader.wire.protocol import MAX_HELD, Packed, WireError
from grader.wire.values import Codec, is_changeable

MAX_BYTES = 2**16  # each is packed again after every call, so a larger one is not followed


class Held:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._values: dict[tuple[int, int], tuple[Any, Packed]] = {}

    def clear(self) -> None:
        self._values.clear()

    def add(self, call: int, values: tuple[Any, ...]) -> None:
        """Each is known by the number of its call, and by its place among the call's values."""
        for place, value in enumerate(values):
            if is_changeable(value):
                packed = self._codec.pack(value)
                if len(packed.tree) + len(packed.bulk) <= MAX_BYTES:
                    self._values[call, place] = value, packed
        self._values = dict(list(self._values.items())[-MAX_HELD:])

    def changes(self) -> tuple[tuple[int, int, Packed], ...]:
        """Since they were last looked at."""
        found = []
        for key, (value, before) in self._values.items():
            with contextlib.suppress(WireError):
                now = self._codec.pack(value)
                if now != before:
                    self._values[key] = value, now
                    found.append((*key, now))
        return tuple(found)
