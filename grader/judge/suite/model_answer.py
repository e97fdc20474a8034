"""The `reference` of a hidden check. It runs in the judge, and keeps nothing from run to run."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import pytest

from grader.compare.arguments import copied
from grader.course.exercise import REFERENCE_FILES, Exercise, read_source
from grader.digest import digest
from grader.judge.suite import chapter
from grader.judge.suite.leftovers import Watch
from grader.judge.work import Work
from grader.sandbox import scratch
from grader.submissions.endings import Scope
from grader.submissions.notebook import from_source
from grader.wire.protocol import Load
from grader.worker.loader import Loader
from grader.worker.shell import Shell, display

MAX_KEPT = 100
WHOLE_FILE = Scope()


class _Imported:
    def __init__(self, module: ModuleType) -> None:
        self.module, self.watch = module, Watch([module])
        self.was_called = False  # else it is unchanged, since its data goes out as copies


_kept: dict[object, _Imported] = {}


class Reference:
    """Its functions get copies of their arguments, and its variables are read as copies."""

    def __init__(self, exercise: Exercise | None, scope: Scope = WHOLE_FILE) -> None:
        if exercise is None or not exercise.reference.exists():
            pytest.fail("Only a hidden check has a reference: reference.py, in the same folder.")
        self.__exercise = exercise
        self.__scope = scope if scope.question and exercise.is_notebook else WHOLE_FILE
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
        key = (exercise.reference, source, self.__scope, digest(sorted(self.__data.items())))
        old = _kept.get(key)
        if old is None or (old.was_called and old.watch.is_changed()):
            if len(_kept) >= MAX_KEPT:
                _kept.clear()
            with _beside(exercise, self.__data):
                _kept[key] = _Imported(
                    import_file(exercise, exercise.reference, source, self.__scope)
                )
        _kept[key].was_called = False
        return _kept[key]

    def __on_copies(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            with _beside(self.__exercise, self.__data):
                return function(*copied(args), **copied(kwargs))

        vars(call)["without_copying"] = function
        return call


def import_file(
    exercise: Exercise, path: Path, source: str = "", scope: Scope = WHOLE_FILE
) -> ModuleType:
    """One of the course's own answers, run in this process just as a worker would run it."""
    work = Work(exercise, from_source(exercise.name, source or read_source(path)), path.parent)
    cells = {f"{exercise.name}.py": work.file.cell_starts}
    dealt = exercise.dealt.values
    loader = Loader(
        Load(exercise.name, cells=cells, seed=exercise.seed, pinned=exercise.pinned, dealt=dealt)
    )
    shell = Shell(lambda name, names: exec(Path(name).read_bytes(), names))
    vars(loader.module).update(__file__=str(path), get_ipython=lambda: shell, display=display)
    loader.begin(work.file.source, path)
    loader.advance(work.end_of(scope))
    return loader.module


@contextlib.contextmanager
def _beside(exercise: Exercise, data: Mapping[str, bytes]) -> Iterator[None]:
    """In a folder where these files stand in for the course's, with the reference's own."""
    if not (data or exercise.reference_files):
        yield
        return
    with tempfile.TemporaryDirectory() as folder:
        given = {name: exercise.stub.parent / name for name in exercise.given_files}
        given |= exercise.reference_files
        scratch.fill(Path(folder), scratch.Contents(given={**given, **data}))
        modules = (exercise.solution / REFERENCE_FILES,) if exercise.reference_files else ()
        with chapter.inside(modules, Path(folder)):
            yield
