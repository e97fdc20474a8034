"""What a check sets up around itself, as it would in plain pytest, reaches the student's code."""

import builtins
import contextlib
import io
import os
import sys
import warnings
from pathlib import Path

from grader.judge.classes import Exceptions
from grader.wire.protocol import INPUT, MAX_CAPTURED, Effects, Scene


class Surroundings:
    """Made as a check begins, to notice what it captures, patches or enters afterwards."""

    def __init__(self) -> None:
        self._streams = sys.stdout, sys.stderr
        self._input = builtins.input, sys.stdin
        self._filters = list(warnings.filters)

    def scene(self, scratch: Path) -> Scene:
        try:
            here = os.getcwd()  # noqa: PTH109 (a Path costs more than the call)
        except OSError:
            here = ""
        return Scene(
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


def replay(effects: Effects, exceptions: Exceptions) -> None:
    """As if the call had been made here."""
    sys.stdout.write(effects.stdout[:MAX_CAPTURED])
    sys.stderr.write(effects.stderr[:MAX_CAPTURED])
    for lineage, text in effects.warnings[:100]:
        category = exceptions.class_of(lineage[:20])
        warnings.warn_explicit(
            text, category if issubclass(category, Warning) else UserWarning, "student", 1
        )
