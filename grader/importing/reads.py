"""Which names a piece of code needs from outside itself."""

import ast
from collections.abc import Iterable

from grader.submissions.program import bound_by, local_names

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# The order in which Python reaches a node's parts, where that is not the order of its fields.
_ORDER: dict[type, tuple[str, ...]] = {
    ast.Assign: ("value", "targets"),
    ast.AnnAssign: ("value", "target"),
    ast.NamedExpr: ("value", "target"),
    ast.For: ("iter", "target", "body", "orelse"),
    ast.comprehension: ("iter", "target", "ifs"),
    ast.DictComp: ("generators", "key", "value"),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp), ("generators", "elt")),
}


class Reads:
    def __init__(self, statements: Iterable[ast.AST]) -> None:
        self.now: set[str] = set()  # read before the code binds them
        self.later: set[str] = set()  # read by its functions, when these are called
        self.bound: set[str] = set()
        for statement in statements:
            self._visit(statement, self.bound)

    @property
    def needed(self) -> set[str]:
        return self.now | (self.later - self.bound)

    def _visit(self, node: ast.AST, bound: set[str]) -> None:
        match node:
            case ast.Name(name, ast.Store()) | ast.MatchAs(name=str(name)):
                bound.add(name)
            case ast.Name(name) | ast.AugAssign(target=ast.Name(name)):
                self.now |= {name} - bound
            case ast.alias():
                bound |= bound_by(node)
            case ast.ExceptHandler(name=str(name)):
                bound.add(name)
            case ast.FunctionDef() | ast.Lambda():
                body = node.body if isinstance(node.body, list) else [node.body]
                self.later |= Reads(body).needed - local_names(node) - bound
                for part in (node.args, *getattr(node, "decorator_list", ())):
                    self._visit(part, bound)
                bound |= bound_by(node)
                return
        inner = set(bound) if isinstance(node, (*_COMPREHENSIONS, ast.ClassDef)) else bound
        for field in _ORDER.get(type(node), node._fields):
            value = getattr(node, field, None)
            for part in value if isinstance(value, list) else [value]:
                if isinstance(part, ast.AST):
                    self._visit(part, inner)
        if isinstance(node, ast.ClassDef):
            bound.add(node.name)
