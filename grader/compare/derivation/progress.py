"""Telling the lines that do some work from those that only dress up another."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

_OPEN = (AppliedUndef, sympy.Sum, sympy.Integral, sympy.Derivative)


def is_statement(line: Any) -> bool:
    return isinstance(line, Boolean) and not line.is_Symbol


def steps_in(
    lines: Sequence[Any], start: Any, lack: Callable[[Any], str], results: Sequence[Any] = ()
) -> int:
    """How many are new, and are not yet the result."""
    lines = [line for line in lines if lack(line)]
    # Where the task is to get rid of an expectation or a sum, algebra after that shows none of it.
    if start.has(*_OPEN) and results and not results[0].has(*_OPEN):
        lines = [line for line in lines if line.has(*_OPEN)]
    return len(set(map(_essence, lines)) - set(map(_essence, (start, *results))))


def _essence(line: Any) -> Any:
    """The same for lines that differ by their order, or by what is done alike to both sides."""
    if isinstance(line, sympy.And | sympy.Or):
        return frozenset(map(_essence, line.args))
    if not isinstance(line, sympy.Rel):
        return line if is_statement(line) else _without_numbers(_evaluated(line))
    left, right = _evaluated(line.lhs), _evaluated(line.rhs)
    for kind in (sympy.Mul, sympy.Add, sympy.Mul):
        common = set(kind.make_args(left)) & set(kind.make_args(right)) - {0}
        left, right = (kind(*(set(kind.make_args(side)) - common)) for side in (left, right))
    difference = left - right
    return frozenset([_without_numbers(difference), _without_numbers(-difference)])


def _evaluated(formula: Any) -> Any:
    """As sympy would have had it without `evaluate=False`, and with symbols known by name."""
    if formula.is_Symbol:
        return sympy.Symbol(formula.name)
    if formula.is_Float:
        return sympy.nsimplify(formula, rational=True)
    return formula.func(*map(_evaluated, formula.args)) if formula.args else formula


def _without_numbers(formula: Any) -> Any:
    """sympy spreads a number over a sum, so 2*(a + b) and a + b must be made to look alike."""
    return formula.as_content_primitive()[1]
