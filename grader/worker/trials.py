"""Trying many small edits of one of the student's definitions, on calls that have failed."""

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np
import sympy

from grader.wire import protocol
from grader.wire.protocol import EditTrial
from grader.wire.sketch import SKETCH_SIZE, Numbers, sketch
from grader.worker import environment
from grader.worker.serve import CallServer
from grader.worker.swaps import EDITED


class _Endless(BaseException):
    """No `except Exception` of the student's catches it."""


def cost(worker: CallServer, trial: EditTrial) -> tuple[int, int]:
    """The lines of the definition that the calls run, and every call that they make.

    The first run pays for imports, and sympy's cache is then emptied, so that the counts depend
    on nothing that came before.
    """
    calls = 0

    def count(frame: FrameType, event: str, argument: Any) -> None:
        nonlocal calls
        calls += event in ("call", "c_call")

    with _quiet(worker), _counting_lines(trial.most_lines) as lines:
        _run(worker, trial, trial.source)
    if lines() > trial.most_lines:
        return lines(), 0
    sympy.core.cache.clear_cache()
    sys.setprofile(count)
    try:
        with _quiet(worker):
            _run(worker, trial, trial.source)
    finally:
        sys.setprofile(None)
    return lines(), calls


def sketches(worker: CallServer, trial: EditTrial) -> Numbers:
    """A row for each edit. It begins with -1 where the calls raised an exception."""
    found = np.zeros((len(trial.edits), SKETCH_SIZE + 1))
    with _quiet(worker):
        for row, edit in enumerate(trial.edits):
            with _counting_lines(trial.most_lines):
                values = _run(worker, trial, edit.applied(trial.source))
            found[row, 0] = -1
            with contextlib.suppress(Exception):
                found[row] = sketch(values) if values else -1
    return found


def _run(worker: CallServer, trial: EditTrial, source: str) -> list[Any] | None:
    """What the calls return, where they start as a check does."""
    del worker.codec.lent[protocol.SWAPS + 1 :]
    if "random" in source:
        environment.reseed(0)
    try:
        worker.swaps.define(source)
        values = []
        for request in trial.calls:
            with worker.set_up(request):
                values.append(worker.value_of(request))
            if len(trial.calls) > 1:  # a later call may go to an object that this has returned
                worker.codec.pack(values[-1])
    except BaseException:
        return None
    return values


@contextlib.contextmanager
def _counting_lines(most: int) -> Iterator[Callable[[], int]]:
    lines = 0

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += 1
        if lines > most:
            raise _Endless
        return on_line

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        return on_line if frame.f_code.co_filename == EDITED else None

    sys.settrace(on_call)
    try:
        yield lambda: lines
    finally:
        sys.settrace(None)


@contextlib.contextmanager
def _quiet(worker: CallServer) -> Iterator[None]:
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield
    worker.swaps.undo()
    worker.console.take()
