"""Bounds on the work that the judge itself does on a student's value."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator

from grader.sandbox import system
from grader.sandbox.interruptions import Stopped

MEMORY = 2**30
TOO_HARD = "Checking this answer took too much time or memory."


@contextlib.contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raise Stopped after so many seconds."""
    if (
        sys.platform in ("win32", "emscripten")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return

    def interrupt(*_: object) -> None:
        raise Stopped("review", TOO_HARD)

    handler = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


@contextlib.contextmanager
def memory_limit() -> Iterator[None]:
    """Raise MemoryError after another gigabyte."""
    if sys.platform != "linux":
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_AS)
    try:
        if before[0] == resource.RLIM_INFINITY and (in_use := system.memory_in_use()):
            resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY, before[1]))
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
