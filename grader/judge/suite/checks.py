"""A course's checks: what each is called and worth, and running one afresh."""

import contextlib
import inspect
import io
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from msgspec import Struct
from msgspec.structs import replace

from grader.course.course import PUBLIC_SEED
from grader.course.exercise import Exercise
from grader.digest import digest
from grader.errors import GraderError
from grader.judge.calls.precedents import Precedents
from grader.judge.suite import chapter
from grader.judge.suite.fixtures import CheckInputs
from grader.judge.suite.session import Session
from grader.result import RubricItem
from grader.submissions.endings import Scope
from grader.submissions.questions import question_of

_CLOCKS = {"time", "perf_counter", "monotonic", "timeit", "default_timer"}


class CheckFile:
    """Its checks are collected once, and again only after one has left something behind."""

    def __init__(self, exercise: Exercise, path: Path, seed: str, session: Session) -> None:
        self.root, self.path, self._seed = exercise.root, path, seed
        self.folders = chapter.import_folders(exercise)
        own = [*exercise.public_files, *exercise.hidden_files, *session.sources]
        sources = {path for path in own if path.suffix in (".py", ".ipynb")}
        self.precedents: Precedents[Any] = Precedents(sources)
        self._adopt(session)

    def refresh(self, index: int) -> None:
        if self.session.is_spoilt(self.items[index]):
            self._adopt(Session(self.root, {self.path: self._seed}))

    def _adopt(self, session: Session) -> None:
        self.session = session
        self.items = [item for item in session.items if item.path == self.path]


class Check(Struct, frozen=True, kw_only=True):
    name: str  # a parametrised case goes by its number, since its parameters may be secret
    case: str  # pytest's name for it, under the first name that the check had
    parameters: str  # a digest of those of a parametrised case
    title: str
    points: float
    hidden: bool
    practice: bool
    scope: Scope
    manual: bool
    prompt: str  # its whole docstring
    rubric: tuple[RubricItem, ...]
    imported: bool  # it is a notebook's test, and sees values as that did
    in_place: bool  # as such, it relies on a change to an argument
    in_parts: bool  # as such, it gives credit for the parts that work
    as_of: tuple[tuple[str, str], ...]  # as such, it wants these names as at these questions' ends
    advice: str  # its author's, for when it fails
    file: CheckFile
    index: int  # among the checks of its file

    @property
    def question(self) -> str:
        return self.scope.question

    @property
    def line(self) -> int:
        return (self.file.items[self.index].location[1] or 0) + 1

    @property
    def variables(self) -> tuple[str, ...]:
        code = inspect.unwrap(self.file.items[self.index].function).__code__
        return (*code.co_varnames, *code.co_cellvars)

    @property
    def reads_a_clock(self) -> bool:
        code = inspect.unwrap(self.file.items[self.index].function).__code__
        return not _CLOCKS.isdisjoint(code.co_names)

    @contextlib.contextmanager
    def beginning(self) -> Iterator[None]:
        """All that is set up around a run."""
        quiet = io.StringIO()
        with (
            chapter.inside(self.file.folders),
            warnings.catch_warnings(),
            np.printoptions(),  # whatever the check or its imports set ends with it
            contextlib.redirect_stdout(quiet),
            contextlib.redirect_stderr(quiet),
        ):
            self.file.refresh(self.index)
            warnings.simplefilter("ignore")
            yield

    def run(self, inputs: CheckInputs) -> None:
        """Inside `beginning`. Raises what the check raises."""
        self.file.session.fixtures.inputs = inputs
        self.file.session.run(self.file.items[self.index])


def collect(exercises: Sequence[Exercise], seed: str, *, hidden: bool) -> dict[str, list[Check]]:
    """Each exercise's checks in file order, the public ones first, but question by question."""
    groups: dict[tuple[Path, ...], list[Exercise]] = {}
    for exercise in exercises:
        groups.setdefault(chapter.import_folders(exercise), []).append(exercise)
    checks: dict[str, list[Check]] = {exercise.name: [] for exercise in exercises}
    for folders, group in groups.items():
        files = {
            path: one
            for one in group
            for path in (one.public_checks, *(one.hidden_checks if hidden else ()))
            if path.exists()
        }
        seeds = {
            path: PUBLIC_SEED if path == one.public_checks else seed for path, one in files.items()
        }
        if files:
            with chapter.inside(folders), np.printoptions():
                session = Session(group[0].root, seeds)
        for path, one in files.items():
            file = CheckFile(one, path, seeds[path], session)
            checks[one.name] += _checks_in(file, one, hidden=path != one.public_checks)
    return {exercise.name: _in_order(exercise, checks[exercise.name]) for exercise in exercises}


