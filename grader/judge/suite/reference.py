"""The `reference` of a hidden check. It runs in the judge, and keeps nothing from run to run."""

import ast
import contextlib
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import pytest

from grader.compare.arguments import copied
from grader.course.exercise import Exercise, read_source
from grader.digest import digest
from grader.judge.suite import chapter
from grader.judge.suite.leftovers import Watch
from grader.sandbox import scratch
from grader.submissions import program
from grader.submissions.notebook import own_file
from grader.submissions.questions import END, QuestionMap
from grader.worker.environment import begin_cell
from grader.worker.shell import Shell

MAX_KEPT = 100


class _Imported:
    def __init__(self, module: ModuleType) -> None:
        self.module, self.watch = module, Watch([module])
        self.was_called = False  # else it is unchanged, since its data goes out as copies


_kept: dict[object, _Imported] = {}


class Reference:
    """Its functions get copies of their arguments, and its variables are read as copies."""

    def __init__(
        self, exercise: Exercise | None, question: str = "", names: Collection[str] = ()
    ) -> None:
        if exercise is None or not exercise.reference.exists():
            pytest.fail("Only a hidden check has a reference: reference.py, in the same folder.")
        self.__exercise, self.__question, self.__names = exercise, question, names
        self.__data: Mapping[str, bytes] = {}
        self.__imported: _Imported | None = None

    def _replace_data(self, data: Mapping[str, bytes]) -> None:
        """From here on, it is as it would be with these files for the course's."""
        self.__data, self.__imported = data, None

    def __getattr__(self, name: str) -> Any:
        imported = self.__imported = self.__imported or self.__fresh()
        found = getattr(imported.module, name)
        if isinstance(found, FunctionType):
            imported.was_called = True
            return self.__on_copies(found)
        value = copied(found)
        imported.was_called |= value is found
        return value

    def __fresh(self) -> _Imported:
        """It is imported again only if it has changed anything of its own."""
        exercise = self.__exercise
        source = read_source(exercise.reference)
        file = own_file(source)
        until = (
            QuestionMap(exercise.file, file).end(self.__question, self.__names)
            if self.__question
            else END
        )
        key = (exercise.reference, source, until, digest(sorted(self.__data.items())))
        old = _kept.get(key)
        if old is None or (old.was_called and old.watch.is_changed()):
            if len(_kept) >= MAX_KEPT:
                _kept.clear()
            with _beside(exercise, self.__data):
                _kept[key] = _Imported(import_file(exercise.reference, until, exercise.seed))
        _kept[key].was_called = False
        return _kept[key]

    def __on_copies(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            with _beside(self.__exercise, self.__data):
                return function(*copied(args), **copied(kwargs))

        vars(call)["without_copying"] = function
        return call


def import_file(path: Path, until: int = END, seed: int | None = None) -> ModuleType:
    """A script, or a notebook as far as a line."""
    module = ModuleType(path.stem)
    module.__file__ = str(path)
    if path.suffix != ".ipynb":
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        return module
    shell = Shell(lambda name, names: exec(Path(name).read_bytes(), names))
    vars(module).update(get_ipython=lambda: shell, display=print)
    file, cell = own_file(read_source(path)), 0
    for statement in program.parse(file):
        if statement.lineno < until and "check_notebook" not in ast.unparse(statement):
            if cell != (cell := file.place(statement.lineno).cell):
                begin_cell(seed)
            with contextlib.suppress(Exception):  # as for a student, it costs only that line
                exec(
                    compile(ast.Module([statement], []), path, "exec", dont_inherit=True),
                    vars(module),
                )
    return module


@contextlib.contextmanager
def _beside(exercise: Exercise, data: Mapping[str, bytes]) -> Iterator[None]:
    """In a folder where these files stand in for the course's."""
    if not data:
        yield
        return
    with tempfile.TemporaryDirectory() as folder:
        given = {name: exercise.stub.parent / name for name in exercise.given_files}
        scratch.fill(Path(folder), scratch.Contents(given={**given, **data}))
        with chapter.inside((), Path(folder)):
            yield
