"""What a test cannot see, since it runs outside the student's process and gets copies.

The solution still passes such a test, so trying it shows nothing. A wrong answer would pass too.
"""

import ast
import builtins
import re
from collections.abc import Collection
from typing import TypeGuard

from grader.importing.history import python_of
from grader.submissions.effects import arguments_of, base_name
from grader.submissions.reads import Reads
from grader.wire.source import statements

_SIGNS = {
    r"\.(?:errstate|seterr)\(.*raise": (
        "How it sets numpy to treat errors does not reach the student's code."
    ),
    r"\bassert not \S*\b(?:exists|isfile|is_file)\(": (
        "It does not see a file that the student's code writes under a name of its own."
    ),
    r"\bfile=(?:sys\.)?stderr\b|\bstderr\.write\(|\bprint_exc\(|\blogging\.(?:error|warn)": (
        "What it writes to standard error fails no answer here."
    ),
    r"%timeit\b.*\bassert |%%timeit\b[\s\S]*\bassert ": (
        "An assertion under `%timeit` is not run."
    ),
    r"""\bpatch\((?:f["']|target=)|\bpatch\.object\([\w.]+, *\w+ *[,)]|\bMonkeyPatch\b"""
    r"|\bsetattr\((?:np|numpy|pd|scipy|stats|math|statistics), *\w+ *,": (
        "A patch that is written in this way does not reach the student's code."
    ),
    r"\bsetrecursionlimit\(": "Its recursion limit does not reach the student's code.",
    r"\bin sys\.modules\b|\btracemalloc\.|\brandom\.get_?state\(|\bprocess_time\("
    r"|\bdoctest\.testmod\(|\bunittest\.main\(": (
        "It looks at the state of its own process, and not at the student's."
    ),
    r"\bshares?_memory\(|\bmay_share_memory\(|\.base is\b|\bowndata\b|\bid\(.*[!=]= *id\(": (
        "It gets copies, so it cannot tell whether two values share their memory."
    ),
}
_NAME_IS_ABSENT = re.compile(r"\bnot in (?:globals|dir)\(\)|\b(?:set|len)\((?:globals|dir)\(\)\)")
_CHANGING = ("append", "extend", "insert", "pop", "clear", "update", "remove", "fill")
_ONE_OF_A_KIND = ("nan", "masked")  # these stay themselves, as `pd.NA` and an Enum's members do
_SETTINGS = ("sys", "plt", "matplotlib", "pd")  # a change to these is not meant to be seen


def blind_spot(test: str, shared: Collection[str]) -> str:
    """A sentence on the first that it has, or nothing. A change to a `shared` name is passed on."""
    for sign, sentence in _SIGNS.items():
        if re.search(sign, test):
            return sentence
    nodes = [node for node in statements(python_of(test)) if isinstance(node, ast.stmt)]
    if pair := _told_apart(nodes):
        return f"It gets copies, so it cannot tell whether `{pair[0]}` is `{pair[1]}`."
    if _misses_a_name_after_a_call(nodes):
        return "It sees the names that the notebook has set, and not one that a call adds."
    for place, node in enumerate(nodes[:-1], 1):
        changed = _changed_by(node)
        if changed is None or base_name(changed) in (*shared, *_SETTINGS):
            continue
        # What is changed and never looked at again is meant to be seen under another name.
        later = Reads(nodes[place:])
        is_dropped = base_name(changed) not in later.now | later.later
        if isinstance(changed, ast.Call) or is_dropped or _is_theirs(changed, nodes, place):
            return f"It gets copies, so its change to `{ast.unparse(changed)}` shows nowhere else."
    return ""


def _is_theirs(changed: ast.expr, nodes: list[ast.stmt], place: int) -> bool:
    """A call of their function took it or gave it, and it is not handed to one again."""
    name, is_theirs = base_name(changed), False
    for node in (node for node in nodes[:place] if isinstance(node, ast.Assign)):
        if _calls_theirs(node.value):
            arguments = Reads(list(map(ast.Expr, arguments_of(node.value)))).now
            is_theirs |= ast.unparse(node.targets[0]) == name or name in arguments
    calls = list(filter(_calls_theirs, (part for node in nodes[place:] for part in ast.walk(node))))
    # The parts of one value cross together, so a change to one does show in another.
    has_other = calls or Reads(nodes[place:]).now - {name, *dir(builtins)}
    is_handed_back = any(name in Reads([ast.Expr(call)]).now for call in calls)
    return is_theirs and bool(has_other) and not is_handed_back


def _calls_theirs(node: ast.AST) -> TypeGuard[ast.Call]:
    name = getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""
    return bool(name) and not (hasattr(builtins, name) or name.startswith(("assert", "deepcopy")))


def _misses_a_name_after_a_call(nodes: list[ast.stmt]) -> bool:
    """As `f(); assert "total" not in globals()` does."""
    has_called = False
    for statement in nodes:
        if has_called and _NAME_IS_ABSENT.search(ast.unparse(statement)):
            return True
        has_called |= any(map(_calls_theirs, ast.walk(statement)))
    return False


def _told_apart(nodes: list[ast.stmt]) -> list[str]:
    """An argument and what the call returned can be told apart. No other two values can."""
    own = Reads(nodes).bound
    for node in (part for statement in nodes for part in ast.walk(statement)):
        match _without_not(node):
            case ast.Compare(ast.Name(left), [ast.IsNot()], [ast.Name(right)]):
                if left not in own and right not in own:
                    return [left, right]
            case ast.Compare(ast.Name(left), [ast.IsNot()], [ast.Attribute() as tool]):
                if left not in own and tool.attr.islower() and tool.attr not in _ONE_OF_A_KIND:
                    return [left, ast.unparse(tool)]
            case ast.Compare(ast.Subscript() as one, [ast.IsNot()], [ast.Subscript() as other]):
                if base_name(one) != base_name(other):  # the parts of one value cross together
                    return [ast.unparse(one), ast.unparse(other)]
    return []


def _without_not(node: ast.AST) -> ast.AST:
    match node:
        case ast.UnaryOp(ast.Not(), ast.Compare(left, [ast.Is()], others)):
            return ast.Compare(left, [ast.IsNot()], others)
    return node


def _changed_by(statement: ast.stmt) -> ast.expr | None:
    match statement:
        case ast.Assign([ast.Subscript(changed)]) | ast.AugAssign(ast.Subscript(changed)):
            return changed
        case ast.AugAssign(ast.Name() as name):
            return name
        case ast.Expr(ast.Call(ast.Attribute(changed, method))) if method in _CHANGING:
            return changed
    return None
