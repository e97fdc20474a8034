"""What must be run before a test, so that each of its names means what it did in the notebook."""

import ast
import builtins
import re
from collections.abc import Sequence
from typing import NamedTuple

from grader import __all__ as grader_names
from grader.importing.history import FIXTURES, STUDENT, MasterStep
from grader.submissions.effects import base_name
from grader.submissions.reads import Reads

_BY_CLASS = r"(?i)(?:is_?instance|issubclass|raises)$"


class Trust(NamedTuple):
    """How much a test takes from the student's notebook, besides the answers."""

    data: bool = False  # what the instructor's own cells have computed
    objects: bool = False  # also where that is no plain data, and so might be a test's tool
    shares: bool = False  # changes to arguments come back, and assignments go across
    everything: bool = False
    confirmed: bool = False  # a pass must hold with the test's own copies of those objects too


# A test gets the first of these under which the instructor's solution passes it.
TRUSTS = (
    Trust(data=True),
    Trust(data=True, shares=True),
    Trust(data=True, objects=True, confirmed=True),
    Trust(data=True, objects=True, shares=True, confirmed=True),
    Trust(),
    Trust(shares=True),
    Trust(data=True, objects=True),
    Trust(data=True, objects=True, shares=True),
    Trust(data=True, objects=True, shares=True, everything=True),
)


def first_trust(body: Sequence[ast.stmt], above: Sequence[MasterStep]) -> Trust:
    """A test's own copy of the course's class differs from the student's, which `!=` would pass."""
    classes = {name for step in above if step.origin == "given" for name in step.classes}
    nodes = (node for statement in body for node in ast.walk(statement))
    parts = (part for node in nodes for part in _told_apart_by(node))
    compared = {name for part in parts for name in _dotted_names(part)}
    return TRUSTS[-1] if classes & compared else TRUSTS[0]


def _dotted_names(node: ast.expr) -> list[str]:
    """`lib.Choice.A` has three."""
    if isinstance(node, ast.Attribute):
        return [*_dotted_names(node.value), node.attr]
    return [base_name(node) or ""]


def _told_apart_by(node: ast.AST) -> list[ast.expr]:
    parts: list[ast.expr] = []
    match node:
        case ast.Compare(left, _, others):
            parts = [one.func if isinstance(one, ast.Call) else one for one in (left, *others)]
        case ast.Call(function, arguments) if re.search(_BY_CLASS, ast.unparse(function)):
            parts = arguments
        case ast.ExceptHandler(ast.expr() as caught):
            parts = [caught]
    return [one for part in parts for one in (part.elts if isinstance(part, ast.Tuple) else [part])]


def preamble(
    body: Sequence[ast.stmt], above: Sequence[MasterStep], trust: Trust
) -> list[MasterStep | str]:
    """Statements to run again, and the names to fetch from the student, in order."""
    reads = Reads(body)
    wanted = reads.needed
    modules = {name for step in above if step.is_import for name in step.binds}
    found: list[MasterStep | str] = []
    printing = list(filter(_sets_printing, above))
    for index in reversed(range(len(above))):
        step = above[index]
        names = wanted & (step.binds | (step.changed - modules))
        if names and _is_theirs(step, trust):
            found += sorted(names, reverse=True)
            wanted = wanted - names
        elif names or step in printing or _seeds(step, found):
            found.append(step)
            wanted = (wanted - step.binds) | step.reads.now
            # A function sees its names as they are when the test calls it, wherever they stand.
            for name in sorted(step.reads.later - step.binds - wanted - _bound_in(found)):
                below = [one for one in above[index + 1 :] if name in one.binds]
                if below and name not in reads.bound:
                    found[:0] = reversed(preamble([_use(name)], _without(above, step), trust))
                else:
                    wanted = wanted | {name}
        elif _is_submodule(step, found):
            found.append(step)
    if trust.objects:  # names that were bound in some way that cannot be seen
        found += sorted(wanted - set(dir(builtins)) - {STUDENT, *FIXTURES, *grader_names})
    return found[::-1]


def _is_theirs(step: MasterStep, trust: Trust) -> bool:
    if trust.everything:
        is_tool = step.is_import and step.origin != "answer" and not step.classes
        return step.origin != "hidden test" and not is_tool
    if step.origin == "answer":
        return not step.is_import or (step.is_withheld and trust.data)
    return trust.data and step.origin == "given" and not (step.is_code or STUDENT in step.text)


def _sets_printing(step: MasterStep) -> bool:
    is_call = isinstance(step.node, ast.Expr) and step.origin == "given"
    return is_call and "set_printoptions(" in step.text


def _seeds(step: MasterStep, below: list[MasterStep | str]) -> bool:
    """Whether it is the last to seed a generator from which those statements draw."""
    if not (isinstance(step.node, ast.Expr) and ".seed(" in step.text and step.origin != "answer"):
        return False
    for one in (one for one in reversed(below) if isinstance(one, MasterStep) and not one.is_code):
        if "random." in one.text:
            return ".seed(" not in one.text
    return False


def _is_submodule(step: MasterStep, below: list[MasterStep | str]) -> bool:
    """`import scipy.stats` matters to any use of `scipy`."""
    imports = [
        one for one in below if isinstance(one, MasterStep) and isinstance(one.node, ast.Import)
    ]
    is_dotted = isinstance(step.node, ast.Import) and "." in step.text and " as " not in step.text
    is_new = all(one.text != step.text for one in imports)
    return is_dotted and is_new and any(one.binds == step.binds for one in imports)


def _bound_in(found: list[MasterStep | str]) -> set[str]:
    return {name for one in found for name in ([one] if isinstance(one, str) else one.binds)}


def _use(name: str) -> ast.stmt:
    return ast.Expr(ast.Name(name, ast.Load()))


def _without(steps: Sequence[MasterStep], step: MasterStep) -> list[MasterStep]:
    return [one for one in steps if one is not step]
