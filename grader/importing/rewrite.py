"""The few things that a notebook's test must say differently when it runs in the judge."""

import ast
import re
from collections.abc import Collection
from typing import Any

from grader.importing.history import STUDENT
from grader.importing.patches import Patches, modules_known

_CURRENT_PLOT = ("gca", "gcf", "get_fignums")
_FILE_NAME = re.compile(r"(\./)?[\w-]+\.(txt|[ct]sv|json|dat|log|np[yz]|png|jpg|xml|md|bin|tmp)")
_USES_A_FILE = re.compile(
    r"open|(pathlib\.)?Path|os\.(remove|path\.(exists|isfile))"
    r"|.+\.(open|save|savez|savetxt|savefig|load|loadtxt|(to|read)_(csv|json))"
)


class Rewriter(ast.NodeTransformer):
    def __init__(
        self,
        student: str,
        shared: Collection[str],
        hidden_files: Collection[str],
        scratch_files: Collection[str],
        *,
        own: Collection[str],
        plots: bool,
        student_files: Collection[str],
        offered: Collection[str],
        live: Collection[str],
        patches: Patches,
    ) -> None:
        """An assignment to one of the `shared` names is passed on to the student's notebook.

        So is one to an `offered` name, if their functions read it. A `live` name is fetched
        wherever it is read.

        The `own` names were the notebook's globals, and become the check's local variables.
        """
        self.own, self.student_files, self.offered = own, student_files, offered
        self.student, self.shared, self.hidden_files = student, shared, hidden_files
        self.scratch_files, self.plots = scratch_files, plots
        self.live, self.patches = live, patches
        self._depth = 0  # of functions

    def visit_Module(self, node: ast.Module) -> Any:
        return self.generic_visit(self.patches.visit(node))

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("type") as function, [_]):
                function.id = "type_of"
            case ast.Call(ast.Name("dir"), []) if not self._depth:
                return _expression(f"dir({self.student})")
            case ast.Call(ast.Name(name), []) if self._means_globals(name):
                return _expression(f"names_of({self.student})")
            case ast.Call(ast.Name("eval"), [text], []):
                # The text may be the student's, and so is read as a name or a value, never run.
                names = f"names_of({self.student})"
                read = f"lambda text: {names}[text] if text in {names} else ast.literal_eval(text)"
                return ast.Call(_expression(read), [text], [])
        return node

    def visit_Global(self, node: ast.Global) -> Any:
        if self._depth and all(name in self.own for name in node.names):
            return ast.Nonlocal(node.names)
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id == STUDENT:
            return _expression(self.student)
        if node.id == "__name__" and isinstance(node.ctx, ast.Load):
            return ast.Constant("__main__")  # as in any notebook
        if node.id in self.live:
            return _expression(f"{self.student}.{node.id}")
        if self.plots and node.id == "plt" and isinstance(node.ctx, ast.Load):
            return _expression(f"{self.student}.plt")
        return node

    def visit_Constant(self, node: ast.Constant) -> Any:
        if isinstance(node.value, str) and node.value.removeprefix("./") in self.hidden_files:
            return _expression(f"shutil.copy(Path(__file__).parent / {node.value!r}, tmp_path)")
        if isinstance(node.value, str) and node.value.removeprefix("./") in self.student_files:
            return _expression(f"file_of({self.student}, {node.value!r}, tmp_path)")
        if node.value in self.scratch_files:
            return _expression(f"str(tmp_path / {node.value!r})")
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Any:
        """The text between an f-string's fields is no file's name, and must stay text."""
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                part.value = self.visit(part.value)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        self._depth += 1
        self.generic_visit(node)
        self._depth -= 1
        return self._passed_on(node, [node.name])

    def visit_Assign(self, node: ast.Assign) -> Any:
        self.generic_visit(node)
        names = _stored(node.targets)
        return [*self._passed_on(node, names), *self._offered(names)]

    def visit_For(self, node: ast.For) -> Any:
        self.generic_visit(node)
        node.body[:0] = self._offered(_stored([node.target]))
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        return self._passed_on(node, [alias.asname or alias.name for alias in node.names])

    def visit_Delete(self, node: ast.Delete) -> Any:
        names = [one.id for one in node.targets if isinstance(one, ast.Name)]
        self.generic_visit(node)
        return [node, *(_statement(f"del {self.student}.{name}") for name in self._shared(names))]

    def _passed_on(self, node: ast.stmt, names: list[str]) -> list[ast.stmt]:
        passing = [f"{self.student}.{name} = {name}" for name in self._shared(names)]
        return [node, *map(_statement, passing)]

    def _offered(self, names: list[str]) -> list[ast.stmt]:
        names = [name for name in names if name in self.offered and name not in self.shared]
        values = ", ".join(f"{name}={name}" for name in dict.fromkeys(names))
        is_due = names and not self._depth
        return [_statement(f"set_globals({self.student}, {values})")] if is_due else []

    def _shared(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self.shared and not self._depth]

    def _means_globals(self, name: str) -> bool:
        return name == "globals" or (name in ("locals", "vars") and not self._depth)


def looks_at_plot(statements: list[ast.stmt]) -> bool:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return any(isinstance(node, ast.Attribute) and node.attr in _CURRENT_PLOT for node in nodes)


def submodules_used(statements: list[ast.stmt], loaded: Collection[str]) -> list[str]:
    """Such as `matplotlib.patches`, which some other import has loaded for the notebook."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    modules = modules_known(statements)
    used = set()
    for node in (node for node in nodes if isinstance(node, ast.Attribute)):
        name, _, rest = ast.unparse(node).partition(".")
        if name in modules and f"{modules[name]}.{rest}" in loaded:
            used.add(f"{modules[name]}.{rest}")
    return sorted(name for name in used if not name.startswith(("os.", "numpy.")))


def runs_text(code: str) -> bool:
    """Whether it runs text as Python. That may be a student's, and the judge is unconfined."""
    nodes = ast.walk(ast.parse(code))
    return any(isinstance(node, ast.Name) and node.id in ("eval", "exec") for node in nodes)


def files_opened(statements: list[ast.stmt]) -> set[str]:
    """The names of files in this code, if it reads or writes any file itself."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    called = [ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)]
    if not any(map(_USES_A_FILE.fullmatch, called)):
        return set()
    texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return {text for text in texts if isinstance(text, str) and _FILE_NAME.fullmatch(text)}


def _stored(targets: list[ast.expr]) -> list[str]:
    nodes = (node for target in targets for node in ast.walk(target))
    return [one.id for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)]


def _statement(text: str) -> ast.stmt:
    return ast.parse(text).body[0]


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body
