"""Whether a line of a working that does not follow may only have rounded a number."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import sympy

from grader.compare.conditions.algebra import SYMPY_ERRORS
from grader.compare.derivation.goal import tidied
from grader.compare.formula.names import nodes
from grader.compare.formula.verdict import Comparison

NEAR, FAR = 0.005, 0.05  # the least and the most room for a rounding, as shares of the value
_MOST_PLACES = 8
_MAY_BE_ROUNDED = re.compile(r"\d*\.(\d{2,})|\d{2,}\.(\d)")


def rounds(line: Any, result: Any) -> bool:
    """As `x = 0.35` does with `x = log(2)/2`, and `n = 217` with `n >= 216.09`."""

    def numbers(formula: Any) -> list[Any]:
        relations = list(nodes(formula, sympy.Rel))
        sides = [side for one in relations for side in one.args] or [formula]
        return [tidied(side) for side in sides if side.is_number]

    for exact in (one for one in numbers(result) if one.is_real and not one.is_Integer):
        for places in range(_MOST_PLACES + 1):
            scaled = exact * 10**places
            ways = (sympy.floor(scaled) / 10**places, sympy.ceiling(scaled) / 10**places)
            if any(abs(one - way) < 1e-12 for one in numbers(line) if one.is_real for way in ways):
                return True
    return False


def is_its_limit(line: Any, before: Any) -> bool:
    """As `n = 97` is of `√n >= 9.8`: the last whole number for which that holds."""
    if not (line.is_Equality and line.lhs.is_Symbol and line.rhs.is_Integer):
        return False
    if not before.is_Relational or before.is_Equality or before.free_symbols != {line.lhs}:
        return False
    with suppress(TypeError, *SYMPY_ERRORS):
        below, at, above = (bool(before.subs(line.lhs, line.rhs + step)) for step in (-1, 0, 1))
        return at and below != above
    return False


def has_a_rounding(written: Any, formulas: Sequence[Any]) -> bool:
    """Whether a decimal in the line is close to a number in these, as 0.693 is to `log(2)`."""
    parts = (part for one in formulas for part in sympy.preorder_traversal(one))
    exact = [tidied(part) for part in parts if getattr(part, "is_number", False)]
    return any(
        1e-12 < abs(abs(number) - float(decimal[0])) < 10 ** -len(decimal[1] or decimal[2])
        for decimal in _MAY_BE_ROUNDED.finditer(getattr(written, "text", ""))
        for number in exact
        if number.is_real
    )


def room_in(written: Any) -> float:
    """The share of a value by which the line's decimals may be off. 0 if it has none."""
    decimals = _MAY_BE_ROUNDED.finditer(getattr(written, "text", ""))
    shares = [10 ** -len(one[1] or one[2]) / float(one[0]) for one in decimals if float(one[0])]
    return min(max([NEAR, *shares]), FAR) if shares else 0


def distance(line: Any, before: Any, verdict: Comparison) -> float:
    """As a share: between two numbers, or of two relations from balance where they disagree."""
    with suppress(TypeError, ValueError, *SYMPY_ERRORS):
        if line.is_number:
            return _left_over([float(verdict.got), -float(verdict.expected)])
        if line.is_Relational and before.is_Relational:
            point = {name: float(value) for name, value in verdict.point}
            return max(_left_over(_terms_at(one, point)) for one in (line, before))
    return math.inf


def _terms_at(relation: Any, point: dict[str, float]) -> list[float]:
    """Of its left side less its right. Raises TypeError unless the point has all its symbols."""
    values = {one: point[str(one)] for one in relation.free_symbols if str(one) in point}
    left, right = (sympy.Add.make_args(tidied(side)) for side in relation.args)
    return [float(term.evalf(subs=values)) for term in (*left, *(-one for one in right))]


def _left_over(terms: list[float]) -> float:
    return abs(sum(terms)) / (max(map(abs, terms)) or 1)
