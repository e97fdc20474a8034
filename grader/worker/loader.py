"""Running a file one statement at a time, so that a stray line costs nothing else.

It is the only way in which the grader runs an answer: a student's, or the course's own.
"""

import __future__

import ast
import contextlib
import inspect
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from grader.wire.protocol import Load, Loan, Statement
from grader.wire.source import builds_on, statements, typed_in
from grader.worker import environment, gallery, outputs
from grader.worker.opened import Opened
from grader.worker.shadows import Shadows

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class Loader:
    """On its own it runs trusted code. A worker overrides the two methods at the end."""

    def __init__(self, request: Load) -> None:
        self.request = request
        self.problems: list[tuple[Statement, BaseException]] = []
        self._main = f"{request.module}.py"
        self.is_notebook = bool(request.cells.get(self._main))
        self.module = ModuleType("__main__" if self.is_notebook else request.module)
        self.shadows = Shadows(vars(self.module))
        self._first_line = 0  # those above it were run before this process was made

    def resume(self, opened: Opened) -> None:
        """Before `begin`, for a file that starts with those very lines."""
        self.module, self.shadows, self._first_line = opened.module, opened.shadows, opened.until

    def begin(self, source: str, path: Path) -> None:
        """Raises SyntaxError for a script that Python cannot read."""
        vars(self.module).update(evaluated(self.request.dealt))
        self._steps = self._stepwise(source, path, self._main, self.shadows)
        self._next_line = next(self._steps, None)

    def advance(self, until: int) -> None:
        """Run the statements that start above this line."""
        while self._next_line is not None and self._next_line < until:
            self._next_line = next(self._steps, None)

    def run_other(self, source: str, path: Path, file: str, names: dict[str, Any]) -> None:
        """Another of the student's files, which the exercise's file imports or runs."""
        for _ in self._stepwise(source, path, file, Shadows(names)):
            pass

    def _stepwise(self, source: str, path: Path, file: str, shadows: Shadows) -> Iterator[int]:
        """Pauses before each statement, with its line."""
        request, names, is_main = self.request, shadows.names, shadows is self.shadows
        cells = request.cells.get(file, ())
        unbegun = list(cells) if is_main else []
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if cells else 0
        failed: dict[str, BaseException] = {}  # the names that this cell could not set, and why
        at_exit: dict[str, object] = {}
        untyped = dict(request.dealt) if is_main else {}  # a later `n = 0` is the student's own
        shown = _lines_that_show(source, cells) if is_main and request.is_exhibited else set()
        for statement in statements(source, cells, str(path)):
            if isinstance(statement, SyntaxError):
                if not cells:  # a script loses all its statements, and a notebook only one cell's
                    raise statement
                self.problems.append((Statement(file, statement.lineno or 1), statement))
                continue
            line = statement.lineno
            if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
                flags |= LAZY_ANNOTATIONS if "annotations" in ast.unparse(statement) else 0
            if is_main and line < self._first_line:
                continue
            yield line
            if unbegun and unbegun[0] <= line:
                unbegun = [first for first in unbegun if first > line]
                environment.begin_cell(request.seed)
                failed = {}
            place = Statement(file, line)
            if is_main and request.is_exhibited:
                gallery.watch(line)
            if place not in request.skip:
                # It must not go on with a value that some earlier cell has left behind.
                stale = failed.keys() & names.keys() & _names(statement, ast.Load) if failed else ()
                error = (
                    failed[min(stale)]
                    if stale
                    else self._run(statement, place, path, flags, shadows, line in shown)
                )
                if error:
                    self.problems.append((place, error))
                if cells and is_main and (error or failed):
                    stored = _names(statement, ast.Store)
                    failed = {name: why for name, why in failed.items() if name not in stored}
                    failed |= dict.fromkeys(stored, error) if error else {}
                if isinstance(error, SystemExit) and not cells:
                    at_exit = names | at_exit
            self._take_loans(place, names)
            if is_main:
                names.update({name: request.pinned[name] for name in request.pinned.keys() & names})
                self._keep_dealt(statement, untyped, names)
        names.update(at_exit)  # a draft that was parked below an exit() replaces nothing

    def _run(
        self,
        statement: ast.stmt,
        place: Statement,
        path: Path,
        flags: int,
        shadows: Shadows,
        shows_value: bool,
    ) -> BaseException | None:
        """Returns what it raised."""
        is_heard = self.request.is_exhibited and shadows is self.shadows
        hearing = outputs.listening(place.line) if is_heard else contextlib.nullcontext()
        try:
            with hearing, self.running(statement, place) as tree, shadows.watching(statement):
                if shows_value and isinstance(last := tree.body[-1], ast.Expr):
                    outputs.displayed(
                        _execute(ast.Expression(last.value), path, flags, shadows.names)
                    )
                else:
                    _execute(tree, path, flags, shadows.names)
        except MemoryError:
            raise  # what it filled may still be held, so only a new worker will do
        except BaseException as error:
            return error
        if isinstance(statement, ast.Import | ast.ImportFrom):
            module = getattr(statement, "module", None) or statement.names[0].name
            environment.imported(module.partition(".")[0])
        return None

    def _keep_dealt(
        self, statement: ast.stmt, unset: dict[str, str], names: dict[str, Any]
    ) -> None:
        """The first line that sets one of a variant's values cannot type in another."""
        for name in _names(statement, ast.Store) & unset.keys() if unset else ():
            dealt = unset.pop(name)
            if name in typed_in(statement) and not builds_on(statement, dealt):
                [value] = evaluated({name: dealt}).values()
                names[name] = _as_they_hold_it(value, names.get(name))

    def _take_loans(self, place: Statement, names: dict[str, Any]) -> None:
        for number, loan in enumerate(self.request.loans):
            if place in loan.after:
                with contextlib.suppress(Exception):  # the reference may have no such name
                    names[loan.name] = self.borrow(number, loan, names.get(loan.name))

    @contextlib.contextmanager
    def running(self, statement: ast.stmt, place: Statement) -> Iterator[ast.Module]:
        """Yields the code to run for a statement."""
        yield ast.Module([statement], [])

    def borrow(self, number: int, loan: Loan, own: Any) -> Any:
        """What stands in for the student's own value of a name."""
        raise NotImplementedError


