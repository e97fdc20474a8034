"""The statements that lie above each test, and which of them the judge can run for itself.

A test must not take its tools from the student's notebook, where they could be anything. So it
gets its own copy of the instructor's imports and functions, and from the student only data.
"""

import ast
import contextlib
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from grader.course.exercise import read_source
from grader.importing.master import Master, Test
from grader.importing.probe import Probe
from grader.submissions.magics import as_python
from grader.submissions.notebook import is_run
from grader.submissions.reads import IMPORTS
from grader.submissions.steps import Step
from grader.wire.source import statements

Origin = Literal["given", "answer", "visible test", "hidden test"]

# What a test may use without setting it. They are the fixtures of any check.
FIXTURES = ("student", "reference", "rng", "replace_data")
# How the translation names the first of them, whatever the notebook calls `student`.
STUDENT = "__student__"

_ON_THE_PATH = re.compile(r"""\bpath\.(?:append|insert)\([^"'\n]*["']([^"'\n]+)["']""")
_NAME_ON_THE_PATH = re.compile(r"\bpath\.(?:append\(|insert\(\d+, *)(\w+)\)")
_RUN = re.compile(r"run_line_magic\('run', '(?:-\w+ +)*([^' ]+)")
_CLASS = re.compile(r"(?m)^class +(\w+)")
_NOSE = re.compile(r"(?m)^(\s*from )nose\.tools( import)")


class MasterStep(Step):
    def __init__(self, node: ast.stmt, cell: int, origin: Origin) -> None:
        super().__init__("", node)
        self.cell, self.origin = cell, origin
        self.is_withheld = False  # an import that students must write, so a part of the answer
        self.classes = {node.name} if isinstance(node, ast.ClassDef) else set[str]()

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
    def __init__(
        self,
        master: Master,
        probe: Probe,
        student_modules: Collection[str],
        given_files: Mapping[str, Path],
        *,
        is_native: bool,
    ) -> None:
        """A master `is_native` if it was written for this grader."""
        self._master, self._is_native = master, is_native
        self._given_classes = _classes_by_module(given_files)
        self._folder = master.path.parent.resolve()
        self._probe, self._student_modules = probe, student_modules
        self.pinned, self.shares_names = master.pinned, master.tests_share_names
        self.steps: list[MasterStep] = []
        self.unavailable: dict[str, int] = {}  # imports that fail here, each with its cell
        for cell in master.cells:
            if is_run(cell.original) and cell.solved:
                origin: Origin = "answer" if cell.is_answer else "given"
                self._add(cell.solved, cell.number, "visible test" if cell.is_test else origin)
        for cell in (one for one in master.cells if one.is_code and one.stub != one.solved):
            given = {ast.unparse(node) for node in self.statements(cell.stub or "", cell.number)}
            for step in (one for one in self.steps if one.cell == cell.number):
                if step.origin == "given" and step.text not in given:  # as a `# SEED` line
                    step.origin = "answer"
        shown = "\n".join(cell.stub or "" for cell in master.cells if cell.is_code)
        for step in self.steps:
            if step.origin == "answer" and isinstance(step.node, ast.ImportFrom):
                step.is_withheld = not _is_imported(step.node, shown)
        for test in (test for test in master.tests if self._runs_their_file(test.source)):
            raise master.error(test.number, "a test cannot `%run` a student's file. Import it.")
        self.printing = probe.printing()
        shared = [test for test in master.tests if test.hidden and master.tests_share_names]
        for test in (*shared, *master.helpers):
            self._add(test.source, test.number, "hidden test")
        self.steps.sort(key=lambda step: step.cell)
        self.loaded_modules = probe.loaded_modules()

    def above(self, test: Test) -> list[MasterStep]:
        """A public test is told nothing of hidden ones."""
        steps = [
            step
            for step in self.steps
            if step.cell < test.number or (step.cell == test.number and "test" not in step.origin)
        ]
        if not test.hidden:
            return [step for step in steps if step.origin != "hidden test"]
        whole = {step.cell for step in steps if step.origin == "hidden test"}
        return [one for one in steps if one.origin != "visible test" or one.cell not in whole]

    def question_above(self, cell: int) -> str:
        """That of the last test at or above this cell."""
        tests = (*self._master.tests, *self._master.helpers)
        above = [(test.number, test.question) for test in tests if test.number <= cell]
        return max(above, default=(0, ""))[1]

    def fixtures_in_spite_of_answers(self, test: Test) -> set[str]:
        """A solution may make an `rng` for itself, which students are not asked to make."""
        cells = self._master.cells
        if self._is_native:
            cells = [cell for cell in cells if cell.question == test.question]
        told = set(re.findall(r"\w+", " ".join(cell.stub or "" for cell in cells)))
        others = (step for step in self.above(test) if step.origin != "answer")
        return set(FIXTURES[1:]).difference(told, *(step.binds for step in others))

    def statements(self, source: str, cell: int) -> Iterator[ast.stmt]:
        """Without magics, with `%run` files read in, and with one name to each import."""
        theirs = _StudentImports(self._student_modules)
        for node in self._statements(source, cell):
            yield from theirs.visit(ast.Module([node], [])).body

    def _statements(self, source: str, cell: int) -> Iterator[ast.stmt]:
        found = statements(python_of(source))
        for node in (_Unquoter().visit(one) for one in found if isinstance(one, ast.stmt)):
            text = ast.unparse(node)
            if text.startswith(("sys.path.", "from grader.master")):  # a check has its own
                continue
            if isinstance(node, IMPORTS):
                yield from self._each_name(node, cell)
            elif "get_ipython()" not in text:
                yield node
            elif hasattr(node, "body"):
                yield _WithoutShell().visit(node)
            elif (run := _RUN.search(text)) and (self._folder / run[1]).is_file():
                script = read_source(self._folder / run[1])
                yield from self._statements(script.replace("%run", "# %run"), cell)

    @cached_property
    def globals_of_answers(self) -> set[str]:
        """The notebook's names that the solution's functions read."""
        return set[str]().union(*(s.reads.later for s in self.steps if s.origin == "answer"))

    @cached_property
    def given_variables(self) -> set[str]:
        steps = (step for step in self.steps if step.origin == "given" and not step.is_code)
        return set[str]().union(*(step.binds for step in steps))

    def _add(self, source: str, cell: int, origin: Origin) -> None:
        if self._runs_their_file(source):
            origin = "answer"
        for node in self.statements(source, cell):
            step = MasterStep(node, cell, origin)
            if origin == "given" and step.binds & self.pinned.keys():
                step.origin = "answer"  # the master's value is secret, and may not be the one used
            if isinstance(node, IMPORTS):
                step.classes = self._classes_behind(node)
            self.steps.append(step)

    def _classes_behind(self, node: ast.Import | ast.ImportFrom) -> set[str]:
        """The names of those classes of the course's modules that an import makes usable."""
        [alias] = node.names
        package = (getattr(node, "module", None) or alias.name).partition(".")[0]
        classes = self._given_classes.get(package, set())
        if alias.name in classes:
            return {alias.asname or alias.name}
        is_module = isinstance(node, ast.Import) or alias.name in self._given_classes
        return classes if is_module else set()

    def _runs_their_file(self, source: str) -> bool:
        """What the instructor's copy of it defines is the solution."""
        paths = (PurePosixPath(path) for path in _RUN.findall(python_of(source)))
        return any(
            ".".join(path.with_suffix("").parts) in self._student_modules
            for path in paths
            if path.name
        )

    def _each_name(self, node: ast.Import | ast.ImportFrom, cell: int) -> Iterator[ast.stmt]:
        for alias in node.names:
            single = _importing(node, alias)
            module = getattr(node, "module", alias.name)
            if module in self._student_modules and alias.name != "*":  # an answer may write it
                yield single
                continue
            names = self._probe.names(ast.unparse(single))
            if names is None:
                self.unavailable.setdefault(ast.unparse(single), cell)
            elif alias.name == "*":
                yield from (_importing(node, ast.alias(name)) for name in names)
            elif "__future__" not in ast.unparse(single):
                yield single


