"""Checks are collected by pytest once, and the same items are run for every submission."""

import contextlib
import inspect
import io
import math
import os
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import pytest
from _pytest.config import _prepareconfig
from msgspec import Struct

from grader.course.exercise import Exercise
from grader.errors import GraderError
from grader.judge import direct, plugin
from grader.judge.figures import Canvas

# These report on, or wrap, a run that never takes place here.
_UNUSED = """cacheprovider capture faulthandler logging warnings junitxml doctest pastebin stepwise
    setuponly setupplan unraisableexception threadexception"""


class CheckInputs(NamedTuple):
    """What the judge lends to the one check that it is running."""

    student: Any
    reference: Path | None
    seed: int
    canvases: list[Canvas]


class Fixtures:
    """The judge's pytest plugin. Its fixtures avoid `request`, which is slow to make."""

    inputs: CheckInputs
    pytest_configure = staticmethod(plugin.pytest_configure)

    def __init__(self) -> None:
        self.problems: list[str] = []
        self._reference = cache(direct.reference)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            last_lines = str(report.longrepr).strip().splitlines()[-4:]
            self.problems.append("\n".join([f"{report.nodeid} cannot be collected:", *last_lines]))

    @pytest.fixture(scope="module")
    def student(self) -> Any:
        return self.inputs.student

    @pytest.fixture(scope="module")
    def reference(self) -> ModuleType:
        return self._reference(self.inputs.reference)

    @pytest.fixture
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.inputs.seed)

    @pytest.fixture
    def figure(self) -> Callable[..., Canvas]:
        def start(*args: Any, **kwargs: Any) -> Canvas:
            self.inputs.canvases.append(canvas := Canvas(*args, **kwargs))
            return canvas

        return start


class Check(Struct, frozen=True):
    name: str  # a parametrised case goes by its number, since its parameters may be secret
    title: str
    points: float
    hidden: bool
    practice: bool
    item: pytest.Function
    fixtures: Fixtures

    def run(self, inputs: CheckInputs) -> None:
        """Raises what the check raises. No fixture, whatever its scope, outlives the run."""
        item = self.item
        self.fixtures.inputs = inputs
        item._initrequest()
        hooks = item.config.hook
        with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
            warnings.simplefilter("ignore")
            try:
                hooks.pytest_runtest_setup(item=item)
                item.runtest()
            finally:
                hooks.pytest_runtest_teardown(item=item, nextitem=None)


def collect(exercises: Sequence[Exercise]) -> dict[str, list[Check]]:
    """Each exercise's checks: the public ones, then the hidden ones, in file order."""
    files = {
        path: exercise
        for exercise in exercises
        for path in (exercise.public_checks, *exercise.hidden_checks)
        if path.exists()
    }
    checks: dict[str, list[Check]] = {exercise.name: [] for exercise in exercises}
    cases: Counter[tuple[Path, str]] = Counter()
    fixtures = Fixtures()
    items = _collect(exercises[0].root, list(files), fixtures) if files else []
    for item in sorted(items, key=lambda item: list(files).index(item.path)):
        exercise, name = files[item.path], item.originalname
        title = " ".join((inspect.getdoc(item.obj) or name).split("\n\n")[0].split()).rstrip(".")
        if hasattr(item, "callspec"):
            cases[item.path, name] += 1
            title, name = (
                f"{title} (case {cases[item.path, name]})",
                f"{name}[{cases[item.path, name]}]",
            )
        if any(check.name == name for check in checks[exercise.name]):
            raise GraderError(f"{item.path}: {exercise.name} has another check {name}. Rename one.")
        hidden = item.path != exercise.public_checks
        practice = item.get_closest_marker("practice") is not None
        checks[exercise.name].append(
            Check(name, title, _points(item), hidden, practice, item, fixtures)
        )
    for exercise in exercises:
        if not checks[exercise.name]:
            raise GraderError(
                f"{exercise.name} has no checks. Write one in {exercise.public_checks}."
            )
    return checks


def _points(item: pytest.Function) -> float:
    mark = item.get_closest_marker("points")
    match mark.args if mark else (1,):
        case (int(points) | float(points),) if 0 <= points < math.inf:
            return points
    raise GraderError(
        f"{item.path}: the points of {item.originalname} must be a number, 0 or more."
    )


def _collect(root: Path, files: list[Path], fixtures: Fixtures) -> list[pytest.Function]:
    options = [
        *(f"-pno:{name}" for name in _UNUSED.split()),
        *("--disable-plugin-autoload", "--import-mode=importlib", "--strict-markers", "--tb=short"),
        *("-c", os.devnull, f"--rootdir={root}", f"--confcutdir={root}"),
    ]
    with _apart():
        try:
            config = _prepareconfig([*options, *map(str, files)], [fixtures])
            config._do_configure()
            session = pytest.Session.from_config(config)
            config.hook.pytest_sessionstart(session=session)
            items = session.perform_collect()
        except Exception as error:
            fixtures.problems.append(str(error))
    # Without every check the maximum is unknown, so no mark could be right.
    if fixtures.problems:
        raise GraderError(f"The course's checks are broken. {fixtures.problems[0]}")
    return [item for item in items if isinstance(item, pytest.Function)]


@contextlib.contextmanager
def _apart() -> Iterator[None]:
    """Keep the caller's pytest settings out, and this collection's traces in."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("PYTEST_")}
    modules, finders = set(sys.modules), list(sys.meta_path)
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        os.environ.update(hidden)
        sys.meta_path[:] = finders
        for name in set(sys.modules) - modules:
            if name.partition(".")[0] in ("exercises", "solutions", "conftest"):
                del sys.modules[name]
