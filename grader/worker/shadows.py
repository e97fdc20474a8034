"""A later line such as `sum = 3` or `f = f(3)` does not undo the functions above it.

A call is first made as Python would make it. Only if that fails is it made with those names put
back.
"""

import ast
import builtins
import contextlib
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any


class Shadows:
    """Watches the statements of one module, and remembers the code that any of them hides."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.hidden: dict[str, Any] = {}  # functions and modules, by the names that they had
        self._definitions: dict[str, ast.stmt] = {}
        self._above: dict[str, set[ast.stmt]] = {}  # the definitions made before each was hidden

    @contextlib.contextmanager
    def watching(self, statement: ast.stmt) -> Iterator[None]:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            self._definitions[statement.name] = statement
            self.hidden.pop(statement.name, None)
            yield
            return
        bound = [
            node.id
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
        ]
        if any(isinstance(node, ast.Lambda) for node in ast.walk(statement)):
            self._definitions |= {f"{name} = lambda": statement for name in bound}
        before = {name: self._meaning(name) for name in bound}
        try:
            yield
        finally:
            for name, old in before.items():
                self._note(name, old, statement)

    @property
    def own_functions(self) -> dict[str, Any]:
        """Those of the hidden ones that the module itself defined."""
        return {
            name: value
            for name, value in self.hidden.items()
            if name in self._definitions or getattr(value, "__globals__", None) is self.names
        }

    @property
    def needed(self) -> dict[str, Any]:
        """Those of the hidden ones that the functions above them use as code."""
        return {
            name: value
            for name, value in self.hidden.items()
            if any(
                node in self._above[name] and _uses_as(value, name, node)
                for node in self._definitions.values()
            )
        }

    @contextlib.contextmanager
    def put_back(self) -> Iterator[None]:
        needed = self.needed
        later = {name: self.names[name] for name in needed if name in self.names}
        self.names.update(needed)
        try:
            yield
        finally:
            self.names.update(later)

    def _meaning(self, name: str) -> Any:
        return self.names.get(name, vars(builtins).get(name))

    def _note(self, name: str, old: Any, statement: ast.stmt) -> None:
        new = self._meaning(name)
        is_own_result = isinstance(old, FunctionType | type) and _is_result_of(name, statement)
        if _is_code(new) and not is_own_result:
            self.hidden.pop(name, None)
        elif _is_code(old):
            self.hidden.setdefault(name, old)
            self._above[name] = set(self._definitions.values())


def _is_code(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _is_result_of(name: str, statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=ast.Call(ast.Name(called))):
            return called == name
    return False


def _uses_as(value: Any, name: str, definition: ast.stmt) -> bool:
    """Whether the definition calls the name, hands it to a call, or looks inside a module."""
    uses: list[ast.expr] = []
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute) and isinstance(value, ModuleType):
            uses.append(node.value)
        elif isinstance(node, ast.Call) and not isinstance(value, ModuleType):
            uses += [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
    return any(isinstance(use, ast.Name) and use.id == name for use in uses)
