"""Where a formula changes branch."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import sympy

_COMPARING = (sympy.Min, sympy.Max, sympy.KroneckerDelta)
_SIGNED = (sympy.Abs, sympy.sign, sympy.Heaviside, sympy.log)
_ROUNDING = (sympy.floor, sympy.ceiling, sympy.frac)
STEPPED = (*_ROUNDING, sympy.Mod)
BRANCHING = (*STEPPED, *_COMPARING, sympy.Piecewise, sympy.Abs, sympy.sign, sympy.Heaviside)


def switches(formula: Any) -> Iterator[Any]:
    """Expressions at whose zeros the formula changes branch, or stops being defined."""
    for node in sympy.preorder_traversal(formula):
        if node.is_Relational or isinstance(node, _COMPARING):
            for left, right in combinations(node.args[:8], 2):
                yield from factors(_minus(left, right))
        elif isinstance(node, _SIGNED) or (node.is_Pow and not node.exp.is_Integer):
            yield from factors(node.args[0])
        elif isinstance(node, _ROUNDING):
            yield from (_minus(node.args[0], sympy.Integer(step)) for step in (1, 2, 100))
        elif isinstance(node, sympy.Contains):
            yield from (_minus(node.args[0], end) for end in _ends(node.args[1]))


def factors(switch: Any) -> Iterator[Any]:
    if switch.is_Mul or switch.is_Pow or isinstance(switch, sympy.Abs):
        for part in switch.args if switch.is_Mul else switch.args[:1]:
            yield from factors(part)
    else:
        yield switch


def _ends(members: Any) -> Iterator[Any]:
    for node in sympy.preorder_traversal(members):
        if isinstance(node, sympy.Interval | sympy.FiniteSet):
            yield from (part for part in node.args if isinstance(part, sympy.Expr))


def _minus(left: Any, right: Any) -> Any:
    if left == 0 or right == 0:
        return right if left == 0 else left
    return sympy.Add(left, sympy.Mul(-1, right, evaluate=False), evaluate=False)