def _as_they_hold_it(value: Any, own: Any) -> Any:
    """A student may write a variant's value as floats, as a list or an array, and may sort it."""
    with contextlib.suppress(TypeError, ValueError):
        if isinstance(own, float | list | np.ndarray) and np.array_equal(own, value):
            return own
        if isinstance(own, list | np.ndarray) and sorted(own) == sorted(value):
            return own
    if isinstance(own, np.ndarray) and isinstance(value, list):
        return np.array(value)
    return value.tolist() if isinstance(own, list) and isinstance(value, np.ndarray) else value


def evaluated(expressions: Mapping[str, str]) -> dict[str, Any]:
    """New copies of a variant's values. The grader itself has written these expressions."""
    return {name: eval(text, {"np": np}) for name, text in expressions.items()}


def _names(statement: ast.stmt, use: type[ast.expr_context]) -> set[str]:
    """Those that it reads, or sets, but for its loops' own. A definition does neither yet."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return set()
    nodes = list(ast.walk(statement))
    loops = [node.target for node in nodes if isinstance(node, ast.For | ast.comprehension)]
    own = {getattr(node, "id", "") for target in loops for node in ast.walk(target)}
    return {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is use} - own


def _lines_that_show(source: str, cells: Sequence[int]) -> set[int]:
    """Jupyter shows the value of a cell's last statement."""
    found = (one.lineno for one in statements(source, cells) if isinstance(one, ast.stmt))
    return set({bisect_right(cells, line): line for line in found}.values()) if cells else set()


def _execute(
    tree: ast.Module | ast.Expression, path: Path, flags: int, names: dict[str, Any]
) -> Any:
    """Returns an expression's value."""
    try:
        code = compile(
            tree, str(path), "exec" if isinstance(tree, ast.Module) else "eval", flags, True
        )
        value = eval(code, names)
    except (NameError, AttributeError, TypeError):
        if isinstance(tree, ast.Expression) or not isinstance(
            tree.body[0], ast.FunctionDef | ast.ClassDef
        ):
            raise
        # An annotation may name a library that is absent here, which the function does not need.
        exec(compile(tree, str(path), "exec", LAZY_ANNOTATIONS, True), names)
        return None
    is_awaitable = code.co_flags & inspect.CO_COROUTINE
    return _event_loop().run_until_complete(value) if is_awaitable else value


@cache
def _event_loop() -> Any:
    """One for all cells, since a task that one starts may be awaited in another."""
    import asyncio

    return asyncio.new_event_loop()
