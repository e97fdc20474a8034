"""The few things that a notebook's test must say differently when it runs in the judge."""

import ast
from collections.abc import Collection
from typing import Any

_CURRENT_PLOT = ("gca", "gcf", "get_fignums")


class Rewriter(ast.NodeTransformer):
    def __init__(
        self, student: str, shared: Collection[str], hidden_files: Collection[str], *, plots: bool
    ) -> None:
        """An assignment to one of the `shared` names is passed on to the student's notebook."""
        self.student, self.shared, self.hidden_files = student, shared, hidden_files
        self.plots = plots
        self._depth = 0  # of functions

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("type") as function, [_]):
                function.id = "type_of"
            case ast.Call(ast.Name("dir"), []) if not self._depth:
                return _expression(f"dir({self.student})")
            case ast.Call(ast.Name(name), []) if self._means_globals(name):
                return _expression(f"names_of({self.student})")
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        if self.plots and node.id == "plt" and isinstance(node.ctx, ast.Load):
            return _expression(f"{self.student}.plt")
        return node

    def visit_Constant(self, node: ast.Constant) -> Any:
        if isinstance(node.value, str) and node.value.removeprefix("./") in self.hidden_files:
            return _expression(f"shutil.copy(Path(__file__).parent / {node.value!r}, tmp_path)")
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        self._depth += 1
        self.generic_visit(node)
        self._depth -= 1
        return self._passed_on(node, [node.name])

    def visit_Assign(self, node: ast.Assign) -> Any:
        self.generic_visit(node)
        return self._passed_on(node, _stored(node.targets))

    def visit_Delete(self, node: ast.Delete) -> Any:
        names = [one.id for one in node.targets if isinstance(one, ast.Name)]
        return [node, *(_statement(f"del {self.student}.{name}") for name in self._shared(names))]

    def _passed_on(self, node: ast.stmt, names: list[str]) -> list[ast.stmt]:
        passing = [f"{self.student}.{name} = {name}" for name in self._shared(names)]
        return [node, *map(_statement, passing)]

    def _shared(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self.shared and not self._depth]

    def _means_globals(self, name: str) -> bool:
        return name == "globals" or (name in ("locals", "vars") and not self._depth)


def looks_at_plot(statements: list[ast.stmt]) -> bool:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return any(isinstance(node, ast.Attribute) and node.attr in _CURRENT_PLOT for node in nodes)


def _stored(targets: list[ast.expr]) -> list[str]:
    nodes = (node for target in targets for node in ast.walk(target))
    return [one.id for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store)]


def _statement(text: str) -> ast.stmt:
    return ast.parse(text).body[0]


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body
