"""A course's checks: what each is called and worth, and running one afresh."""

import contextlib
import inspect
import io
import math
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pytest
from msgspec import Struct

from grader.course.course import PUBLIC_SEED
from grader.course.exercise import Exercise
from grader.errors import GraderError
from grader.judge.fixtures import CheckInputs
from grader.judge.scene import Surroundings
from grader.judge.session import Session, seed_chance


class CheckFile:
    """Its checks are collected once, and again only after one has left something behind."""

    def __init__(self, root: Path, path: Path, seed: str, session: Session) -> None:
        self.root, self.path, self._seed = root, path, seed
        self._adopt(session)

    def fresh(self, index: int) -> tuple[Session, pytest.Function]:
        if self._session.is_spoilt(self.items[index]):
            self._adopt(Session(self.root, [self.path], {self.path: self._seed}))
        return self._session, self.items[index]

    def _adopt(self, session: Session) -> None:
        self._session = session
        self.items = [item for item in session.items if item.path == self.path]


class Check(Struct, frozen=True):
    name: str  # a parametrised case goes by its number, since its parameters may be secret
    case: str  # pytest's name for it
    title: str
    points: float
    hidden: bool
    practice: bool
    file: CheckFile
    index: int  # among the checks of its file

    @property
    def line(self) -> int:
        return (self.file.items[self.index].location[1] or 0) + 1

    def run(self, inputs: CheckInputs) -> None:
        """Raises what the check raises."""
        session, item = self.file.fresh(self.index)
        session.fixtures.inputs = inputs
        seed_chance(inputs.chance)
        quiet = io.StringIO()
        with (
            warnings.catch_warnings(),
            contextlib.redirect_stdout(quiet),
            contextlib.redirect_stderr(quiet),
        ):
            warnings.simplefilter("ignore")
            inputs.conversation.surroundings = Surroundings()
            session.run(item)


def collect(exercises: Sequence[Exercise], seed: str) -> dict[str, list[Check]]:
    """Each exercise's checks: the public ones, then the hidden ones, in file order."""
    files = {
        path: exercise
        for exercise in exercises
        for path in (exercise.public_checks, *exercise.hidden_checks)
        if path.exists()
    }
    seeds = {
        path: PUBLIC_SEED if path == one.public_checks else seed for path, one in files.items()
    }
    checks: dict[str, list[Check]] = {exercise.name: [] for exercise in exercises}
    if files:
        session = Session(exercises[0].root, list(files), seeds)
    for path, exercise in files.items():
        file = CheckFile(exercise.root, path, seeds[path], session)
        for check in _checks_in(file, hidden=path != exercise.public_checks):
            if any(other.name == check.name for other in checks[exercise.name]):
                raise GraderError(
                    f"{path}: {exercise.name} has another check {check.name}. Rename one."
                )
            checks[exercise.name].append(check)
    for exercise in exercises:
        if not checks[exercise.name]:
            raise GraderError(
                f"{exercise.name} has no checks. Write one in {exercise.public_checks}."
            )
    return checks


def _checks_in(file: CheckFile, *, hidden: bool) -> list[Check]:
    checks = []
    cases: Counter[str] = Counter()
    for index, item in enumerate(file.items):
        name = item.originalname
        title = " ".join((inspect.getdoc(item.obj) or name).split("\n\n")[0].split()).rstrip(".")
        if hasattr(item, "callspec"):
            cases[name] += 1
            title, name = f"{title} (case {cases[name]})", f"{name}[{cases[name]}]"
        practice = item.get_closest_marker("practice") is not None
        checks.append(Check(name, item.name, title, _points(item), hidden, practice, file, index))
    return checks


def _points(item: pytest.Function) -> float:
    mark = item.get_closest_marker("points")
    match mark.args if mark else (1,):
        case (int(points) | float(points),) if 0 <= points < math.inf:
            return points
    raise GraderError(
        f"{item.path}: the points of {item.originalname} must be a number, 0 or more."
    )
