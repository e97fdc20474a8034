"""What each top-level statement of a student's code defines, changes and needs. Nothing is run."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from grader.submissions.submission import File, Submission

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


class Step:
    """One top-level statement."""

    def __init__(self, file: str, node: ast.stmt) -> None:
        self.file, self.node = file, node

    @property
    def place(self) -> tuple[str, int]:
        return self.file, self.node.lineno

    @cached_property
    def binds(self) -> set[str]:
        return bound_by(self.node)

    @cached_property
    def uses(self) -> set[str]:
        """With the names of attributes, since `helpers.f` uses the `f` of another file."""
        nodes = list(ast.walk(self.node))
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        if isinstance(self.node, DEFINITIONS):
            names -= local_names(self.node)
        names |= {node.name for node in nodes if isinstance(node, ast.alias)}
        return names | {node.attr for node in nodes if isinstance(node, ast.Attribute)}

    @cached_property
    def touches(self) -> set[str]:
        """The names whose objects it may change when it runs or, as a function, is called."""
        touched: list[ast.expr] = []
        names = set()
        for node in ast.walk(self.node):
            if isinstance(node, ast.Global):
                names.update(node.names)
            elif isinstance(node, ast.Call):
                touched += [node.func] if isinstance(node.func, ast.Attribute) else []
                touched += node.args
            elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(
                node.ctx, ast.Load
            ):
                touched.append(node)
        return (names | set(filter(None, map(base_name, touched)))) & (self.uses | names)


class Program:
    """An exercise's file, and the student's other modules."""

    def __init__(self, submission: Submission, main: str) -> None:
        self.main = main
        own = submission.files[main].content
        self.files = {
            name: file
            for name, file in submission.files.items()
            if name == main or (name.endswith(".py") and file.content != own)
        }
        self._steps: dict[str, list[Step]] = {}

    @cached_property
    def steps(self) -> list[Step]:
        """Those of the files that it imports, directly or not, and its own."""
        return [step for name in self.used_files for step in self._steps_of(name)]

    @cached_property
    def used_files(self) -> list[str]:
        """Its own, and then those that it imports, directly or not."""
        used = [self.main]
        for name in used:
            unused = sorted(self.files.keys() - set(used))
            source = self.files[name].source
            # Most files mention no other, and so need not be parsed.
            mentioned = [other for other in unused if _module_name(other) in source]
            imported = self._imported_words(name) if mentioned else set()
            used += [other for other in mentioned if _module_name(other) in imported]
        return used

    def _steps_of(self, name: str) -> list[Step]:
        if name not in self._steps:
            self._steps[name] = [Step(name, node) for node in parse(self.files[name])]
        return self._steps[name]

    def _imported_words(self, name: str) -> set[str]:
        has_magics = "run_line_magic" in self.files[name].source
        words: set[str] = set()
        for step in self._steps_of(name):
            words.update(word for module in imported_by(step.node) for word in module.split("."))
            if has_magics and "run_line_magic" in step.uses:
                words.update(re.findall(r"\w+", ast.unparse(step.node)))
        return words

    def needed_by(self, names: Iterable[str]) -> list[Step]:
        """The statements on which these names may depend. It errs towards more."""
        wanted, found = set(names), set[Step]()
        while more := [
            one for one in self.steps if one not in found and self._changes[one] & wanted
        ]:
            found.update(more)
            wanted.update(*(one.uses for one in more))
        return [step for step in self.steps if step in found]

    @cached_property
    def _changes(self) -> dict[Step, set[str]]:
        code = {
            name
            for one in self.steps
            if isinstance(one.node, DEFINITIONS + IMPORTS)
            for name in one.binds
        }
        functions = {
            name: one
            for one in self.steps
            if isinstance(one.node, DEFINITIONS)
            for name in one.binds
        }
        changes = {}
        for step in self.steps:
            changes[step] = set(step.binds)
            if "run_line_magic" in step.uses and "'run'" in ast.unparse(step.node):
                changes[step].add("*")
            if not isinstance(step.node, DEFINITIONS):
                called = [functions[name] for name in step.uses & functions.keys()]
                changes[step] |= step.touches.union(*(one.touches for one in called)) - code
        return changes


def _module_name(path: str) -> str:
    return path.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2]


def parse(file: File) -> list[ast.stmt]:
    """Without the cells that Python cannot read."""
    lines = file.source.split("\n")
    starts = [first for first, _ in file.cells] or [1]
    statements = []
    for first, end in pairwise([*starts, len(lines) + 1]):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse("\n".join(lines[first - 1 : end - 1]))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        statements += ast.increment_lineno(tree, first - 1).body if first > 1 else tree.body
    return statements


def imported_by(statement: ast.AST) -> Iterator[str]:
    """Dotted names, with a leading dot for a relative import."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from (f"{module}.{alias.name}" for alias in node.names)


def bound_by(node: ast.AST) -> set[str]:
    """The names that it binds in the scope where it stands."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Load) else {node.id}
    if isinstance(node, ast.Lambda | ast.comprehension):
        return set()
    return set().union(*map(bound_by, ast.iter_child_nodes(node)))


def local_names(function: ast.AST) -> set[str]:
    nodes = list(ast.walk(function))
    names = {node.arg for node in nodes if isinstance(node, ast.arg)}
    names |= {
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    return names - {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def base_name(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
