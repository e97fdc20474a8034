"""Forbidden names, found by running the code. Wherever it would get hold of one, it gets a
stand-in that raises an exception. So the forbidden thing never runs, under whatever alias, and
the mark is what the work earns without it.
"""

import ast
import builtins
import copy
import importlib
import re
import sys
from collections.abc import Sequence
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

from grader.wire.source import statements

NAME = "__bans__"  # under which rewritten code finds the one instance of Bans
_IMPORTERS = (__import__, importlib.import_module)


class ForbiddenUse(RuntimeError):
    def __init__(self, ban: str) -> None:
        super().__init__(f"this exercise forbids `{ban}`")
        self.ban = ban


class _StandIn:
    def __init__(self, ban: str) -> None:
        self.__ban = ban

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ForbiddenUse(self.__ban)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise ForbiddenUse(self.__ban)

    __mro_entries__ = __instancecheck__ = __getitem__ = __call__


class Bans:
    Use = ForbiddenUse

    def __init__(self, bans: Sequence[str], stage: str) -> None:
        """`stage` is the folder of the student's code."""
        self._bans, self._stage = bans, stage
        self._suspects = {ban.rpartition(".")[2] for ban in bans}
        self._suspects |= {"getattr", "vars", "eval", "exec", "__import__", "import_module"}
        self._suspects |= {"__builtins__", "__dict__", "__getattribute__", "compile"}
        self._screened: dict[Any, Any] = {getattr: self.attribute, vars: self._vars}
        self._screened[compile] = self._compile
        self._screened |= {run: partial(self._run_text, run) for run in (eval, exec)}
        self._screened |= {fetch: partial(self._import, fetch) for fetch in _IMPORTERS}
        self._imported: set[str] = set()  # the names that imports give to what may be forbidden

    def read_imports(self, source: str, cells: Sequence[int]) -> None:
        """Of a file, before any of it runs."""
        libraries = {ban.partition(".")[0] for ban in self._bans} | {"builtins"}
        for statement in statements(source, cells):
            for node in ast.walk(statement) if isinstance(statement, ast.stmt) else ():
                for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                    library = (getattr(node, "module", None) or alias.name).partition(".")[0]
                    if library in libraries or alias.name in self._suspects:
                        self._imported.add(alias.asname or alias.name.partition(".")[0])
                    if library in libraries and alias.name == "*":
                        self._imported.update(re.findall(r"\w+(?=\s*[(.])", source))

    def rewritten(self, tree: ast.AST) -> Any:
        return ast.fix_missing_locations(_Rewriter(self._suspects, self._imported).visit(tree))

    # Rewritten code calls the rest.

    def screen(self, value: Any) -> Any:
        for fetcher, screened in self._screened.items():
            if value is fetcher and fetcher.__name__ not in self._bans:
                return screened
        if value is vars(builtins):
            return self._screen_all(value)
        if not (callable(value) or isinstance(value, ModuleType)) or type(value) is _StandIn:
            return value
        home = _module_of(value)
        if str(getattr(sys.modules.get(home), "__file__", "")).startswith(self._stage):
            return value  # their own module may have a library's name
        for ban in self._bans:
            if f"{home}.".startswith(f"{ban}.") or value is _named(ban):
                return _StandIn(ban)
        return value

    def screen_imported(self, imported: list[str]) -> None:
        """So that a forbidden thing cannot itself be given as an answer, or passed on."""
        names = sys._getframe(1).f_globals
        chosen = names if "*" in imported else names.keys() & imported
        names.update({name: self.screen(names[name]) for name in chosen})

    def _screen_all(self, names: dict[str, Any]) -> dict[str, Any]:
        return {name: self.screen(value) for name, value in names.items()}

    def attribute(self, owner: Any, name: str, *default: Any) -> Any:
        value = getattr(owner, name, *default)
        if name == "__dict__" and isinstance(owner, ModuleType):
            return self._screen_all(value)
        if name == "__dict__" and isinstance(owner, type):
            suspects = (self._suspects - {name}) & value.keys()
            return {**value, **{key: self.attribute(owner, key) for key in suspects}}
        if name == "__getattribute__" and not isinstance(owner, type | super):
            return partial(self.attribute, owner)
        for ban in self._bans:
            if ban.endswith(f".{name}") and self._belongs_to(ban, owner, value):
                if not callable(value):
                    raise ForbiddenUse(ban)
                return _StandIn(ban)
        return self.screen(value)

    def _import(self, fetch: Any, *args: Any, **kwargs: Any) -> Any:
        return self.screen(fetch(*args, **kwargs))

    def _vars(self, *owner: Any) -> Any:
        return self.attribute(owner[0], "__dict__") if owner else sys._getframe(1).f_locals

    def _run_text(self, run: Any, text: Any, shared: Any = None, local: Any = None) -> Any:
        """`run` is `eval` or `exec`."""
        if isinstance(text, str | bytes):
            text = self._compile(text.strip(), "<string>", run.__name__)
        caller = sys._getframe(1)
        if shared is None:
            shared, local = caller.f_globals, caller.f_locals if local is None else local
        return run(text, shared, local)

    def _compile(self, source: Any, filename: str, mode: str, *args: Any, **options: Any) -> Any:
        tree = copy.deepcopy(ast.parse(source, filename, mode))
        self.read_imports(ast.unparse(tree), ())
        return compile(self.rewritten(tree), filename, mode, *args, **options)

    def _belongs_to(self, ban: str, owner: Any, value: Any) -> bool:
        """Whether this attribute is the banned method, and not the student's own of that name."""
        *library, class_name, _ = ban.split(".")
        if isinstance(owner, ModuleType):
            return not callable(value) and ban.startswith(f"{owner.__name__}.")
        if getattr(getattr(value, "__code__", None), "co_filename", "").startswith(self._stage):
            return False
        owner = getattr(value, "__self__", owner) if isinstance(owner, super) else owner
        holder = _named(ban.rpartition(".")[0])
        if not isinstance(holder, type | ModuleType | None):  # an object, as `scipy.stats.norm` is
            return owner is holder or type(getattr(owner, "dist", None)) is type(holder)
        return any(
            kind is holder
            or (kind.__name__ == class_name and library[:1] in ([], kind.__module__.split(".")[:1]))
            for kind in (owner if isinstance(owner, type) else type(owner)).__mro__
        )


