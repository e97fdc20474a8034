"""Running a notebook's opening cells once, in a process from which workers are then forked.

The cells are the course's own, and the reference has already run them confined. A worker must end
up as if it had run them itself, so they may leave nothing behind that a fork would lose or share.
"""

import contextlib
import os
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from grader.sandbox import system
from grader.sandbox.confine import OPEN_FILES
from grader.sandbox.processes import SERVER_PATIENCE
from grader.sandbox.worker_process import move_into
from grader.wire.protocol import Call, Open, Raised
from grader.worker.opened import Opened
from grader.worker.requests import RequestHandler

WORTH_KEEPING = 0.1  # seconds; quicker cells are not worth a process


def run_opening(request: Open) -> Opened | None:
    """None if each worker had better run the cells itself."""
    job = request.job
    move_into(job)
    before, start = _belongings(job.scratch), time.monotonic()
    handler = RequestHandler(Path(job.stage), job.scratch, lambda message: None, _no_judge)
    signal.alarm(SERVER_PATIENCE)
    handler.load(request.load)
    with _askers_of_the_folder() as askers:
        loaded = handler.advance(request.until)
    signal.alarm(0)
    opened = handler.as_opened(request.until)
    is_clean = not (loaded.fatal or loaded.problems or loaded.refused)
    is_slow = time.monotonic() - start >= WORTH_KEEPING
    is_contained = _belongings(job.scratch) == before and not _names_its_folder(opened)
    own_folders = tuple(filter(None, (job.stage, job.scratch, job.shared)))
    is_contained &= not any(file.startswith(own_folders) for file in askers)
    return opened if is_clean and is_slow and is_contained else None


def _belongings(scratch: str) -> object:
    """Its threads, its open files, its working folder and what lies there."""
    open_files = []
    for number in range(OPEN_FILES):
        with contextlib.suppress(OSError):
            open_files.append((number, os.fstat(number).st_ino))
    return system.threads(), open_files, Path.cwd(), sorted(Path(scratch).rglob("*"))


@contextlib.contextmanager
def _askers_of_the_folder() -> Iterator[set[str]]:
    """The files of the code that asks where it is, itself or through Python's own modules."""
    askers: set[str] = set()
    real, standard = os.getcwd, Path(os.__file__).parent

    def getcwd() -> str:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1)))
        for file in files:
            if not file.startswith("<frozen") and standard not in Path(file).parents[:2]:
                askers.add(file)
                break
        return real()

    holders = [os, getattr(Path, "_accessor", os)]  # Python 3.10's pathlib has a copy of its own
    for holder in holders:
        vars(holder)["getcwd"] = getcwd
    try:
        yield askers
    finally:
        for holder in holders:
            vars(holder)["getcwd"] = real


def _names_its_folder(opened: Opened) -> bool:
    """As `OUT = Path.home() / "out"` does. No worker may write there."""
    names = vars(opened.module)
    values = (value for name, value in names.items() if name != "__file__")
    return any(opened.scratch in str(one) for one in values if isinstance(one, str | Path))


def _no_judge(request: Call) -> Raised:
    return Raised("RuntimeError", "RuntimeError", "no check is running")
