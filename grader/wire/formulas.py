"""sympy trees as plain data. They are rebuilt unevaluated, from listed heads only."""

from collections.abc import Callable
from typing import Any

import sympy
from mpmath.libmp import from_man_exp
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.functions.elementary.piecewise import ExprCondPair

from grader.wire import matrices, structures
from grader.wire.protocol import WireError

_NAMES = """
    Add Mul Pow exp log sin cos tan cot sec csc asin acos atan acot atan2
    sinh cosh tanh coth sech csch asinh acosh atanh Abs sign floor ceiling Mod Min Max
    Piecewise Heaviside KroneckerDelta re im conjugate factorial binomial gamma loggamma beta
    erf erfc erfinv Eq Ne Lt Le Gt Ge And Or Not Xor Implies Equivalent ITE
    asec acsc acoth asech acsch sinc arg frac
"""
_SPECIAL_NAMES = """
    rf ff factorial2 subfactorial catalan fibonacci lucas harmonic digamma trigamma polygamma
    lowergamma uppergamma betainc betainc_regularized zeta dirichlet_eta polylog LambertW
    besselj bessely besseli besselk jn yn airyai airybi erfi erfcinv Ei expint li Li Si Ci Shi Chi
    fresnels fresnelc elliptic_k elliptic_e legendre hermite chebyshevt chebyshevu laguerre
"""
_SPECIAL = tuple(getattr(sympy, name) for name in _SPECIAL_NAMES.split())
_PLAIN = (*(getattr(sympy, name) for name in _NAMES.split()), ExprCondPair)
HEADS = {head.__name__: head for head in (*_PLAIN, *_SPECIAL)} | structures.HEADS
CONSTANTS = {
    type(constant).__name__: constant
    for constant in (
        *(sympy.pi, sympy.E, sympy.I, sympy.EulerGamma, sympy.GoldenRatio, sympy.Catalan),
        *(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.true, sympy.false),
        *(sympy.EmptySet, sympy.Reals, sympy.Complexes, sympy.Rationals),
        *(sympy.Integers, sympy.Naturals, sympy.Naturals0),
    )
}
_BINDING = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Subs, sympy.ImageSet)
_COSTLY = (*_SPECIAL, *_BINDING, sympy.Derivative)  # sympy may take any time to evaluate these
MAX_MAGNITUDE = sympy.Float("1e5000")


class Unlisted(WireError):
    """A formula that may well be right, but uses a function that cannot be rebuilt here."""


def is_formula(value: Any) -> bool:
    """An unknown function f is one, even before it is applied. A Lambda or a Poly is a handle."""
    if isinstance(value, UndefinedFunction):
        return True
    return isinstance(value, sympy.Basic) and not isinstance(value, sympy.Lambda | sympy.Poly)


def to_parts(formula: Any) -> tuple[str, tuple[Any, ...]]:
    """The head of a formula and its parts: numbers, text or smaller formulas."""
    if isinstance(formula, UndefinedFunction):
        return "Unknown", (formula.name, formula._kwargs)
    if isinstance(formula, AppliedUndef):
        return "Applied", (formula.func, *formula.args)
    if isinstance(formula, sympy.UnevaluatedExpr):
        return "Add", formula.args
    if isinstance(formula, sympy.Symbol):
        return "Symbol", (formula.name, formula._assumptions_orig)
    if formula.is_Rational:
        return "Rational", (formula.p, formula.q)
    if formula.is_Float:
        sign, mantissa, exponent, _ = formula._mpf_
        return "Float", (int(-mantissa if sign else mantissa), int(exponent), formula._prec)
    head = type(formula).__name__
    if CONSTANTS.get(head) is formula:
        return head, ()
    if head in structures.HEADS and isinstance(formula, HEADS[head]):
        return head, structures.parts_of(_without_namesakes(formula))
    if HEADS.get(head) is type(formula):
        return head, formula.args
    parts = matrices.parts_of(formula)
    return ("Unlisted", (head,)) if parts is None else (head, parts)


def from_parts(
    head: str, parts: list[Any], symbol: Callable[[str, dict[str, bool]], Any], *, trusting: bool
) -> Any:
    match head, parts:
        case "Symbol", [str(name), dict(assumptions)]:
            return symbol(name[:100], assumptions)
        case "Unknown", [str(name), dict(assumptions)]:
            return sympy.Function(name[:100], **(assumptions if trusting else {}))
        case "Applied", [UndefinedFunction() as function, *arguments] if _are_plain(arguments):
            return function(*arguments, evaluate=False)
        case "Rational", [int(p), int(q)]:
            return sympy.Rational(int(p), int(q))
        case "Float", [int(mantissa), int(exponent), int(bits)] if abs(exponent) + bits < 20_000:
            return sympy.Float._new(from_man_exp(mantissa, exponent), max(bits, 1), zero=False)
        case "Unlisted", [str(name)]:
            raise Unlisted(name[:100])
        case _, [] if head in CONSTANTS:
            return CONSTANTS[head]
        case _ if head in structures.HEADS:
            return structures.build(head, parts, trusting=trusting)
        case _ if head in matrices.HEADS:
            return matrices.build(head, parts)
        case "ExprCondPair", [sympy.Set(), sympy.Basic()]:
            return sympy.Basic.__new__(ExprCondPair, *parts)
    if head not in HEADS or not _are_plain(parts):
        raise WireError("it is not a well-formed formula")
    if head in ("And", "Or", "Xor", "Equivalent", "ExprCondPair"):
        # These simplify whatever they are told.
        formula = sympy.Basic.__new__(HEADS[head], *parts)
        if head != "ExprCondPair":
            formula._argset = frozenset(parts)
        return formula
    formula = HEADS[head](*parts, evaluate=False)
    _check_magnitude(formula)
    return formula


def _are_plain(parts: list[Any]) -> bool:
    """sympy would parse, and so run, a string that stands where a formula belongs."""
    return all(isinstance(part, sympy.Basic) and not isinstance(part, sympy.Set) for part in parts)


def _check_magnitude(formula: Any) -> None:
    """Refused from the leaves up, a tower of powers never reaches code that would compute it."""
    if getattr(formula, "is_number", False) and not formula.has(*_COSTLY):
        size = max(abs(part) for part in sympy.N(formula, 5).atoms(sympy.Number) | {sympy.S.Zero})
        if size.is_finite and size > MAX_MAGNITUDE:
            raise WireError("it holds an astronomically large number")


def _without_namesakes(formula: Any) -> Any:
    """Symbols cross by name, so a bound Dummy must not share its name with another symbol."""
    if not isinstance(formula, _BINDING):
        return formula
    scope = formula.lamda if isinstance(formula, sympy.ImageSet) else formula
    taken = [symbol.name for symbol in formula.atoms(sympy.Symbol)]
    renamed = {}
    for variable in scope.bound_symbols:
        if isinstance(variable, sympy.Dummy) and taken.count(variable.name) > 1:
            name = variable.name
            while name in taken:
                name += "_"
            taken.append(name)
            renamed[variable] = sympy.Symbol(name)
    return formula.xreplace(renamed)