def _module_of(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    # `random.random` is a method that only its object's class places.
    owner = type(getattr(value, "__self__", None))
    return str(getattr(value, "__module__", None) or owner.__module__)


def _named(ban: str) -> Any:
    """The thing itself, if it has been imported. Nothing is imported to find it."""
    first, *rest = ban.split(".")
    found = vars(builtins).get(first) or sys.modules.get(first)
    for name in rest:
        found = vars(found).get(name) if isinstance(found, ModuleType) else None
    return found


class _Rewriter(ast.NodeTransformer):
    """Only the expressions that could fetch a forbidden thing are screened, so loops stay fast."""

    def __init__(self, suspects: set[str], imported: set[str]) -> None:
        self._suspects, self._imported = suspects, imported

    def visit_Name(self, node: ast.Name) -> Any:
        is_suspect = node.id in self._suspects or node.id in self._imported
        return _asking("screen", node, node) if is_suspect and type(node.ctx) is ast.Load else node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if node.attr in self._suspects and isinstance(node.ctx, ast.Load):
            return _asking("attribute", node, node.value, ast.Constant(node.attr))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        self.generic_visit(node)
        is_suspect = isinstance(node.slice, ast.Constant) and node.slice.value in self._suspects
        is_read = isinstance(node.ctx, ast.Load)
        return _asking("screen", node, node) if is_suspect and is_read else node

    def visit_Call(self, node: ast.Call) -> Any:
        is_worked_out = isinstance(node.func, ast.Call | ast.Subscript)
        texts = [one.value for one in node.args if isinstance(one, ast.Constant)]
        self.generic_visit(node)
        if is_worked_out:
            node.func = _asking("screen", node, node.func)
        return _asking("screen", node, node) if is_worked_out or self._suspects & {*texts} else node

    def visit_Import(self, node: ast.Import) -> Any:
        imported = [alias.asname for alias in node.names if alias.asname]
        return [node, _at(node, f"{NAME}.screen_imported({imported})")]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Any:
        imported = [alias.asname or alias.name for alias in node.names]
        return [node, _at(node, f"{NAME}.screen_imported({imported})")]

    def visit_Assert(self, node: ast.Assert) -> Any:
        return self._skippable(node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Call(ast.Name("print" | "display")):
                return self._skippable(node)
        return self.generic_visit(node)

    def _skippable(self, node: ast.stmt) -> ast.stmt:
        """A line that only compares their answer with the library's is left out, at no cost."""
        attempt: Any = _at(node, f"try: pass\nexcept {NAME}.Use: pass")
        attempt.body = [self.generic_visit(node)]
        return attempt  # type: ignore[no-any-return]

    def generic_visit(self, node: ast.AST) -> Any:
        """Annotations and patterns call nothing."""
        kept = {
            field: getattr(node, field)
            for field in ("annotation", "returns", "pattern")
            if hasattr(node, field)
        }
        vars(node).update(dict.fromkeys(kept))
        super().generic_visit(node)
        vars(node).update(kept)
        return node


def _asking(method: str, place: ast.AST, *args: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name(NAME, ast.Load()), method, ast.Load())
    return ast.copy_location(ast.Call(function, list(args), []), place)


def _at(place: ast.stmt, text: str) -> ast.stmt:
    [statement] = ast.parse(text).body
    for part in ast.walk(statement):
        ast.copy_location(part, place)
    return statement
