"""Small wrong changes to a reference, which its checks ought to notice."""

import ast
import contextlib
import copy
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from grader.submissions.magics import as_python
from grader.submissions.notebook import is_notebook, read_notebook

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult,),
    ast.FloorDiv: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_PAIRS = "min:max Min:Max minimum:maximum argmin:argmax mean:sum std:var floor:ceil all:any"
_OPPOSITES = {a: b for pair in _PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}
_SYMMETRIC = {"min", "max", "Min", "Max", "minimum", "maximum", "logaddexp", "hypot", "Eq", "Ne"}


class Mutant(NamedTuple):
    line: int
    before: str
    after: str
    source: str


def mutants(source: str, stub: str = "") -> Iterator[Mutant]:
    """In a notebook, the cells that the stub has too are left alone."""
    if not is_notebook(source):
        yield from _of_script(source)
        return
    notebook = read_notebook(source)
    given = [cell["source"] for cell in read_notebook(stub)["cells"]] if is_notebook(stub) else []
    for cell in notebook["cells"]:
        original = cell["source"]
        if cell["cell_type"] == "code" and original not in given:
            with contextlib.suppress(SyntaxError):
                for mutant in _of_script("\n".join(as_python(original))):
                    cell["source"] = mutant.source
                    yield mutant._replace(line=0, source=json.dumps(notebook))
            cell["source"] = original


def _of_script(source: str) -> Iterator[Mutant]:
    tree = ast.parse(source)
    for node in list(_expressions(tree)):
        before = ast.unparse(node)
        for changed in _changes(node):
            # Given as already copied, the change takes the node's place in a copy of the tree.
            mutated = ast.unparse(copy.deepcopy(tree, {id(node): changed}))
            if (after := ast.unparse(changed)) != before:
                yield Mutant(node.lineno, before, after, mutated)


def _expressions(node: ast.AST) -> Iterator[ast.expr | ast.AugAssign]:
    """In source order, without annotations."""
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns"):
                if isinstance(child, ast.expr | ast.AugAssign):
                    yield child
                yield from _expressions(child)


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    def but(**fields: Any) -> ast.AST:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (but(op=other()) for other in _OPERATORS.get(type(op), ()))
            if isinstance(node, ast.BinOp) and isinstance(op, ast.Div | ast.Pow):
                yield but(left=node.right, right=node.left)
        case ast.Compare(ops=[op, *rest]):
            yield from (but(ops=[other(), *rest]) for other in _OPERATORS.get(type(op), ()))
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert(), operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield but(value=not value)
        case ast.Constant(value=int(value) | float(value)):
            yield but(value=value + 1)
        case ast.Tuple(elts=[first, second], ctx=ast.Load()):
            yield but(elts=[second, first])
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=args):
            if name in _OPPOSITES:
                function = copy.copy(node.func)
                field = "id" if isinstance(function, ast.Name) else "attr"
                setattr(function, field, _OPPOSITES[name])
                yield but(func=function)
            if len(args) > 1 and name not in _SYMMETRIC:
                yield but(args=[*args[:-2], args[-1], args[-2]])
