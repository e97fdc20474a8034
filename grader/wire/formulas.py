"""sympy trees as plain data. They are rebuilt unevaluated, from listed heads only."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.functions.elementary.piecewise import ExprCondPair

from grader.wire.protocol import WireError

_NAMES = """
    Add Mul Pow exp log sin cos tan cot sec csc asin acos atan acot atan2
    sinh cosh tanh coth sech csch asinh acosh atanh Abs sign floor ceiling Mod Min Max
    Piecewise Heaviside KroneckerDelta re im conjugate factorial binomial gamma loggamma beta
    erf erfc erfinv Eq Ne Lt Le Gt Ge And Or Not Xor Implies ITE
"""
HEADS = {head.__name__: head for head in (getattr(sympy, name) for name in _NAMES.split())}
HEADS["ExprCondPair"] = ExprCondPair
CONSTANTS = {
    type(constant).__name__: constant
    for constant in (
        *(sympy.pi, sympy.E, sympy.I, sympy.EulerGamma, sympy.GoldenRatio),
        *(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.true, sympy.false),
    )
}
PENDING = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Derivative, sympy.UnevaluatedExpr)
MAX_MAGNITUDE = sympy.Float("1e5000")


class Unlisted(WireError):
    """A formula that may well be right, but uses a function that cannot be rebuilt here."""


def to_parts(formula: Any) -> tuple[str, tuple[Any, ...]]:
    """The head of a formula and its parts: numbers, text or smaller formulas."""
    head = type(formula).__name__
    if formula.is_Symbol and isinstance(formula, sympy.Symbol):
        return "Symbol", (formula.name, formula._assumptions_orig)
    if formula.is_Rational:
        return "Rational", (formula.p, formula.q)
    if formula.is_Float:
        return "Float", (float(formula),)
    if CONSTANTS.get(head) is formula or HEADS.get(head) is type(formula):
        return head, formula.args
    return "Unlisted", (head,)


def from_parts(head: str, parts: list[Any], symbol: Callable[[str, dict[str, bool]], Any]) -> Any:
    match head, parts:
        case "Symbol", [str(name), dict(assumptions)]:
            return symbol(name[:100], assumptions)
        case "Rational", [int(p), int(q)]:
            return sympy.Rational(int(p), int(q))
        case "Float", [float(value)]:
            return sympy.Float(value)
        case "Unlisted", [str(name)]:
            raise Unlisted(name[:100])
        case _, [] if head in CONSTANTS:
            return CONSTANTS[head]
    # sympy would parse, and so run, a string that stands where a formula belongs.
    if head not in HEADS or not all(isinstance(part, sympy.Basic) for part in parts):
        raise WireError("it is not a well-formed formula")
    if head in ("And", "Or", "Xor", "ExprCondPair"):  # these simplify whatever they are told
        formula = sympy.Basic.__new__(HEADS[head], *parts)
        if head != "ExprCondPair":
            formula._argset = frozenset(parts)
        return formula
    formula = HEADS[head](*parts, evaluate=False)
    # Refused from the leaves up, a tower of powers never reaches code that would compute it.
    if getattr(formula, "is_number", False):
        size = max(abs(part) for part in sympy.N(formula, 5).atoms(sympy.Number) | {sympy.S.Zero})
        if size.is_finite and size > MAX_MAGNITUDE:
            raise WireError("it holds an astronomically large number")
    return formula
