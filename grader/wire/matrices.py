"""Matrix expressions and the forms of sympy.stats, rebuilt from their parts."""

from importlib import import_module
from typing import Any

import sympy
from sympy import Basic, Expr, MatrixExpr
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from grader.wire.protocol import WireError

_MATRICES = [
    "MatrixSymbol",
    "MatMul",
    "MatAdd",
    "MatPow",
    "Inverse",
    "Transpose",
    "Adjoint",
    "Trace",
    "Determinant",
    "Identity",
    "ZeroMatrix",
    "OneMatrix",
    "HadamardProduct",
    "MatrixElement",
]
_MOMENTS = ("Expectation", "Variance", "Covariance", "Probability")
HEADS = {*_MATRICES, *_MOMENTS, "RandomSymbol"}


def _class(head: str) -> Any:
    """sympy.stats is slow to import, so that waits until one of its forms is met."""
    if head == "MatrixElement":
        return import_module("sympy.matrices.expressions.matexpr").MatrixElement
    if head == "RandomSymbol":
        return import_module("sympy.stats.rv").RandomSymbol
    return getattr(sympy if head in _MATRICES else import_module("sympy.stats"), head)


def parts_of(formula: Any) -> tuple[Any, ...] | None:
    """None for one that cannot cross, as a random symbol with a distribution cannot."""
    head = type(formula).__name__
    if head not in HEADS or type(formula) is not _class(head):
        return None
    if head == "MatrixSymbol":
        return formula.name, *formula.shape
    if head == "RandomSymbol":
        return None if formula.pspace.args else formula.args[:1]
    return tuple(formula.args)


def build(head: str, parts: list[Any]) -> Any:
    """Nothing is worked out, and shapes are not compared: a misfit is a mistake to be named."""
    match head, parts:
        case "MatrixSymbol", [str(name), Expr(), Expr()]:
            return Basic.__new__(sympy.MatrixSymbol, Str(name[:100]), *parts[1:])
        case "RandomSymbol", [sympy.Symbol() | sympy.MatrixSymbol()]:
            return _class(head)(*parts)
        case (
            ("Identity", [Expr()])
            | ("ZeroMatrix" | "OneMatrix", [Expr(), Expr()])
            | ("Transpose" | "Adjoint" | "Trace" | "Determinant", [MatrixExpr()])
            | ("MatPow" | "Inverse", [MatrixExpr(), Expr()])
            | ("MatrixElement", [MatrixExpr(), Expr(), Expr()])
        ):
            return Basic.__new__(_class(head), *parts)
        case "MatMul" | "MatAdd" | "HadamardProduct", [_, *_] if _are(parts, Expr):
            return Basic.__new__(_class(head), *parts)
        case _, [_, *_] if head in _MOMENTS and _are(parts, Expr | Boolean):
            formula = Basic.__new__(_class(head), *parts)
            formula._condition = None
            return formula
    raise WireError("it is not a well-formed formula")


def _are(parts: list[Any], kind: Any) -> bool:
    return all(isinstance(part, kind) for part in parts)
