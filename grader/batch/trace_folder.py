"""What the course's known mistakes do, kept in a results folder so that each is run only once.

The judges of a run share it, and so do later runs. It is as secret as the gradebook beside it.
"""

import contextlib
import shutil
from collections.abc import Callable
from pathlib import Path

import msgspec
from filelock import FileLock

from grader.course.exercise import Exercise
from grader.engine.course_answers import Traces

FOLDER = ".mistakes"


class TraceFolder:
    def __init__(self, results: Path, fingerprints: dict[str, str]) -> None:
        """What was kept under any other fingerprint is out of date, and is removed."""
        self._root, self._fingerprints = (results / FOLDER).absolute(), fingerprints
        self._root.mkdir(0o700, exist_ok=True)
        for folder in self._root.iterdir():
            if folder.name not in fingerprints.values():
                shutil.rmtree(folder, ignore_errors=True)

    def __call__(self, exercise: Exercise, mistake: str, find: Callable[[], Traces]) -> Traces:
        folder = self._root / self._fingerprints[exercise.name]
        path = folder / f"{mistake}.{exercise.dealt.number}.msgpack"
        with contextlib.ExitStack() as stack:
            # It is only a saving, so a file that is absent, cut short or unwritable stops nothing.
            with contextlib.suppress(OSError, msgspec.DecodeError):
                folder.mkdir(exist_ok=True)
                stack.enter_context(FileLock(path.with_suffix(".lock")))
                return msgspec.msgpack.decode(path.read_bytes(), type=Traces)
            traces = find()
            with contextlib.suppress(OSError):
                path.write_bytes(msgspec.msgpack.encode(traces))
            return traces
