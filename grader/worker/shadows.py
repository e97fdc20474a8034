"""A later line such as `sum = 3` or `f = f(3)` does not undo the functions above it."""

import ast
import builtins
import contextlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

ABSENT = object()


class Shadowed(NamedTuple):
    line: int  # of the statement that took its name
    value: Any
    is_called: bool  # by a function above that line


class Shadows:
    """Watches the statements of one module, and remembers each function that one of them hides."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.hidden: dict[str, Shadowed] = {}
        self._definitions: dict[str, ast.stmt] = {}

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
            if _is_bound(node) and isinstance(node, ast.Name)
        ]
        before = {name: self.names.get(name, vars(builtins).get(name)) for name in bound}
        try:
            yield
        finally:
            for name, old in before.items():
                self._note(name, old, statement)

    def for_function(self, function: str) -> dict[str, Any]:
        """The hidden names that this function must see as they were."""
        line = self._definitions[function].lineno if function in self._definitions else 0
        return {
            name: one.value
            for name, one in self.hidden.items()
            if one.line > line and (one.is_called or name == function)
        }

    def _note(self, name: str, old: Any, statement: ast.stmt) -> None:
        new = self.names.get(name, vars(builtins).get(name, ABSENT))
        if _is_code(new) and not (new is not old and _uses_as_code(statement, name)):
            self.hidden.pop(name, None)
        elif _is_code(old):
            is_needed = any(_uses_as_code(one, name) for one in self._definitions.values())
            if (
                is_needed
                or getattr(old, "__globals__", None) is self.names
                or name in self._definitions
            ):
                self.hidden.setdefault(name, Shadowed(statement.lineno, old, is_needed))
            if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda):
                self.hidden.pop(name, None)


@contextlib.contextmanager
def restored(names: dict[str, Any], values: dict[str, Any]) -> Iterator[None]:
    later = {name: names[name] for name in values if name in names}
    names.update(values)
    try:
        yield
    finally:
        names.update(later)


def _is_bound(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _is_code(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _uses_as_code(statement: ast.stmt, name: str) -> bool:
    """Whether it calls the name, or something that belongs to it."""
    for node in ast.walk(statement):
        called = node.func if isinstance(node, ast.Call) else None
        while isinstance(called, ast.Attribute):
            called = called.value
        if isinstance(called, ast.Name) and called.id == name:
            return True
    return False
