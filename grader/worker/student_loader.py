"""Loading a student's file in a worker, with their own modules, the bans and the loans."""

import ast
import builtins
import contextlib
import copy
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.wire.protocol import Load, Loan, Statement
from grader.worker import bans, refusals
from grader.worker.loader import Loader
from grader.worker.shell import Shell, display

_AT_START = {*sys.builtin_module_names, "abc", "codecs", "io", "os", "site", "stat"}


class StudentLoader(Loader):
    def __init__(
        self,
        request: Load,
        stage: Path,
        announce: Callable[[Statement], None],
        borrow: Callable[[int, Loan, Any], Any],
    ) -> None:
        super().__init__(request)
        self._stage, self._announce, self._borrow = stage, announce, borrow
        self._bans = bans.Bans(request.forbid, str(stage))
        self.refused: list[Statement] = []
        self._has_handlers: dict[str, bool] = {}  # by file
        home = stage / request.folder
        # Imports are tried beside the file, and then in each folder above it.
        self._folders = [folder for folder in (home, *home.parents) if folder.is_relative_to(stage)]

    def start(self) -> None:
        """Raises SyntaxError for a script that Python cannot read."""
        self._find_own_modules()
        shell = Shell(self._run_named_file)
        vars(builtins).update(get_ipython=lambda: shell, display=display)
        vars(builtins).update({bans.NAME: self._bans, refusals.NAME: refusals})
        name = self.request.module
        self.module.__file__ = str(Path.cwd() / f"{name}.py")  # beside its data
        self.module.__package__ = self.request.folder.replace("/", ".")
        sys.modules.setdefault(name, self.module)
        if self.is_notebook:  # pickle looks for its classes there
            sys.modules["__main__"] = self.module
        path = self._stage / f"{name}.py"
        source = path.read_text("utf-8", "replace")
        self._look_over(source, self._main)
        self.begin(source, path)

    @contextlib.contextmanager
    def running(self, statement: ast.stmt, place: Statement) -> Iterator[ast.Module]:
        self._announce(place)
        tree = ast.Module([statement], [])
        if self._has_handlers[place.file]:
            refusals.watch_handlers(tree)
        is_given = place.file == self._main and place.line in self.request.given
        if self.request.forbid and not is_given:
            tree = self._bans.rewritten(copy.deepcopy(tree))
        try:
            yield tree
        except BaseException as error:
            refusals.note(error)
            raise
        finally:
            if refusals.take():
                self.refused.append(place)

    def borrow(self, number: int, loan: Loan, own: Any) -> Any:
        return self._borrow(number, loan, own)

    def _find_own_modules(self) -> None:
        """They are loaded in the same lenient way."""
        run, work = self._run_own_file, Path.cwd()
        top = work.parents[len(self._folders) - 2] if self.request.folder else work

        class Lenient(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                run(Path(self.path).resolve(), vars(module))

        def finder(folder: str) -> FileFinder:
            if not any(map(Path(folder).absolute().is_relative_to, (self._stage, top))):
                raise ImportError
            return FileFinder(folder, (Lenient, [".py"]))

        # First, as at home. A student's numpy.py hides nothing, since numpy is imported already.
        sys.path[:0] = map(str, self._folders)
        # Most of Python's own modules are loaded only because the grader needs them.
        for name in self.request.cells:
            path = self._stage / name
            is_module = path.suffix == ".py" and path.parent in self._folders and name != self._main
            if is_module and path.stem in sys.stdlib_module_names - _AT_START:
                sys.modules.pop(path.stem, None)
        if self.request.shared:  # the course's copy of a module wins
            sys.path.insert(0, self.request.shared)
            sys.meta_path.append(_InGivenPackages(Path(self.request.shared), self._folders))
        sys.path.append(str(work))  # for a module that their notebook writes
        sys.path_hooks.insert(0, finder)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _Written(work))

    def _run_own_file(self, path: Path, names: dict[str, Any]) -> None:
        """One that was handed in, or that their code has written."""
        is_staged = path.is_relative_to(self._stage)
        file = path.relative_to(self._stage).as_posix() if is_staged else path.name
        source = path.read_text("utf-8", "replace")
        self._look_over(source, file)
        self.run_other(source, path, file, names)

    def _look_over(self, source: str, file: str) -> None:
        self._has_handlers[file] = "except" in source
        if self.request.forbid:
            self._bans.read_imports(source, self.request.cells.get(file, ()))

    def _run_named_file(self, name: str, names: dict[str, Any]) -> None:
        """For `%run`."""
        folders = (Path(self.request.shared or self._stage), *self._folders, Path.cwd())
        paths = [folder / file for file in (name, f"{name}.py") for folder in folders]
        paths.sort(key=lambda path: not (path.parent == Path.cwd() and _is_written(path)))
        found = next((path.resolve() for path in paths if path.is_file()), None)
        if found is None:
            raise FileNotFoundError(name)
        if self.request.shared and found.is_relative_to(self.request.shared):
            exec(found.read_text("utf-8"), names)
        else:
            self._run_own_file(found, names)


def _is_written(path: Path) -> bool:
    """By the code itself, in its working folder. The modules that were put there are links."""
    return os.name == "posix" and path.is_file() and not path.is_symlink()


class _Written:
    """A module that the code has written replaces one of that name which was there before."""

    def __init__(self, work: Path) -> None:
        self._work = work

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is None and _is_written(self._work / f"{name}.py"):
            return PathFinder.find_spec(name, [str(self._work)])
        return None


class _InGivenPackages:
    """Finds a module that the student has written for one of the course's packages."""

    def __init__(self, given: Path, own_folders: list[Path]) -> None:
        self._given, self._own_folders = given, own_folders

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        packages = [Path(one) for one in path or () if Path(one).is_relative_to(self._given)]
        places = [
            str(folder / package.relative_to(self._given))
            for package in packages
            for folder in self._own_folders
        ]
        return PathFinder.find_spec(name, places)
