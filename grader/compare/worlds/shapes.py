"""The shape of a formula with matrices, or why it has none."""

from typing import Any

import sympy

from grader.compare.formula.ball import GaveUp
from grader.compare.worlds import forms
from grader.compare.worlds.forms import ANY_SIZE, SCALAR, Shape, Shapes


class Misfit(Exception):
    """The message completes a sentence whose subject is the formula."""


def in_words(shape: Shape) -> str:
    if shape == SCALAR:
        return "a number"
    return "a square matrix" if ANY_SIZE in shape else f"{shape[0]} × {shape[1]}"


def fit(one: Shape, other: Shape) -> bool:
    if ANY_SIZE in (*one, *other):
        return bool(one[0] == one[1] and other[0] == other[1])
    return one == other


def shape_of(formula: Any, shapes: Shapes) -> Shape:
    """A matrix of one entry is a number. Raises Misfit."""
    if isinstance(formula, sympy.Symbol):
        return shapes.get(formula.name, SCALAR)
    if isinstance(formula, forms.Identity | forms.OneMatrix):
        return formula.args[0], formula.args[-1]
    if isinstance(formula, sympy.Derivative):
        variables = [shape_of(variable, shapes) for variable, _ in formula.args[1:]]
        matrices = [one for one in (*variables, shape_of(formula.args[0], shapes)) if one != SCALAR]
        if len(matrices) > 1:  # books differ on the layout of such a derivative
            raise GaveUp
        return matrices[0] if matrices else SCALAR
    if forms.is_foreign(formula):
        raise GaveUp
    if formula.is_Add or formula.is_Relational or isinstance(formula, forms.HadamardProduct):
        shape = _common([shape_of(part, shapes) for part in formula.args if part != 0], formula)
        return SCALAR if formula.is_Relational else shape
    parts = [shape_of(part, shapes) for part in formula.args]
    if formula.is_Mul:
        return _product(parts)
    if isinstance(formula, forms.Transpose):
        return parts[0][::-1]
    if formula.is_Pow and formula.exp != 1:
        return _square(parts[0], "inverts" if formula.exp == -1 else "takes a power of")
    if isinstance(formula, forms.Trace | forms.Determinant):
        _square(parts[0], f"takes the {type(formula).__name__.lower()} of")
        return SCALAR
    if forms.is_moment(formula) and formula.name in ("Var", "Cov"):
        return parts[0][0], parts[forms.MOMENTS[formula.name] - 1][0]
    keeps_shape = forms.is_moment(formula) or formula.is_Pow or isinstance(formula, sympy.Sum)
    return parts[0] if keeps_shape else SCALAR


def _common(parts: list[Shape], formula: Any) -> Shape:
    shape = next((one for one in parts if ANY_SIZE not in one), parts[0] if parts else SCALAR)
    for other in (other for other in parts if not fit(shape, other)):
        verb = "adds" if formula.is_Add else "sets side by side"
        raise Misfit(f"{verb} {_named(shape)} and {_named(other)}")
    return shape


def _product(parts: list[Shape]) -> Shape:
    """As in `X * (y.T * y)`, a run of factors that comes to a number goes with any shape."""
    pending: list[Shape] = []  # products that do not fit each other, unless one becomes a number
    for shape in parts:
        if pending and shape != SCALAR and ANY_SIZE not in shape and pending[-1][1] == shape[0]:
            pending[-1] = pending[-1][0], shape[1]
        elif shape != SCALAR and ANY_SIZE not in shape:
            pending.append(shape)
        if pending[-1:] == [SCALAR]:
            pending.pop()
    if len(pending) > 1:
        raise Misfit(f"multiplies {_named(pending[0])} by {_named(pending[1])}")
    return pending[0] if pending else next((one for one in parts if ANY_SIZE in one), SCALAR)


def _square(shape: Shape, verb: str) -> Shape:
    if shape[0] != shape[1]:
        raise Misfit(f"{verb} {_named(shape)}, which is not square")
    return shape


def _named(shape: Shape) -> str:
    return (
        in_words(shape)
        if shape == SCALAR or ANY_SIZE in shape
        else f"a matrix of {in_words(shape)}"
    )
