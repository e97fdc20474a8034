"""What a test does to a library, it does to the one that the student's code has."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from grader.importing.history import STUDENT

# The judge passes these on by itself, since it sees the test capture or supply them.
_PASSED_ON = re.compile(r"sys\.|builtins\.(?:input|print)$|matplotlib.*\.(?:show|rcParams)$")
_FOR_TESTS = ("grader", "unittest", "nose", "mock", "pytest")


class Patches(ast.NodeTransformer):
    def __init__(self, modules: Mapping[str, str]) -> None:
        """`modules` has the full name of each that the test knows by a name."""
        self._modules = modules

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            node.value = self._theirs(self._full_name(node.value), node.attr) or node.value
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        called = ast.unparse(node.func)
        match node.args:
            case [ast.Constant(str(target)), *rest] if called.split(".")[-1] == "patch":
                owner, _, name = target.rpartition(".")
                if theirs := self._theirs(owner, name):
                    node.func = ast.Attribute(node.func, "object", ast.Load())
                    node.args = [theirs, ast.Constant(name), *rest]
            case [ast.Name(target), *rest] if called.split(".")[-1] == "patch":
                parts = f"{target}.rpartition('.')"
                texts = (f"library_of({STUDENT}, {parts}[0])", f"{parts}[2]")
                node.func = ast.Attribute(node.func, "object", ast.Load())
                node.args = [*(ast.parse(text, mode="eval").body for text in texts), *rest]
            case [module, *_] if called.endswith("patch.multiple") and node.keywords:
                owner = (
                    str(module.value)
                    if isinstance(module, ast.Constant)
                    else self._full_name(module)
                )
                node.args[0] = self._theirs(owner, node.keywords[0].arg or "") or module
            case [module, ast.Constant(str(name)), *rest] if re.search(
                r"patch\.object$|^(?:set|del)attr$", called
            ):
                node.args[0] = self._theirs(self._full_name(module), name) or module
        return node

    def _full_name(self, node: ast.expr) -> str:
        name, dot, rest = ast.unparse(node).partition(".")
        is_dotted = all(part.isidentifier() for part in rest.split(".") if dot)
        return f"{self._modules[name]}{dot}{rest}" if name in self._modules and is_dotted else ""

    def _theirs(self, owner: str, name: str) -> ast.expr | None:
        if not (owner and name.isidentifier()) or _PASSED_ON.match(f"{owner}.{name}"):
            return None
        text = STUDENT if owner == "__main__" else f"library_of({STUDENT}, {owner!r})"
        if owner == "builtins":  # the worker needs the real ones, so a global hides it instead
            text = f"setattr({STUDENT}, {name!r}, __import__('builtins').{name}) or {STUDENT}"
        return ast.parse(text, mode="eval").body


def modules_known(statements: list[ast.stmt]) -> dict[str, str]:
    """The full name of each module or class that these import, by the name that it gets."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    found = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and not (node.module or "grader").startswith(_FOR_TESTS)
        for alias in node.names
    }
    for alias in (one for node in nodes if isinstance(node, ast.Import) for one in node.names):
        top = alias.name.partition(".")[0]
        found[alias.asname or top] = alias.name if alias.asname else top
    return found
