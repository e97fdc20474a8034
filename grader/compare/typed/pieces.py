"""A part of a typed formula: what it means, and how to show that it was so read."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy

from grader.compare.worlds import forms

LARGEST = sympy.Float("1e300")

_PLAIN = """exp log sin cos tan cot sec csc sinh cosh tanh asin acos atan erf sign floor ceiling
    factorial gamma coth sech asinh acosh atanh erfc"""
FUNCTIONS: dict[str, Any] = {name: getattr(sympy, name) for name in _PLAIN.split()}
FUNCTIONS |= {"ln": sympy.log, "arcsin": sympy.asin, "arccos": sympy.acos, "arctan": sympy.atan}
FUNCTIONS |= {
    "abs": sympy.Abs,
    "Abs": sympy.Abs,
    "ceil": sympy.ceiling,
    "sgn": sympy.sign,
    "Gamma": sympy.gamma,
}
FUNCTIONS |= {"tr": forms.Trace, "Tr": forms.Trace, "trace": forms.Trace, "det": forms.Determinant}
FUNCTIONS |= {"Trace": forms.Trace, "Determinant": forms.Determinant}
FUNCTIONS |= {"transpose": forms.Transpose, "norm": forms.Norm}
FUNCTIONS |= {"sqrt": None, "inv": None}  # these are powers
OF_SEVERAL: dict[str, Any] = {
    "min": sympy.Min,
    "max": sympy.Max,
    "Min": sympy.Min,
    "Max": sympy.Max,
}
OF_SEVERAL |= {"binomial": sympy.binomial, "binom": sympy.binomial, "choose": sympy.binomial}
MOMENTS = {
    "E": forms.E,
    "Var": forms.Var,
    "var": forms.Var,
    "V": forms.Var,
    "Cov": forms.Cov,
    "cov": forms.Cov,
    "P": forms.P,
    "Pr": forms.P,
}
RELATIONS = {"=": "=", "<": "<", ">": ">", "<=": r"\le", ">=": r"\ge", "!=": r"\ne"}


class Piece(NamedTuple):
    formula: Any
    latex: str
    inside: str = ""  # its LaTeX without its brackets, if it is a pair of them

    @property
    def bare(self) -> str:
        return self.inside or self.latex


def bracketed(piece: Piece) -> Piece:
    return Piece(piece.formula, rf"\left({piece.latex}\right)", piece.latex)


def negated(piece: Piece) -> Piece:
    is_number = piece.formula.is_Rational
    return Piece(
        -piece.formula if is_number else sympy.Mul(-1, piece.formula, evaluate=False),
        f"-{piece.latex}",
    )


def total(terms: Sequence[Piece]) -> Piece:
    latex = " ".join(one.latex if one.latex[0] == "-" else f"+ {one.latex}" for one in terms)
    return Piece(
        sympy.Add(*(one.formula for one in terms), evaluate=False), latex.removeprefix("+ ")
    )


def times(left: Piece, right: Piece, sign: str) -> Piece:
    shown = bracketed(right) if right.latex[0] == "-" else right
    factors = (*(left.formula.args if left.formula.is_Mul else [left.formula]), right.formula)
    return Piece(sympy.Mul(*factors, evaluate=False), f"{left.latex} {sign} {shown.latex}")


def over(top: Piece, bottom: Piece) -> Piece:
    latex = rf"\frac{{{top.bare}}}{{{bottom.bare}}}"
    if top.formula.is_Rational and bottom.formula.is_Rational and bottom.formula:
        return Piece(top.formula / bottom.formula, latex)
    return Piece(times(top, power(bottom, Piece(sympy.S.NegativeOne, "-1")), "").formula, latex)


def power(base: Piece, exponent: Piece) -> Piece:
    shown = bracketed(base) if base.latex.startswith((r"\frac", r"\sqrt")) else base
    latex = f"{{{shown.latex}}}^{{{exponent.bare}}}"
    if base.formula is sympy.E:
        return Piece(sympy.exp(exponent.formula, evaluate=False), latex)
    return Piece(sympy.Pow(base.formula, exponent.formula, evaluate=False), latex)


def root(piece: Piece, degree: Piece | None = None) -> Piece:
    exponent = (
        sympy.Pow(degree.formula, -1, evaluate=bool(degree.formula.is_Rational))
        if degree
        else sympy.S.Half
    )
    index = f"[{degree.latex}]" if degree else ""
    return Piece(
        sympy.Pow(piece.formula, exponent, evaluate=False), rf"\sqrt{index}{{{piece.bare}}}"
    )


def transposed(piece: Piece) -> Piece:
    return Piece(forms.Transpose(piece.formula), rf"{{{piece.latex}}}^{{\top}}")


def applied(name: str, head: Any, arguments: Sequence[Piece]) -> Piece:
    if name == "sqrt":
        return root(arguments[0])
    if name == "inv":
        return power(
            bracketed(Piece(arguments[0].formula, arguments[0].bare)),
            Piece(sympy.S.NegativeOne, "-1"),
        )
    listed = ", ".join(one.bare for one in arguments)
    shown = "ln" if name == "log" else name
    return Piece(
        head(*(one.formula for one in arguments), evaluate=False),
        rf"\operatorname{{{shown}}}\left({listed}\right)",
    )


def related(left: Any, sign: str, right: Any) -> Any:
    return sympy.Rel(left, right, "==" if sign == "=" else sign, evaluate=False)


def joined(head: Any, statements: Sequence[Any]) -> Any:
    """sympy's And and Or would simplify whatever they are told."""
    if len(statements) == 1:
        return statements[0]
    formula = sympy.Basic.__new__(head, *statements)
    formula._argset = frozenset(statements)
    return formula


def is_astronomical(formula: Any) -> bool:
    """Asked from the leaves up, so that a tower of powers is never worked out."""
    if not (formula.args and formula.is_number) or formula.has(
        sympy.Sum, sympy.Product, sympy.Integral
    ):
        return False
    sizes = (abs(part) for part in sympy.N(formula, 5).atoms(sympy.Number))
    return any(size.is_finite and size > LARGEST for size in sizes)
