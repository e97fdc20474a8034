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
    new = set(map(_essence, lines)) - set(map(_essence, (start, *results)))
    if results and _essence(results[0]) != _essence(start):
        return len(new)
    return len(new) + _gatherings(lines, start)


def _gatherings(lines: Sequence[Any], start: Any) -> int:
    """How many gather like terms, which is all the work there is in solving 3x + 2 = x + 8."""
    if not start.is_Relational:
        return 0
    alike = [line for line in lines if line.is_Relational and _essence(line) == _essence(start)]
    sizes = {_term_count(line) for line in alike if 0 not in line.args}
    return sum(size < _term_count(start) for size in sizes)


def _term_count(line: Any) -> int:
    return sum(len(sympy.Add.make_args(_evaluated(side))) for side in line.args)


def _essence(line: Any) -> Any:
    """The same for lines that differ by their order, or by what is done alike to both sides."""
    if isinstance(line, sympy.And | sympy.Or):
        cases = frozenset(map(_essence, line.args))
        return next(iter(cases)) if len(cases) == 1 else cases
    if not isinstance(line, sympy.Rel):
        return line if is_statement(line) else _without_numbers(_evaluated(line))
    left, right = _unwrapped(_evaluated(line.lhs), _evaluated(line.rhs))
    left, right = _without_common_factors(left, right)
    common = sympy.Add(*set(sympy.Add.make_args(left)) & set(sympy.Add.make_args(right)))
    left, right = _without_common_factors(left - common, right - common)
    difference = left - right
    return frozenset([_without_numbers(difference), _without_numbers(-difference)])


def _without_common_factors(left: Any, right: Any) -> tuple[Any, Any]:
    if 0 in (left, right):
        return left, right
    powers = dict(factor.as_base_exp() for factor in sympy.Mul.make_args(right))
    for factor in sympy.Mul.make_args(left):
        base, power = factor.as_base_exp()
        other = powers.get(base, sympy.S.Zero)
        if power == other or (power.is_Rational and other.is_Rational and power * other > 0):
            common = factor if power == other else base ** min(power, other, key=abs)
            left, right = left / common, right / common
    return left, right


def _unwrapped(left: Any, right: Any) -> tuple[Any, Any]:
    """Without a function that has been applied to both sides."""
    is_function = isinstance(left, sympy.Function) and not isinstance(left, AppliedUndef)
    if is_function and left.func == right.func and len(left.args) == len(right.args) == 1:
        return _unwrapped(left.args[0], right.args[0])
    return left, right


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
