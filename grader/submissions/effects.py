"""Which objects a piece of code changes in place: surely, perhaps, or not at all."""

import ast
import builtins
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.submissions.reads import DEFINITIONS

_CHANGING_METHODS = re.compile(
    r"append|extend|insert|add|update|remove|discard|pop|clear|sort|reverse|setdefault|fill|fit"
)
_CHANGING_FUNCTIONS = re.compile(
    r"shuffle|heapify|heappush|heappop|insort|fill_diagonal|copyto|setattr|next"
)
_ONLY_LOOKS = re.compile(
    r"display|pprint|head|tail|info|describe|show|draw|\w*plot|hist|barh?|scatter|imshow|ax[hv]line"
    r"|assert\w*|ok_|eq_"
)


class Changes(NamedTuple):
    sure: set[str]
    unsure: set[str]


def changes_in(node: ast.AST) -> Changes:
    """As `t["a"] = 1` and `xs.sort()` surely do, and as `tidy(t)` on a line of its own may."""
    sure: list[ast.expr] = []
    unsure: list[ast.expr] = []
    for part in run_now(node):
        match part:
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                sure.append(part)
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                sure.append(part)
            case ast.AugAssign(target):
                sure.append(target)
            case ast.Call():
                sure += _surely_changed_by(part)
            case ast.Expr(ast.Call() as call) if not _only_looks(call):
                unsure += arguments_of(call)
                unsure += [call.func] if isinstance(call.func, ast.Attribute) else []
    sure_names = set(map(base_name, sure)) - {""}
    return Changes(sure_names, set(map(base_name, unsure)) - sure_names - {""})


def run_now(node: ast.AST) -> Iterator[ast.AST]:
    """Its parts, without the functions that it only defines."""
    waiting = [node]
    for part in waiting:
        if not isinstance(part, (*DEFINITIONS, ast.Lambda)):
            yield part
            waiting += ast.iter_child_nodes(part)


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def base_name(node: ast.expr) -> str:
    """`t` for `t.loc[0].y`, and nothing for what is no part of a named object."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _surely_changed_by(call: ast.Call) -> list[ast.expr]:
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    changed = [keywords["out"]] if "out" in keywords else []
    if _CHANGING_FUNCTIONS.fullmatch(_called_name(call)):
        changed += call.args[:1]
    is_changing = "inplace" in keywords or _CHANGING_METHODS.fullmatch(_called_name(call))
    if is_changing and isinstance(call.func, ast.Attribute):
        changed.append(call.func)
    return changed


def _only_looks(call: ast.Call) -> bool:
    is_builtin = isinstance(call.func, ast.Name) and hasattr(builtins, call.func.id)
    return is_builtin or bool(_ONLY_LOOKS.fullmatch(_called_name(call)))


def _called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
