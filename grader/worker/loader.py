"""Running a student's file one statement at a time, so that a stray line costs nothing else."""

import __future__

import ast
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from math import inf
from pathlib import Path
from types import ModuleType

from grader.wire.protocol import Load, Message, Statement

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class Loader:
    """Loads one exercise and, in the same lenient way, the student's modules that it imports."""

    def __init__(self, stage: Path, request: Load, announce: Callable[[Message], None]) -> None:
        self.stage = stage
        self.request = request
        self.announce = announce
        self.problems: list[BaseException] = []

    def load(self) -> ModuleType:
        run = self._run

        class Lenient(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                run(module, Path(self.path))

        def finder(folder: str) -> FileFinder:
            if not Path(folder).is_relative_to(self.stage):
                raise ImportError
            return FileFinder(folder, (Lenient, [".py"]))

        # First, as at home. A student's numpy.py hides nothing, since numpy is imported already.
        sys.path.insert(0, str(self.stage))
        sys.path_hooks.insert(0, finder)
        name = self.request.module
        path = str(self.stage / f"{name}.py")
        spec = spec_from_file_location(name, path, loader=Lenient(name, path))
        assert spec is not None
        module = module_from_spec(spec)
        sys.modules.setdefault(name, module)
        run(module, Path(path))
        return module

    def _run(self, module: ModuleType, path: Path) -> None:
        skipped = [line for file, line in self.request.skip if file == path.name]
        # Earlier workers ran the lines above the last skipped one, so those are safe to run.
        wary_after = max(skipped, default=inf) if self.request.definitions_only else inf
        at_exit: dict[str, object] = {}
        if self.request.cells.get(path.name):
            vars(module)["display"] = print  # which a notebook has without importing it
        for statement in self._statements(path):
            line = statement.lineno
            if line in skipped or (line > wary_after and not _defines(statement)):
                continue
            self.announce(Statement(path.name, statement.lineno))
            try:
                # Annotations stay unevaluated: one may name a library that is absent here.
                flags = __future__.annotations.compiler_flag
                code = compile(ast.Module([statement], []), str(path), "exec", flags, True)
                exec(code, vars(module))
            except MemoryError:
                raise  # what it filled may still be held, so only a new worker will do
            except BaseException as error:
                self.problems.append(error)
                if isinstance(error, SystemExit):
                    at_exit = vars(module) | at_exit
        vars(module).update(at_exit)  # a draft that was parked below an exit() replaces nothing

    def _statements(self, path: Path) -> Iterator[ast.stmt]:
        source = path.read_text("utf-8", errors="replace")
        for statement in self._parse(source, path):
            if isinstance(statement, ast.Import):  # in `import seaborn, numpy` one may be absent
                for alias in statement.names:
                    yield ast.copy_location(ast.Import([alias]), statement)
            else:
                yield statement

    def _parse(self, source: str, path: Path) -> Iterator[ast.stmt]:
        """A syntax error costs a script all its statements, and a notebook only that cell's."""
        starts = self.request.cells.get(path.name)
        if not starts:
            yield from ast.parse(source, str(path)).body
            return
        lines = source.split("\n")
        for first, end in zip(starts, (*starts[1:], len(lines) + 1), strict=True):
            cell = "\n" * (first - 1) + "\n".join(lines[first - 1 : end - 1])
            try:
                yield from ast.parse(cell, str(path)).body
            except SyntaxError as error:
                self.problems.append(error)


def _defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, DEFINITIONS)
