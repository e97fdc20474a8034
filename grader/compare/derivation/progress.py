"""Telling the lines that do some work from those that only dress up another."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from grader.compare.derivation.expectations import expectations_in, is_expectation
from grader.compare.formula.names import names


def is_statement(line: Any) -> bool:
    return isinstance(line, Boolean) and not line.is_Symbol


def is_open(line: Any, random: Collection[Any]) -> bool:
    """Whether it has a sum, an integral, a derivative, or the expectation of something random."""
    inside = {name for one in expectations_in(line) for name in names(one.args[0])}
    return bool(inside & set(map(str, random))) or line.has(
        sympy.Sum, sympy.Integral, sympy.Derivative
    )


def steps_in(
    lines: Sequence[Any], start: Any, lack: Callable[[Any], str], results: Sequence[Any] = ()
) -> int:
    """How many are new, and are not yet the result."""
    lines = [line for line in lines if lack(line)]
    # To split off the result is a real route, but only if the rest is then worked down to nothing.
    padded = {line for line in lines if any(_pads(line, one) for one in (start, *results))}
    lines = [line for line in lines if line not in padded or len(padded) > 1]
    new = set(map(_essence, lines)) - set(map(_essence, (start, *results)))
    if results and _essence(results[0]) != _essence(start):
        return len(new)
    return len(new) + _gatherings(lines, start)


def _pads(line: Any, other: Any) -> bool:
    """Whether an expression is the other inside an E, or with terms that add up to nothing."""
    if is_statement(line):
        return False
    ours, theirs = (set(sympy.Add.make_args(_evaluated(one))) for one in (line, other))
    return theirs < ours or (is_expectation(line) and _evaluated(line.args[0]) == _evaluated(other))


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
    """Without a function or a power that has been applied to both sides."""
    is_function = isinstance(left, sympy.Function) and not isinstance(left, AppliedUndef)
    if is_function and left.func == right.func and len(left.args) == len(right.args) == 1:
        return _unwrapped(left.args[0], right.args[0])
    if left.is_Pow and left.exp.is_Integer and left.exp > 1:
        bases = [factor.as_base_exp() for factor in sympy.Mul.make_args(right)]
        if all(power.is_Integer and power % left.exp == 0 for _, power in bases):
            return left.base, sympy.Mul(*(base ** (power / left.exp) for base, power in bases))
    return left, right


def _evaluated(formula: Any) -> Any:
    """As sympy would have had it without `evaluate=False`, and with symbols known by name."""
    if formula.is_Symbol:
        return sympy.Symbol(formula.name)
    if formula.is_Float:
        return sympy.nsimplify(formula, rational=True)
    formula = formula.func(*map(_evaluated, formula.args)) if formula.args else formula
    is_even_power = formula.is_Pow and formula.exp.is_even
    if is_even_power and formula.base.could_extract_minus_sign():
        return (-formula.base) ** formula.exp
    return formula


def _without_numbers(formula: Any) -> Any:
    """sympy spreads a number over a sum, so 2*(a + b) and a + b must be made to look alike."""
    return formula.as_content_primitive()[1]
