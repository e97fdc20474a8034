"""Symbolic work on a student's lines, refused where it could grow without bound."""

from math import comb, prod
from typing import Any

import sympy

from grader.compare.formula.ball import GaveUp
from grader.compare.formula.names import nodes

MAX_TERMS = 500
MAX_POWER = 1000
MAX_GROWTH = 2000  # about the operations in a derivative
# What sympy raises when asked to rebuild a formula that makes no sense, such as `zoo < 1`.
SYMPY_ERRORS = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)
_LAZY = (sympy.Add, sympy.Mul, sympy.Pow, sympy.Rel, sympy.Piecewise, sympy.Function)


def require_moderate(line: Any) -> None:
    """Raises GaveUp for a power that sympy would take too long to work out."""
    for node in sympy.postorder_traversal(line):  # so that a tower is met at its top
        is_sized = node.is_Pow or isinstance(node, sympy.factorial | sympy.gamma)
        if is_sized and node.args[-1].is_number:
            size = abs(node.args[-1].evalf(5))
            if size.is_comparable and size > MAX_POWER:
                raise GaveUp


def differentiated(formula: Any) -> Any:
    """With its derivatives worked out, so that their roots can be found. Costly ones stay."""
    parts = [differentiated(part) for part in formula.args]
    if isinstance(formula, sympy.Derivative):
        order = sympy.Add(*(times for _, times in formula.args[1:]))
        is_smooth = not parts[0].has(sympy.Abs, sympy.Piecewise, sympy.Integral, sympy.Product)
        if order.is_Integer and is_smooth and sympy.count_ops(parts[0]) * 4**order < MAX_GROWTH:
            return sympy.diff(parts[0], *parts[1:])
    if all(new is old for new, old in zip(parts, formula.args, strict=True)):
        return formula
    return formula.func(*parts, **({"evaluate": False} if isinstance(formula, _LAZY) else {}))


def expanded(formula: Any) -> Any:
    """Raises GaveUp if there would be too many terms."""
    _term_count(formula)
    return sympy.expand(formula)


def _term_count(formula: Any) -> int:
    counts = [_term_count(part) for part in formula.args]
    count = 1
    if formula.is_Add:
        count = sum(counts)
    elif formula.is_Mul:
        count = prod(counts)
    elif formula.is_Pow:
        power = min(int(abs(formula.exp.as_coeff_Add()[0])), MAX_POWER)
        count = comb(counts[0] + power - 1, power)
    if count > MAX_TERMS:
        raise GaveUp
    return count


def coefficients(formula: Any, unknown: Any) -> list[Any]:
    """Of a polynomial in the unknown, from the highest power down. Of anything else, none."""
    blank = sympy.Dummy()
    by_power: dict[int, Any] = {}
    for term in sympy.Add.make_args(expanded(formula.xreplace({unknown: blank}))):
        factor, power = term.as_coeff_exponent(blank)
        if factor.has(blank) or not power.is_Integer or not 0 <= power <= MAX_POWER:
            return []
        by_power[int(power)] = by_power.get(int(power), 0) + factor
    return [by_power.get(power, sympy.S.Zero) for power in range(max(by_power), -1, -1)]


def substituted(formula: Any, symbol: Any, value: Any) -> Any:
    """With nothing worked out, so that a division by zero stays where it can be seen."""
    if formula == symbol:
        return value
    if symbol not in formula.free_symbols:
        return formula
    parts = [substituted(part, symbol, value) for part in formula.args]
    if isinstance(formula, _LAZY):
        return formula.func(*parts, evaluate=False)
    return formula.func(*parts)


def with_plain_sums(line: Any) -> Any:
    """Each sum split into its terms, with constants outside and a standard name for its index."""

    def plain(series: Any) -> Any:
        inside = series.function
        for index, low, high in series.limits:
            terms = []
            for term in sympy.Add.make_args(expanded(inside)):
                constant, varying = term.as_independent(index, as_Add=False)
                if varying == 1 and (high - low + 1).is_nonnegative and (high - low).is_integer:
                    terms.append(constant * (high - low + 1))
                    continue
                depth = sum(len(one.limits) for one in nodes(varying, sympy.Sum))
                standard = sympy.Symbol(f"index {depth}", integer=True)
                renamed = varying.xreplace({index: standard})
                terms.append(constant * sympy.Sum(renamed, (standard, low, high)))
            inside = sympy.Add(*terms)
        return inside

    return line.replace(lambda part: isinstance(part, sympy.Sum), plain)