def _in_order(exercise: Exercise, checks: list[Check]) -> list[Check]:
    if not (checks or exercise.released_stub.exists()):  # in a handout, all may be hidden
        raise GraderError(f"{exercise.name} has no checks. Write one in {exercise.public_checks}.")
    names = Counter(check.name for check in checks)
    for check in (check for check in reversed(checks) if names[check.name] > 1):
        raise GraderError(
            f"{check.file.path}: {exercise.name} has another check {check.name}. Rename one."
        )
    by_hand = {check.question for check in checks if check.manual}
    if exercise.solution.exists() and (unknown := set(exercise.scanned) - by_hand):
        raise GraderError(
            f"course.toml lists {min(unknown)!r} under `scanned`, but {exercise.name} has no "
            "manual question of that name. Add its check, or mend the name."
        )
    in_stub = [question_of(cell) for cell in exercise.file.sheet]
    order = list(
        dict.fromkeys(
            [*filter(None, in_stub), *(check.question for check in checks if check.question), ""]
        )
    )
    mentioned = {question: frozenset[str]() for question in order}
    for check in checks:
        mentioned[check.question] |= check.scope.names
    return [  # all the checks of a question see the file as far as the same line
        replace(check, scope=Scope(question, mentioned[question])) if question else check
        for question in order
        for check in checks
        if check.question == question
    ]


def _checks_in(file: CheckFile, exercise: Exercise, *, hidden: bool) -> list[Check]:
    checks = []
    cases: Counter[str] = Counter()
    for index, item in enumerate(file.items):
        name = item.originalname
        # What follows the title of a manual check is for markers, and may be the model answer.
        end = r"\n" if item.get_closest_marker("manual") else r"\n\n"
        title = " ".join(re.split(end, inspect.getdoc(item.obj) or name)[0].split()).rstrip(".")
        if hasattr(item, "callspec"):
            cases[name] += 1
            title, name = f"{title} (case {cases[name]})", f"{name}[{cases[name]}]"
        names = {mark.name for mark in item.iter_markers()}
        marks = {name: mark for name in names if (mark := item.get_closest_marker(name))}
        imported = marks["imported"].kwargs if "imported" in marks else {}
        question = str(marks["question"].args[0]) if "question" in marks else ""
        first_name = [*exercise.former_names(item.originalname), item.originalname][0]
        check = Check(
            name=name,
            case=first_name + item.name.removeprefix(item.originalname),
            parameters=_parameters(item),
            title=title,
            points=_points(item),
            hidden=hidden,
            practice="practice" in marks,
            scope=Scope(question, frozenset(inspect.unwrap(item.function).__code__.co_names)),
            manual="manual" in marks,
            prompt=inspect.getdoc(item.obj) or "",
            rubric=_rubric(item),
            imported="imported" in marks,
            in_place=bool(imported.get("in_place")),
            in_parts=bool(imported.get("in_parts")),
            as_of=tuple(imported.get("as_of", {}).items()),
            advice=str(imported.get("advice", "")),
            file=file,
            index=index,
        )
        checks.append(check)
    return checks


def _parameters(item: pytest.Function) -> str:
    if not hasattr(item, "callspec"):
        return ""
    return digest(re.sub(r" at 0x\w+", "", repr(sorted(item.callspec.params.items()))))


def _rubric(item: pytest.Function) -> tuple[RubricItem, ...]:
    """An item is known by its text, so that moving it in the list moves no mark."""
    mark = item.get_closest_marker("manual")
    given = mark.kwargs.get("rubric", {}) if mark else {}
    is_valid = isinstance(given, dict) and all(
        isinstance(text, str) and isinstance(points, int | float) and math.isfinite(points)
        for text, points in given.items()
    )
    if not is_valid or (mark and (mark.args or mark.kwargs.keys() - {"rubric"})):
        raise GraderError(
            f"{item.path}: write the rubric of {item.originalname} as "
            'manual(rubric={"What earns it": 2}).'
        )
    return tuple(RubricItem(digest(text)[:12], text, points) for text, points in given.items())


def _points(item: pytest.Function) -> float:
    mark = item.get_closest_marker("points")
    match mark.args if mark else (1,):
        case (int(points) | float(points),) if 0 <= points < math.inf:
            return points
    raise GraderError(
        f"{item.path}: the points of {item.originalname} must be a number, 0 or more."
    )