class _WithoutShell(ast.NodeTransformer):
    """A magic or a shell line inside a block does nothing, and the rest of the block stays."""

    def visit(self, node: ast.AST) -> Any:
        is_simple = isinstance(node, ast.stmt) and not hasattr(node, "body")
        if is_simple and "get_ipython()" in ast.unparse(node):
            return ast.copy_location(ast.Pass(), node)
        return self.generic_visit(node)


class _Unquoter(ast.NodeTransformer):
    """Code that stands in quotes, for `eval`, becomes code, so its names can be seen."""

    def visit_Call(self, node: ast.Call) -> Any:
        match node:
            case ast.Call(ast.Name("eval"), [ast.Constant(str(text))], []):
                with contextlib.suppress(SyntaxError):
                    return ast.parse(text.strip(), mode="eval").body
        return self.generic_visit(node)


class _StudentImports(ast.NodeTransformer):
    """A module that students write is run by their worker, and never by the judge."""

    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules

    def visit_Import(self, node: ast.Import) -> Any:
        return [
            self._fetching(node, alias, alias.name, "")
            if alias.name in self._modules
            else _importing(node, alias)
            for alias in node.names
        ]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        if node.module and node.module in self._modules:
            return [self._fetching(node, one, node.module, f".{one.name}") for one in node.names]
        if not any(f"{node.module}.{alias.name}" in self._modules for alias in node.names):
            return node
        return [
            self._fetching(node, alias, whole, "")
            if (whole := f"{node.module}.{alias.name}") in self._modules
            else _importing(node, alias)
            for alias in node.names
        ]

    def _fetching(self, node: ast.stmt, alias: ast.alias, module: str, part: str) -> ast.stmt:
        name = (alias.asname or alias.name).replace(".", "_")
        [fetching] = ast.parse(f"{name} = module_of({STUDENT}, {module!r}){part}").body
        for inner in ast.walk(fetching):
            ast.copy_location(inner, node)
        return fetching


def _classes_by_module(files: Mapping[str, Path]) -> dict[str, set[str]]:
    """Each module's classes count for every package above it too."""
    found: dict[str, set[str]] = {}
    for name, file in files.items():
        if name.endswith(".py"):
            for module in PurePosixPath(name).with_suffix("").parts:
                found.setdefault(module, set()).update(_CLASS.findall(read_source(file)))
    return found


def _is_imported(node: ast.ImportFrom, source: str) -> bool:
    [alias] = node.names
    names = rf"(?:\*|[^\n(]*\b{alias.name}\b|\([^)]*\b{alias.name}\b)"
    return bool(re.search(rf"from +{re.escape(node.module or '')} +import +{names}", source))


def import_folders(master: Master) -> list[str]:
    """Those that its cells put on the import path, from the master's own folder."""
    sources = [cell.solved or "" for cell in master.cells if cell.is_code]
    sources += [test.source for test in master.tests]
    text = "\n".join(sources)
    named = dict.fromkeys(_ON_THE_PATH.findall(text))
    for variable in _NAME_ON_THE_PATH.findall(text):
        named |= dict.fromkeys(re.findall(rf"""\b{variable} *= *["']([^"'\n]+)["']""", text))
    return [name for name in named if "\0" not in name and (master.path.parent / name).is_dir()]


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
