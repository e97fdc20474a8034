"""Bounds on the work that the judge itself does on a student's value."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator

from grader.judge.stops import Stopped
from grader.worker import system

MEMORY = 2**30
TOO_HARD = "Checking this answer took too much time or memory."


@contextlib.contextmanager
def bounded(seconds: float) -> Iterator[None]:
    """Raise Stopped after so many CPU seconds, and MemoryError after another gigabyte."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    import resource

    def interrupt(*_: object) -> None:
        raise Stopped("review", TOO_HARD)

    before = resource.getrlimit(resource.RLIMIT_AS)
    limit_memory = before[0] == resource.RLIM_INFINITY and (in_use := system.memory_in_use())
    handler = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        if limit_memory:
            resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY, before[1]))
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
        if limit_memory:
            resource.setrlimit(resource.RLIMIT_AS, before)
