"""Which names a piece of code binds, and which it needs from outside itself."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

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
            case ast.Constant(str(text)):  # as in `table.query("y > @limit")`
                self.now |= set(re.findall(r"(?<!\w)@(\w+)", text)) - bound
            case ast.alias():
                bound |= bound_by(node)
            case ast.ExceptHandler(name=str(name)):
                bound.add(name)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                self.later |= _globals_of(node) - bound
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


def bound_by(node: ast.AST) -> set[str]:
    """The names that it binds or deletes in the scope where it stands."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Load) else {node.id}
    if isinstance(node, ast.Lambda | ast.comprehension):
        return set()
    return set().union(*map(bound_by, ast.iter_child_nodes(node)))


def _globals_of(function: ast.AST) -> set[str]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = symtable.symtable(ast.unparse(function), "", "exec")
    except SyntaxError:  # Python will not run it either
        return set()
    return set(_globals_below(module))


def _globals_below(scope: symtable.SymbolTable) -> Iterator[str]:
    for inner in scope.get_children():
        # Python 3.10 takes any function called `top` for the module, and its locals for globals.
        names = (symbol for symbol in inner.get_symbols() if symbol.is_global())
        own = set(inner.get_locals()) if isinstance(inner, symtable.Function) else set()
        yield from (symbol.get_name() for symbol in names if symbol.get_name() not in own)
        yield from _globals_below(inner)
