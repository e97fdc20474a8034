"""A worker's standard streams and warnings, of which only the beginning is kept."""

import builtins
import contextlib
import io
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from grader.wire.protocol import (
    INPUT,
    MAX_CAPTURED,
    MAX_OUTPUT,
    STDIN,
    Effects,
    Lineage,
    Scene,
    lineage,
)
from grader.worker import outputs

MAX_WARNINGS = 50


class _Sink(io.RawIOBase):
    def __init__(self, both: bytearray) -> None:
        self.own, self.both = bytearray(), both

    def close(self) -> None:
        """Student code may close its stream, and wrap this in another."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        outputs.printed(data)
        self.own += data[: max(0, 2 * MAX_CAPTURED - len(self.own))]
        self.both += data[: max(0, 4 * MAX_OUTPUT + 4 - len(self.both))]
        return len(data)


class _JudgesInput(io.TextIOBase):
    def __init__(self, ask: Callable[..., str]) -> None:
        self._ask = ask

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return self._ask(STDIN)

    def read(self, size: int | None = -1) -> str:
        return "".join(iter(self.readline, ""))


class Console:
    def __init__(self) -> None:
        self._both = bytearray()
        self._sinks = [_Sink(self._both), _Sink(self._both)]
        self._warnings: list[tuple[Lineage, str]] = []

    def install(self) -> None:
        self._streams = sys.stdout, sys.stderr = [
            io.TextIOWrapper(io.BufferedWriter(sink), "utf-8", "backslashreplace", newline="\n")
            for sink in self._sinks
        ]
        sys.stdin = io.StringIO()

    def close(self) -> None:
        """Or else its streams complain as they are collected, into another run's output."""
        for sink in self._sinks:
            io.RawIOBase.close(sink)

    @contextlib.contextmanager
    def set_up(self, scene: Scene, ask: Callable[..., str]) -> Iterator[None]:
        """As the check has it. `ask` calls one of the judge's handles."""
        with contextlib.ExitStack() as stack:
            if scene.watched:
                stack.enter_context(warnings.catch_warnings())
                warnings.simplefilter("always")
                warnings.showwarning = self._keep_warning
            if scene.input:
                stack.callback(setattr, sys, "stdin", sys.stdin)
                stack.callback(setattr, builtins, "input", builtins.input)
                sys.stdin = _JudgesInput(ask)
                vars(builtins)["input"] = lambda *prompt: ask(INPUT, *map(str, prompt))
            yield

    def print(self, text: str) -> None:
        with contextlib.suppress(Exception):
            sys.stdout.write(text)

    def take(self) -> tuple[str, Effects]:
        """What happened since last time. The text is one character too long if there was more."""
        for stream in (sys.stdout, *self._streams):
            with contextlib.suppress(Exception):  # student code may have closed or replaced it
                stream.flush()
        text = self._both.decode(errors="replace")[: MAX_OUTPUT + 1]
        stdout, stderr = (sink.own.decode(errors="replace")[:MAX_CAPTURED] for sink in self._sinks)
        effects = Effects(stdout, stderr, tuple(self._warnings))
        self._warnings.clear()
        for kept in (self._both, *(sink.own for sink in self._sinks)):
            kept.clear()
        return text, effects

    def _keep_warning(self, message: Any, category: type[Warning], *_: Any, **__: Any) -> None:
        if len(self._warnings) < MAX_WARNINGS:
            self._warnings.append((lineage(category), str(message)[:MAX_OUTPUT]))
