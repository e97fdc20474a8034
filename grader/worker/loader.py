"""Running a student's file one statement at a time, so that a stray line costs nothing else."""

import __future__

import ast
import builtins
import contextlib
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.wire.protocol import Load, Loan, Message, Statement
from grader.worker import environment, gallery
from grader.worker.shadows import Shadows
from grader.worker.shell import Shell

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class Loader:
    """Loads one exercise and, in the same lenient way, the student's modules that it imports."""

    borrow: Callable[[int, Loan, Any], Any]

    def __init__(self, stage: Path, request: Load, announce: Callable[[Message], None]) -> None:
        self.stage = stage
        self.request = request
        self.announce = announce
        self.problems: list[tuple[Statement, BaseException]] = []
        self.module = ModuleType(request.module)
        self.shadows = Shadows(vars(self.module))
        home = stage / request.folder
        # Imports are tried beside the file, and then in each folder above it.
        self._folders = [one for one in (home, *home.parents) if one.is_relative_to(stage)]

    def begin(self) -> None:
        """Raises SyntaxError for a script that Python cannot read."""
        run = self._run

        class Lenient(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                run(Path(self.path), Shadows(vars(module)))

        def finder(folder: str) -> FileFinder:
            if not Path(folder).is_relative_to(self.stage):
                raise ImportError
            return FileFinder(folder, (Lenient, [".py"]))

        # First, as at home. A student's numpy.py hides nothing, since numpy is imported already.
        sys.path[:0] = map(str, self._folders)
        if self.request.shared:  # the course's copy of a module wins
            sys.path.insert(0, self.request.shared)
        sys.path.append(str(Path.cwd()))  # for a module that their notebook writes
        sys.path_hooks.insert(0, finder)
        shell = Shell(self._run_named_file)
        vars(builtins).update(get_ipython=lambda: shell, display=print)
        name = self.request.module
        self.module.__file__ = str(Path.cwd() / f"{name}.py")  # beside its data
        self.module.__package__ = self.request.folder.replace("/", ".")
        sys.modules.setdefault(name, self.module)
        self._steps = self._stepwise(self.stage / f"{name}.py", self.shadows)
        self._next_line = next(self._steps, None)

    def advance(self, until: int) -> None:
        while self._next_line is not None and self._next_line < until:
            self._next_line = next(self._steps, None)

    def _run_named_file(self, name: str, names: dict[str, Any]) -> None:
        """For `%run`."""
        paths = [
            folder / name
            for folder in (Path(self.request.shared or self.stage), *self._folders, Path.cwd())
        ]
        paths += [path.with_name(f"{path.name}.py") for path in paths]
        found = next((path.resolve() for path in paths if path.is_file()), None)
        if found is None:
            raise FileNotFoundError(name)
        if found.is_relative_to(self.stage):
            self._run(found, Shadows(names))
        else:
            exec(found.read_text("utf-8"), names)

    def _run(self, path: Path, shadows: Shadows) -> None:
        for _ in self._stepwise(path, shadows):
            pass

    def _stepwise(self, path: Path, shadows: Shadows) -> Iterator[int]:
        """Pauses before each statement, with its line."""
        file, names = path.relative_to(self.stage).as_posix(), shadows.names
        is_main = shadows is self.shadows
        others = self.request.others if is_main else None
        cells = list(self.request.cells.get(file, ())) if is_main else []
        flags = 0
        at_exit: dict[str, object] = {}
        own: dict[str, object] | None = None
        for statement in self._statements(path, file):
            yield statement.lineno
            place = Statement(file, statement.lineno)
            if cells and cells[0] <= statement.lineno:
                cells = [first for first in cells if first > statement.lineno]
                environment.begin_cell(self.request.seed)
            if others and own is None and statement.lineno >= others[0]:
                own = dict(names)
            if others and own and statement.lineno > others[1]:
                names.update(own)
                own = {}
            if place in self.request.skip:
                self._take_loans(place, names)
                continue
            if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
                flags = LAZY_ANNOTATIONS if "annotations" in ast.unparse(statement) else flags
            self.announce(place)
            if is_main and self.request.keeps_figures:
                gallery.watch(statement.lineno)
            try:
                with shadows.watching(statement):
                    _execute(statement, path, flags, names)
            except MemoryError:
                raise  # what it filled may still be held, so only a new worker will do
            except BaseException as error:
                self.problems.append((place, error))
                if isinstance(error, SystemExit):
                    at_exit = names | at_exit
            if isinstance(statement, ast.Import | ast.ImportFrom):
                module = getattr(statement, "module", None) or statement.names[0].name
                environment.imported(module.partition(".")[0])
            self._take_loans(place, names)
            if is_main:
                names.update(
                    {name: value for name, value in self.request.pinned.items() if name in names}
                )
        names.update(own or {})
        names.update(at_exit)  # a draft that was parked below an exit() replaces nothing

    def _take_loans(self, place: Statement, names: dict[str, Any]) -> None:
        for number, loan in enumerate(self.request.loans):
            if loan.after == place:
                with contextlib.suppress(Exception):  # the reference may have no such name
                    names[loan.name] = self.borrow(number, loan, names.get(loan.name))

    def _statements(self, path: Path, file: str) -> Iterator[ast.stmt]:
        for statement in self._parse(path, file):
            if isinstance(statement, ast.Import):  # in `import seaborn, numpy` one may be absent
                for alias in statement.names:
                    yield ast.copy_location(ast.Import([alias]), statement)
            else:
                yield statement

    def _parse(self, path: Path, file: str) -> Iterator[ast.stmt]:
        """A syntax error costs a script all its statements, and a notebook only that cell's."""
        source = path.read_text("utf-8", errors="replace")
        starts = self.request.cells.get(file)
        if not starts:
            yield from ast.parse(source, str(path)).body
            return
        lines = source.split("\n")
        for first, end in zip(starts, (*starts[1:], len(lines) + 1), strict=True):
            cell = "\n" * (first - 1) + "\n".join(lines[first - 1 : end - 1])
            try:
                yield from ast.parse(cell, str(path)).body
            except SyntaxError as error:
                self.problems.append((Statement(file, first), error))


def _execute(statement: ast.stmt, path: Path, flags: int, names: dict[str, Any]) -> None:
    module = ast.Module([statement], [])
    try:
        exec(compile(module, str(path), "exec", flags, True), names)
    except (NameError, AttributeError, TypeError):
        if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
            raise
        # An annotation may name a library that is absent here, which the function does not need.
        exec(compile(module, str(path), "exec", LAZY_ANNOTATIONS, True), names)
