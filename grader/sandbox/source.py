"""Where a judge gets its workers, and the folders that they run in."""

import contextlib
import math
import os
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from grader.course.exercise import Exercise
from grader.sandbox import scratch
from grader.sandbox.connection import Connection
from grader.submissions.submission import Submission
from grader.wire.protocol import CHECKS, WORK, Load

MAX_LINKED = 300  # files of the course, past which its folders are linked whole

Source = TypeVar("Source", bound="WorkerSource")


class Task(NamedTuple):
    """What a worker is to run."""

    exercise: Exercise
    submission: Submission
    stage: Path  # where the submission lies on disk
    data: Mapping[str, bytes] = {}  # these take the place of the course's files of the same names
    opening: int = 0  # the lines above this one are the course's, and need be run only once
    is_exhibited: bool = False

    @property
    def load(self) -> Load:
        """What a worker is told of it, before anything that is particular to one run."""
        exercise, files = self.exercise, self.submission.files
        return Load(
            exercise.name,
            files[f"{exercise.name}.py"].folder,
            cells={name: file.cell_starts for name, file in files.items()},
            seed=exercise.seed,
            pinned=exercise.pinned,
            dealt=exercise.dealt.values,
            is_exhibited=self.is_exhibited,
        )

    @property
    def copies_of_data(self) -> dict[str, str]:
        """The student's copies of the files that `data` replaces, each with the course's name."""
        found: dict[str, str] = {}
        for name in self.data.keys() & self.exercise.fixed_files:
            lines = (self.exercise.stub.parent / name).read_bytes().splitlines()
            files = self.submission.files.items()
            found |= {own: name for own, file in files if file.content.splitlines() == lines}
        return found


class WorkerSource(ABC):
    forks = False
    runs_the_file = True  # a kernel has run it already, and not under the bans
    timeouts_per_function = 2  # after which it is not run again
    judge_seconds = 10.0  # the least that the judge itself may spend on one check

    def __init__(self) -> None:
        self.base = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        self.base.chmod(0o711)  # a worker under another user id may pass through, but not look
        self.deadline = math.inf  # by time.monotonic; no worker runs past it
        self._shared: dict[tuple[Path, tuple[str, ...]], Path] = {}

    def __enter__(self: Source) -> Source:
        return self

    def __exit__(self, *_: object) -> None:
        scratch.remove(self.base)

    @abstractmethod
    def connect(self, task: Task) -> Connection:
        """A new worker, which has run nothing yet."""

    @contextlib.contextmanager
    def staged(self, submission: Submission) -> Iterator[Path]:
        """The submission's files on disk, in a folder that only its own workers may read."""
        stage = self.new_folder()
        try:
            self.put_on(stage, submission)
            yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)

    def put_on(self, stage: Path, submission: Submission) -> None:
        for name, file in submission.files.items():
            path = stage / name
            scratch.make_folder(stage, Path(name).parent)
            path.write_bytes(file.content)
            path.chmod(0o644)

    def shared(self, exercise: Exercise) -> str:
        """A copy of its chapter's files that workers may read, if it has any. It is made once."""
        if not exercise.fixed_files:
            return ""
        chapter = exercise.stub.parent
        key = (chapter, exercise.fixed_files)
        if key not in self._shared:
            made = self.new_folder()
            for name in exercise.fixed_files:
                scratch.make_folder(made, Path(name).parent)
                shutil.copyfile(chapter / name, made / name)
                (made / name).chmod(0o444)
            self._shared[key] = made
        return str(self._shared[key])

    def new_scratch(self, task: Task | None = None) -> Path:
        folder = self.new_folder()
        for name in (WORK, CHECKS):
            scratch.make_folder(folder, Path(name))
        if task:
            scratch.fill(folder / WORK, self._contents(task))
        return folder

    def new_folder(self) -> Path:
        folder = self.base / os.urandom(12).hex()
        folder.mkdir()
        folder.chmod(0o755)
        return folder

    def _contents(self, task: Task) -> scratch.Contents:
        main, files = f"{task.exercise.name}.py", task.submission.files
        links = {Path(files[main].folder, main).as_posix(): task.stage / main}
        links |= {name: task.stage / name for name in files if name.endswith(".py")}
        given = task.exercise.fixed_files
        if len(given) > MAX_LINKED:
            opened = {name.partition("/")[0] for name in task.data}
            tops = [(name, name.partition("/")[0]) for name in given]
            given = tuple({name if top in opened else top for name, top in tops})
        shared = self.shared(task.exercise)
        copies = {name: task.stage / name for name in files if not name.endswith(".py")}
        return scratch.Contents(
            home=files[main].folder,
            copies=copies | {name: task.data[of] for name, of in task.copies_of_data.items()},
            links=links,
            given={**{name: Path(shared, name) for name in given}, **task.data},
        )
