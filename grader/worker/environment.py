"""What student code finds around it: captured output, and chance that repeats."""

import contextlib
import io
import os
import random
import sys
from typing import Any

import numpy as np
import sympy.core.random

from grader.wire.protocol import MAX_OUTPUT


class Output(io.RawIOBase):
    """Takes the place of stdout and stderr, and keeps only the beginning."""

    def __init__(self) -> None:
        self.kept = bytearray()

    def install(self) -> None:
        self.streams = sys.stdout, sys.stderr = [
            io.TextIOWrapper(io.BufferedWriter(self), "utf-8", "backslashreplace", newline="\n")
            for _ in range(2)
        ]
        sys.stdin = io.StringIO()

    def close(self) -> None:
        """Both streams write here, so closing one must not end the other."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept += data[: max(0, 4 * MAX_OUTPUT + 4 - len(self.kept))]
        return len(data)

    def take(self) -> str:
        """What was printed since last time; one character too long if there was more."""
        for stream in (sys.stdout, *self.streams):
            with contextlib.suppress(Exception):  # student code may have closed or replaced it
                stream.flush()
        text = self.kept.decode(errors="replace")[: MAX_OUTPUT + 1]
        self.kept.clear()
        return text


_entropy = random.Random(0)


def fix_entropy() -> None:
    """Make unseeded generators draw their seeds from a stream that `reseed` controls."""
    seed = random.Random.seed

    def seed_from_stream(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(128) if a is None else a, version)

    replacements: list[tuple[object, str, object]] = [
        (os, "urandom", _entropy.randbytes),
        (random, "_urandom", _entropy.randbytes),  # behind `secrets`, and so behind numpy
        (random.Random, "seed", seed_from_stream),
        (random, "seed", seed_from_stream.__get__(vars(random)["_inst"])),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)


def reseed(seed: int) -> None:
    _entropy.seed(seed)
    random.seed(seed + 1)
    np.random.seed(seed % 2**32)
    sympy.core.random.seed(seed)
