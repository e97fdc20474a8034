"""Stopping a loop of the student's from inside its own process. It needs Python 3.12."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

SLOWER = 2  # a browser takes longer over the same work than a marking machine does
_TOOL = 4  # Python keeps this number for no tool of its own


class _Expired(BaseException):
    """No `except Exception` of the student's catches it."""


class Stopwatch:
    def __init__(self, files: tuple[str, ...], on_start: Callable[[float], None]) -> None:
        """Only loops in files whose names begin with one of these are watched."""
        self._files, self._on_start = files, on_start
        self.limit, self.has_expired = 5.0, False
        self.stopped_at = 0  # the line of the loop
        self._end, self._depth = 0.0, 0

    def restart(self) -> None:
        self._end = time.monotonic() + SLOWER * self.limit
        self._on_start(SLOWER * self.limit)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """A check's function that the student's has called may call theirs again, hence a depth."""
        monitoring: Any = getattr(sys, "monitoring", None)
        is_outermost = self._depth == 0
        if is_outermost:
            self.restart()
        if is_outermost and monitoring:
            if monitoring.get_tool(_TOOL) is None:
                monitoring.use_tool_id(_TOOL, "statgrade")
                monitoring.set_events(_TOOL, monitoring.events.JUMP)
            monitoring.register_callback(_TOOL, monitoring.events.JUMP, self._on_turn)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def _on_turn(self, code: CodeType, source: int, target: int) -> Any:
        if not code.co_filename.startswith(self._files):
            return vars(sys)["monitoring"].DISABLE
        if self._depth and time.monotonic() > self._end:
            lines = (line for start, end, line in code.co_lines() if start <= target < end)
            self.has_expired, self.stopped_at = True, self.stopped_at or next(lines, 0) or 0
            raise _Expired
        return None
