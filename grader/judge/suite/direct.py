"""Checks under plain `pytest`: one's own code, in the same process, so that breakpoints work."""

import contextlib
import sys
from collections.abc import Iterator
from functools import cache, wraps
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from grader.course.course import PUBLIC_SEED, load_course, seed_for
from grader.course.exercise import Exercise
from grader.judge.calls.texts import as_maths
from grader.judge.suite import chapter
from grader.judge.suite.model_answer import Reference, import_file
from grader.judge.suite.variant import VariantValues
from grader.wire.values import Codec


class Copying:
    """A module whose functions' arguments and results are copied just as they are for a worker."""

    def __init__(self, module: ModuleType, exercise: Exercise) -> None:
        self.__module, self.__exercise = module, exercise
        self.__inward: Codec = Codec(lambda number, *_: self.__inward.lent[number], trusting=True)
        self.__outward: Codec = Codec(lambda number, *_: self.__outward.lent[number], trusting=True)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__module, name)
        if not callable(found) or isinstance(found, type):
            return found

        @wraps(found)
        def call(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            args, kwargs = self.__inward.unpack(self.__inward.pack((args, kwargs)))
            value = self.__outward.unpack(self.__outward.pack(found(*args, **kwargs)))
            return as_maths(value, name, (args, kwargs), self.__exercise)

        vars(call)["without_copying"] = found
        return call


@contextlib.contextmanager
def student(checks: Path, chosen: Path | None) -> Iterator[Copying]:
    """Public checks run on the exercise's own file, and hidden ones on the reference."""
    exercise = _exercise(checks)
    path = (chosen or (exercise.reference if _hidden(checks) else exercise.stub)).resolve()
    path = path / exercise.stub.name if path.is_dir() else path
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    with chapter.inside(chapter.import_folders(exercise)):
        yield Copying(import_file(exercise, path), exercise)


def reference(checks: Path) -> Reference:
    return Reference(_exercise(checks) if _hidden(checks) else None)


def variant(checks: Path) -> VariantValues:
    return VariantValues(_exercise(checks))


def rng(checks: Path, check: str) -> np.random.Generator:
    secret = load_course(checks.parents[3]).seed if _hidden(checks) else PUBLIC_SEED
    return np.random.default_rng(seed_for(secret, _exercise(checks).first_name, check))


def _hidden(checks: Path) -> bool:
    return checks.parents[2].name == "solutions"


@cache
def _exercise(checks: Path) -> Exercise:
    name = checks.parent.name if _hidden(checks) else checks.stem.removeprefix("test_")
    return next(one for one in load_course(checks.parents[3]).exercises if one.name == name)
