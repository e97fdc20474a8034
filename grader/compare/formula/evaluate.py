"""A formula's value at a point, with a bound on its error.

The tree is walked here and never handed to `subs` or `simplify`, so the work is bounded whatever a
student returns. One rule settles rounding, floats and ties alike: a difference that lies within
its own error is zero.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import mpmath
import sympy
from mpmath import mp, mpf

BITS = 256
SPARE_BITS = 32  # carried beyond what is trusted, so that an error's effect can be measured
BUDGET = 400_000  # steps for one comparison: a few seconds
MAX_VALUE_BITS = 2**24
MAX_ARGUMENT_BITS = 128
MAX_TERMS = 200
SATURATED = 12  # past this, tanh and erf have lost their distance from 1


class Ball(NamedTuple):
    value: Any
    error: Any


Point = Mapping[str, Ball]
ZERO = mpf(0)


class Undefined(ArithmeticError):
    """The formula has no real value at this point, or none that can be computed."""


class NotReal(Undefined):
    """A root or a logarithm of a negative number, or the like."""


class NoBranch(Undefined):
    """A Piecewise has nothing to say about this point."""


class GaveUp(Exception):
    """The formula holds an unknown function, or the budget is spent."""


def _binomial(n: Any, k: Any) -> Any:
    if n < 0 and mpmath.isint(n):  # here the conventions disagree
        raise Undefined
    return mpmath.binomial(n, k)


_SAME_NAME = """exp sin cos tan cot sec csc asin acos atan acot asec acsc atan2 sinh cosh tanh coth
    sech csch asinh acosh atanh acoth re im arg factorial gamma loggamma beta erf erfc erfinv"""
_SMOOTH: dict[str, Callable[..., Any]] = {
    **{name: getattr(mpmath, name) for name in _SAME_NAME.split()},
    "Abs": abs,
    "Pow": operator.pow,
    "log": mpmath.log,
    "conjugate": mpmath.conj,
    "binomial": _binomial,
    "RisingFactorial": mpmath.rf,
    "FallingFactorial": mpmath.ff,
}
_RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LOGIC: dict[str, Callable[[list[bool]], bool]] = {
    "And": all,
    "Or": any,
    "Not": lambda parts: not parts[0],
    "Xor": lambda parts: sum(parts) % 2 == 1,
    "Implies": lambda parts: parts[1] or not parts[0],
    "Equivalent": lambda parts: len(set(parts)) == 1,
    "ITE": lambda parts: parts[1] if parts[0] else parts[2],
}


def ball(number: Fraction | int) -> Ball:
    if number.denominator == 1 and abs(number) < 2**BITS:
        return Ball(mpf(number.numerator), ZERO)
    return _rounded(mpf(number.numerator) / number.denominator, ZERO)


def difference(left: Ball, right: Ball) -> Ball:
    if mpmath.isinf(left.value) or mpmath.isinf(right.value):
        return Ball(ZERO if left.value == right.value else left.value - right.value, ZERO)
    return _rounded(left.value - right.value, left.error + right.error)


class Evaluator:
    """Serves one comparison, and keeps its budget."""

    def __init__(self) -> None:
        self.budget = BUDGET
        self.tied = False  # whether the last formula stood on the boundary of an inequality
        self._point: Point = {}
        self._complex = False
        self._blurred = False  # something was lost in the error, so a tie may not be one

    def at(self, formula: Any, point: Point) -> Any:
        """A Ball or a bool. Raises Undefined."""
        self._point, self._complex = point, _is_complex(formula)
        self.tied = self._blurred = False
        try:
            value = self._walk(formula)
        except Undefined:
            raise
        except (ArithmeticError, ValueError, TypeError) as error:  # a pole, or a complex `<`
            raise Undefined from error
        if self._complex and isinstance(value, Ball) and abs(value.value.imag) <= value.error:
            return Ball(value.value.real, value.error)
        return value

    def _walk(self, node: Any) -> Any:
        self.budget -= 1
        if self.budget < 0:
            raise GaveUp
        if node.is_Symbol:
            return self._point[node.name]
        if not node.args:
            return _constant(node, mp.prec)
        head = type(node).__name__
        if head == "Piecewise":
            for value, condition in (pair.args for pair in node.args):
                if self._truth(condition):
                    if value is sympy.nan:
                        break
                    return self._walk(value)
            raise NoBranch
        if head in _LOGIC:
            return _LOGIC[head]([self._truth(part) for part in node.args])
        if head in ("Sum", "Product"):
            return self._series(
                node.function, node.limits, self._add if head == "Sum" else _multiply
            )
        parts = [self._walk(part) for part in node.args]
        if not all(isinstance(part, Ball) for part in parts):
            raise Undefined
        if node.is_Relational:
            gap = self._sign(difference(*parts), ordered=node.rel_op not in ("==", "!="))
            return bool(_RELATIONS[node.rel_op](gap, 0))
        return self._apply(head, parts)

    def _apply(self, head: str, parts: list[Ball]) -> Ball:
        match head:
            case "Add" | "UnevaluatedExpr":
                return self._add(parts)
            case "Mul":
                return _multiply(parts)
            case "Min" | "Max":
                best = (min if head == "Min" else max)(parts)
                return max((p for p in parts if not difference(p, best).value), key=_error)
            case "sign":
                return ball(self._sign(parts[0]))
            case "Heaviside":
                sign = self._sign(parts[0])
                return parts[1] if sign == 0 else ball(int(sign > 0))
            case "KroneckerDelta":
                return ball(int(not self._sign(difference(*parts[:2]), ordered=False)))
            case "floor":
                return self._floor(parts[0])
            case "ceiling":
                return _negated(self._floor(_negated(parts[0])))
            case "Mod":
                times = self._floor(self._smooth(operator.truediv, parts))
                return self._add([parts[0], _negated(_multiply([times, parts[1]]))])
        if head not in _SMOOTH:
            raise GaveUp
        unbounded = {"Pow": 1, "log": 2, "Abs": 1}.get(head, 0)
        if any(mpmath.mag(part.value) > MAX_ARGUMENT_BITS for part in parts[unbounded:]):
            raise Undefined
        if head in ("tanh", "coth", "erf", "erfc") and abs(parts[0].value) > SATURATED:
            self._blurred = True
        self.budget -= 2 if head == "Pow" else 10
        return self._smooth(_SMOOTH[head], parts)

    def _add(self, parts: Sequence[Ball]) -> Ball:
        total = _rounded(sum(part.value for part in parts), sum(map(_error, parts)))
        if any(part.value and abs(part.value) <= total.error for part in parts):
            self._blurred = True
        return total

    def _smooth(self, function: Callable[..., Any], parts: Sequence[Ball]) -> Ball:
        """The error is measured, by moving each argument to the edge of its own."""
        values = [part.value for part in parts]
        value, error = function(*values), ZERO
        if not (self._complex or isinstance(value, mpf)):
            raise NotReal
        for index, part in enumerate(parts):
            if part.error:
                moved = function(*values[:index], part.value + part.error, *values[index + 1 :])
                error += 2 * abs(moved - value)
        return _rounded(value, error)

    def _sign(self, gap: Ball, *, ordered: bool = True) -> int:
        if gap.value:
            return 1 if not ordered or gap.value > 0 else -1
        if self._blurred:
            raise Undefined
        self.tied |= ordered
        return 0

    def _floor(self, part: Ball) -> Ball:
        if part.error > 0.01:
            raise Undefined
        nearest = Ball(mpmath.nint(part.value), ZERO)
        return Ball(nearest.value - (self._sign(difference(part, nearest)) < 0), ZERO)

    def _truth(self, node: Any) -> bool:
        if not isinstance(truth := self._walk(node), bool):
            raise Undefined
        return truth

    def _series(self, term: Any, limits: Any, combine: Callable[[list[Ball]], Ball]) -> Any:
        if not limits:
            return self._walk(term)
        *inner, (index, *bounds) = limits
        first, last = (self._walk(bound).value for bound in bounds)
        if not (mpmath.isint(first) and mpmath.isint(last) and -1 <= last - first < MAX_TERMS):
            raise Undefined
        outer, terms = self._point, []
        for number in range(int(first), int(last) + 1):
            self._point = {**outer, index.name: ball(number)}
            terms.append(self._series(term, inner, combine))
        self._point = outer
        return combine(terms)


def _multiply(parts: Sequence[Ball]) -> Ball:
    value, error = mpf(1), ZERO
    for part in parts:
        error = error * (abs(part.value) + part.error) + abs(value) * part.error
        value *= part.value
    return _rounded(value, error)


def _negated(part: Ball) -> Ball:
    return Ball(-part.value, part.error)


def _error(part: Ball) -> Any:
    return part.error


def _rounded(value: Any, error: Any) -> Ball:
    size = abs(value)
    if size and not abs(mpmath.mag(size)) < MAX_VALUE_BITS:  # also true of infinity and NaN
        raise Undefined
    if size <= error:
        return Ball(ZERO, error + size)
    if not error and size < 2**BITS and mpmath.isint(value):
        return Ball(mpmath.mpmathify(value), ZERO)
    return Ball(value, error + mpmath.ldexp(size, SPARE_BITS - mp.prec))


@lru_cache(maxsize=256)
def _is_complex(formula: Any) -> bool:
    return bool(formula.has(sympy.I))


@lru_cache(maxsize=4096, typed=True)
def _constant(node: Any, bits: int) -> Ball | bool:
    if node is sympy.true or node is sympy.false:
        return bool(node)
    if node.is_Rational:
        return ball(Fraction(node.p, node.q))
    if node.is_Float:
        return _float(mpf(node._mpf_))
    if node is sympy.oo or node is sympy.S.NegativeInfinity:
        return Ball(mpf(float(node)), ZERO)
    if node is sympy.nan or node is sympy.zoo:
        raise Undefined
    if not node.is_number:
        raise GaveUp
    return _rounded(node._to_mpmath(bits), ZERO)


def _float(value: Any) -> Ball:
    """A float stands for the number that its writer meant.

    A short decimal was typed, and is exact. One of 13 to 15 digits is good to its last bit or two.
    A longer one came out of arithmetic, such as 1 - 0.99 or 1 / 3, and has lost a few more.
    """
    if not 1e-300 < abs(value) < 1e300:
        return _rounded(value, abs(value) * 1e-13)
    double = float(value)
    if float(f"{double:.12g}") == double:
        return ball(Fraction(repr(double)))
    if float(f"{double:.15g}") == double:
        return Ball(value, abs(value) * 5e-16)
    # What is left when numbers near 1 cancel, as in 1 - 0.9995, ends at their last bit.
    last_bit = 1 / Fraction(double).denominator
    return _rounded(value, abs(value) * 2e-14 + (2 * last_bit if 2**-58 < last_bit < 2**-48 else 0))
