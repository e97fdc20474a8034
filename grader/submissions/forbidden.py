"""Finding where a student's code uses what an exercise forbids, under whatever name."""

import ast
import builtins
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.submissions.program import DEFINITIONS, IMPORTS, Program, Step, bound_by

# What each name in a scope stands for, as a dotted name. The student's own things stand for "".
Scope = dict[str, str]
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Use(NamedTuple):
    ban: str
    file: str
    line: int


def forbidden_uses(program: Program, bans: Sequence[str]) -> dict[str, Use]:
    """For each name of the exercise's file that leads to a forbidden one, where it does."""
    own_methods = {
        node.name
        for step in program.steps
        if isinstance(step.node, ast.ClassDef)
        for node in step.node.body
        if isinstance(node, ast.FunctionDef)
    }
    finder = _Finder(bans, own_methods)
    steps = _current(program)
    direct: dict[Step, Use] = {}
    for file in {step.file for step in steps}:
        own = [step for step in program.steps if step.file == file]
        final: Scope = {}
        scopes = []
        for step in own:
            scopes.append(dict(final))
            _bind(step.node, final)
        for step, before in zip(own, scopes, strict=True):
            # A function's body runs later, and sees the names as they end up.
            runs_later = isinstance(step.node, DEFINITIONS)
            for ban, line in finder.uses(step.node, final if runs_later else before):
                direct.setdefault(step, Use(ban, file, line))

    found = {name: direct[step] for step in steps if step in direct for name in _affected(step)}
    while more := {
        name: found[used]
        for step in steps
        for used in sorted(step.uses & found.keys())
        for name in _affected(step) - found.keys()
    }:
        found |= more
    return found


def _current(program: Program) -> list[Step]:
    """Without the drafts of a function that a later definition replaces."""
    others = program.files[program.main].others or (0, 0)
    steps = [
        one
        for one in program.steps
        if one.file != program.main or not others[0] <= one.node.lineno <= others[1]
    ]
    last = {(one.file, *one.binds): one for one in steps if isinstance(one.node, DEFINITIONS)}
    return [one for one in steps if not isinstance(one.node, DEFINITIONS) or one in last.values()]


def _affected(step: Step) -> set[str]:
    """A scratch line that tries a function out, and so names it, does not taint it."""
    if isinstance(step.node, ast.Assign):
        bases = [
            one.value for one in step.node.targets if isinstance(one, ast.Subscript | ast.Attribute)
        ]
        return step.binds | {one.id for one in bases if isinstance(one, ast.Name)}
    return step.binds


def _bind(statement: ast.AST, scope: Scope) -> None:
    """Add what a statement's names stand for."""
    if isinstance(statement, ast.Import):
        for alias in statement.names:
            top = alias.name.partition(".")[0]
            scope[alias.asname or top] = alias.name if alias.asname else top
    elif isinstance(statement, ast.ImportFrom):
        for alias in statement.names:
            if alias.name == "*":
                scope["*"] = f"{scope.get('*', '')} {statement.module}"
            else:
                scope[alias.asname or alias.name] = f"{statement.module}.{alias.name}"
    elif isinstance(statement, ast.Assign) and all(
        isinstance(one, ast.Name) for one in statement.targets
    ):
        scope.update(dict.fromkeys(bound_by(statement), _meaning(statement.value, scope)))
    elif isinstance(
        statement, ast.If | ast.Try | ast.With | ast.For | ast.While | ast.ExceptHandler
    ):
        for part in ast.iter_child_nodes(statement):
            _bind(part, scope)
    else:
        scope.update(dict.fromkeys(bound_by(statement), ""))


def _meaning(node: ast.AST, scope: Scope) -> str:
    """The dotted name of the library's thing that an expression is. What a call made ends in ()."""
    match node:
        case ast.Name(id="__builtins__"):
            return "builtins"
        case ast.Name(id=name):
            return scope.get(name, f"builtins.{name}" if hasattr(builtins, name) else "")
        case (
            ast.Attribute(value=owner, attr=name)
            | ast.Subscript(value=owner, slice=ast.Constant(value=str(name)))
        ):
            base = _meaning(owner, scope).removesuffix(".__dict__")
            return base and f"{base}.{name}"
        case ast.Call(func=function, args=args):
            called = _meaning(function, scope)
            match called, args:
                case "builtins.getattr", [owner, ast.Constant(value=str(name)), *_]:
                    return _meaning(ast.Attribute(owner, name), scope)
                case "builtins.__import__" | "importlib.import_module", [
                    ast.Constant(value=str(name)),
                    *_,
                ]:
                    return name
            return called and f"{called}()"
    return ""


