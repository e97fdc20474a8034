"""What a check sets up around itself, as it would in plain pytest, reaches the student's code."""

import builtins
import contextlib
import io
import os
import random
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from grader.judge.calls.classes import Exceptions
from grader.wire.protocol import INPUT, MAX_CAPTURED, Effects, Packed, Scene
from grader.wire.values import Codec, Handle

_JUST_SEEDED = 624  # a generator's position among its words


class Surroundings:
    """Made as a check begins, to notice what it captures, patches or enters afterwards."""

    def __init__(self, *, shares_chance: bool) -> None:
        self._streams = sys.stdout, sys.stderr
        self._input = builtins.input, sys.stdin
        self._filters = list(warnings.filters)
        self._chance: Packed | None = None
        if shares_chance:
            self._chance = _chance()

    def scene(self, scratch: Path, copies_back: bool, number: int) -> Scene:
        try:
            here = os.getcwd()  # noqa: PTH109 (a Path costs more than the call)
        except OSError:
            here = ""
        # A notebook's test seeds `np.random` for the student's code too.
        chance = _chance() if self._chance else None
        if is_new := chance != self._chance:
            _mark_as_used()
            self._chance = _chance()
        return Scene(
            copies_back=copies_back,
            number=number if copies_back else 0,
            chance=chance if is_new else None,
            folder=here if here.startswith(str(scratch)) else "",
            watched=(sys.stdout, sys.stderr) != self._streams or warnings.filters != self._filters,
            input=(builtins.input, sys.stdin) != self._input,
        )

    def read(self, handle: int, prompt: tuple[object, ...]) -> tuple[str, str]:
        """What is printed on the way, and the line. The check's own input is never the real one."""
        patched_input, patched_stdin = (
            builtins.input is not self._input[0],
            sys.stdin is not self._input[1],
        )
        if handle != INPUT:
            return "", sys.stdin.readline() if patched_stdin else ""
        if not (patched_input or patched_stdin):
            raise EOFError
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            line = input(*map(str, prompt[:1]))
        return printed.getvalue(), line


def _chance() -> Packed:
    version, state, gaussian = random.getstate()
    return Codec(Handle, trusting=True).pack(
        ((version, np.array(state), gaussian), np.random.get_state())
    )


def _mark_as_used() -> None:
    """So that the same seed is noticed when it is set again.

    Just after seeding, the lowest bit of a Mersenne Twister's first word affects no draw.
    """
    version, words, gaussian = random.getstate()
    if words[-1] == _JUST_SEEDED:
        random.setstate((version, (words[0] ^ 1, *words[1:]), gaussian))
    state: Any = np.random.get_state()
    if state[2] == _JUST_SEEDED:
        state[1][0] ^= 1
        np.random.set_state(state)


def replay(effects: Effects, exceptions: Exceptions) -> None:
    """As if the call had been made here."""
    sys.stdout.write(effects.stdout[:MAX_CAPTURED])
    sys.stderr.write(effects.stderr[:MAX_CAPTURED])
    for lineage, text in effects.warnings[:100]:
        category = exceptions.class_of(lineage[:20])
        warnings.warn_explicit(
            text, category if issubclass(category, Warning) else UserWarning, "student", 1
        )
