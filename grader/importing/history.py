"""The statements that lie above each test, and which of them the judge can run for itself.

A test must not take its tools from the student's notebook, where they could be anything. So it
gets its own copy of what the instructor wrote, and from the student only the answers.
"""

import ast
import contextlib
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from grader.course.exercise import read_source
from grader.importing.master import Master, Test
from grader.judge.suite import chapter
from grader.submissions.magics import as_python
from grader.submissions.reads import IMPORTS
from grader.submissions.steps import Step
from grader.wire.source import statements

Origin = Literal["given", "answer", "visible test", "hidden test"]

_RUN = re.compile(r"run_line_magic\('run', '(?:-\w+ +)*([^' ]+)")
_NOSE = re.compile(r"(?m)^(\s*from )nose\.tools( import)")


class MasterStep(Step):
    def __init__(self, node: ast.stmt, cell: int, origin: Origin) -> None:
        super().__init__("", node)
        self.cell, self.origin = cell, origin

    @property
    def is_code(self) -> bool:
        """An import or a definition, and so no data."""
        is_lambda = isinstance(self.node, ast.Assign) and isinstance(self.node.value, ast.Lambda)
        return self.is_import or is_lambda or self.is_definition

    @property
    def changed(self) -> set[str]:
        """The names whose objects it is meant to change, as `x[0] = 1` and `x.sort()` are."""
        if self.is_code or isinstance(self.node, ast.Assert):
            return set()
        if self.origin.endswith("test"):  # any method may draw from a generator
            return self.changes.sure | self.receivers
        return self.changes.sure | (self.changes.unsure & self.receivers)


class History:
    def __init__(self, master: Master) -> None:
        self._folder = master.path.parent.resolve()
        self.pinned = master.pinned
        self.steps: list[MasterStep] = []
        self.unavailable: dict[str, int] = {}  # imports that fail here, each with its cell
        with np.printoptions() as usual:
            for cell in master.cells:
                if cell.is_code and cell.solved:
                    origin: Origin = "answer" if cell.is_answer else "given"
                    self._add(cell.solved, cell.number, "visible test" if cell.is_test else origin)
            now: dict[str, Any] = dict(np.get_printoptions())
        # Importing a package, such as datascience, may change how arrays are shown.
        self.printing = {key: now[key] for key, value in usual.items() if value != now[key]}
        for test in master.tests:
            if test.hidden and master.tests_share_names:
                self._add(test.source, test.number, "hidden test")
        self.steps.sort(key=lambda step: step.cell)

    def above(self, test: Test) -> list[MasterStep]:
        """A public test is told nothing of hidden ones."""
        steps = [step for step in self.steps if step.cell < test.number]
        if not test.hidden:
            return [step for step in steps if step.origin != "hidden test"]
        whole = {step.cell for step in steps if step.origin == "hidden test"}
        return [one for one in steps if one.origin != "visible test" or one.cell not in whole]

    def statements(self, source: str, cell: int) -> Iterator[ast.stmt]:
        """Without magics, with `%run` files read in, and with one name to each import."""
        found = statements(python_of(source))
        for node in (_Unquoter().visit(one) for one in found if isinstance(one, ast.stmt)):
            text = ast.unparse(node)
            if isinstance(node, IMPORTS):
                yield from self._each_name(node, cell)
            elif "get_ipython()" not in text:
                yield node
            elif (run := _RUN.search(text)) and (self._folder / run[1]).is_file():
                script = read_source(self._folder / run[1])
                yield from self.statements(script.replace("%run", "# %run"), cell)

    @cached_property
    def globals_of_answers(self) -> set[str]:
        """The notebook's names that the solution's functions read."""
        return set[str]().union(*(s.reads.later for s in self.steps if s.origin == "answer"))

    def _add(self, source: str, cell: int, origin: Origin) -> None:
        for node in self.statements(source, cell):
            step = MasterStep(node, cell, origin)
            if origin == "given" and step.binds & self.pinned.keys():
                step.origin = "answer"  # the master's value is secret, and may not be the one used
            self.steps.append(step)

    def _each_name(self, node: ast.Import | ast.ImportFrom, cell: int) -> Iterator[ast.stmt]:
        for alias in node.names:
            single = _importing(node, alias)
            names = _run_import(ast.unparse(single), self._folder)
            if names is None:
                self.unavailable.setdefault(ast.unparse(single), cell)
            elif alias.name == "*":
                yield from (_importing(node, ast.alias(name)) for name in names)
            elif "__future__" not in ast.unparse(single):
                yield single


class _Unquoter(ast.NodeTransformer):
    """Code that stands in quotes, for `eval`, becomes code, so its names can be seen."""

    def visit_Call(self, node: ast.Call) -> Any:
        match node:
            case ast.Call(ast.Name("eval"), [ast.Constant(str(text))], []):
                with contextlib.suppress(SyntaxError):
                    return ast.parse(text.strip(), mode="eval").body
        return self.generic_visit(node)


def python_of(source: str) -> str:
    """nose no longer runs, so its helpers come from a module of ours."""
    python = "\n".join(as_python(_without_stray_indent(source)))
    return _NOSE.sub(r"\1grader.compare.nose\2", python)


def _without_stray_indent(source: str) -> str:
    """Jupyter forgave an indented first line, by taking as much from each line that had it."""
    indent = re.match(r"\n*([ \t]+)[^\s#]", source)
    return re.sub(f"(?m)^{indent[1]}", "", source) if indent else source


def _importing(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> ast.stmt:
    if isinstance(node, ast.Import):
        return ast.copy_location(ast.Import([alias]), node)
    return ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node)


def _run_import(statement: str, folder: Path) -> list[str] | None:
    """The names that it binds, or None if it fails."""
    names: dict[str, Any] = {}
    with contextlib.suppress(Exception), chapter.inside((folder,)):
        exec(statement, names)
        return [name for name in names if not name.startswith("__")]
    return None