class _Finder:
    def __init__(self, bans: Sequence[str], own_methods: set[str]) -> None:
        self.bans = {ban: _in_full(ban) for ban in bans}
        self.methods = {
            ban.rpartition(".")[2]: ban
            for ban in bans
            if _is_method(ban) and ban.rpartition(".")[2] not in own_methods
        }

    def uses(self, node: ast.AST, scope: Scope) -> Iterator[tuple[str, int]]:
        if isinstance(node, IMPORTS):
            return  # it is the use of what was imported that counts
        if isinstance(node, ast.expr) and (ban := self._ban_on(node, scope)):
            yield ban, node.lineno
        if source := _evaluated_text(node, scope):
            yield from ((ban, getattr(node, "lineno", 1)) for ban, _ in self.uses(source, scope))
        inner = _inner_scope(node, scope)
        for field, value in ast.iter_fields(node):
            if field in ("annotation", "returns"):
                continue
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    # Defaults and decorators are worked out outside their function.
                    outside = field == "decorator_list" or isinstance(child, ast.arguments)
                    yield from self.uses(child, scope if outside else inner)

    def _ban_on(self, node: ast.expr, scope: Scope) -> str:
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return ""
        meanings = [_meaning(node, scope)]
        if isinstance(node, ast.Name) and node.id not in scope:
            meanings += [f"{module}.{node.id}" for module in scope.get("*", "").split()]
            if hasattr(builtins, node.id):  # a whole module's ban does not cover every built-in
                meanings = [one for one in meanings if one in self.bans.values()]
        for ban, full in self.bans.items():
            if any(_is_within(meaning, full) for meaning in meanings):
                return ban
        match node:
            case (
                ast.Attribute(value=owner, attr=name)
                | ast.Call(
                    func=ast.Name(id="getattr"), args=[owner, ast.Constant(value=str(name)), *_]
                )
            ) if name in self.methods:
                if not _is_of_another_kind(_meaning(owner, scope), self.bans[self.methods[name]]):
                    return self.methods[name]
        return ""


def _inner_scope(node: ast.AST, scope: Scope) -> Scope:
    inner = scope
    if isinstance(node, _FUNCTIONS):
        parameters = [one.arg for one in ast.walk(node.args) if isinstance(one, ast.arg)]
        inner = scope | dict.fromkeys(parameters, "")
        for statement in node.body if isinstance(node.body, list) else []:
            _bind(statement, inner)
    elif isinstance(node, _COMPREHENSIONS):
        inner = scope | {name: "" for loop in node.generators for name in bound_by(loop.target)}
    return inner


def _evaluated_text(node: ast.AST, scope: Scope) -> ast.AST | None:
    match node:
        case ast.Call(func=function, args=[ast.Constant(value=str(text)), *_]):
            if _meaning(function, scope) in ("builtins.eval", "builtins.exec"):
                try:
                    return ast.parse(text.strip())
                except (SyntaxError, ValueError):
                    return None
    return None


def _in_full(ban: str) -> str:
    return f"builtins.{ban}" if hasattr(builtins, ban.partition(".")[0]) else ban


def _is_method(ban: str) -> bool:
    owner = ban.split(".")[-2] if "." in ban else ""
    return isinstance(vars(builtins).get(owner), type) or owner == "ndarray" or owner[:1].isupper()


def _is_within(meaning: str, ban: str) -> bool:
    """Also by a library's private way to it, as numpy._core.fromnumeric.mean is numpy.mean."""
    parts, banned = meaning.split("."), ban.split(".")
    by_a_back_door = len(parts) > 2 and (parts[1] == "core" or parts[1].startswith("_"))
    return parts[: len(banned)] == banned or (by_a_back_door and [parts[0], parts[-1]] == banned)


def _is_of_another_kind(owner: str, ban: str) -> bool:
    """Whether the method's owner is plainly not of the banned class: a module, or an array."""
    library = owner.partition(".")[0]
    if not owner or library == "builtins" or owner.endswith("tolist()"):
        return False
    if library == ban.partition(".")[0]:
        return "()" not in owner  # numpy.mean is no method, but numpy.array(x).mean is
    return "()" not in owner or library in ("numpy", "pandas", "scipy", "sympy", "torch")
