"""Numbers with a bound on their error, and the ways in which a formula can lack a value.

One rule settles rounding, floats and ties alike: a difference that lies within its own error is
zero.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import mpmath
import sympy
from mpmath import mp, mpc, mpf

BITS = 256
SPARE_BITS = 32  # carried beyond what is trusted, so that an error's effect can be measured
MAX_VALUE_BITS = 2**24
RESOLUTION = 1e-9  # agreement to fewer digits than this is no evidence


class Ball(NamedTuple):
    value: Any
    error: Any


Point = Mapping[str, Ball]
Function = Callable[[Ball], Ball]
ZERO = mpf(0)


class Undefined(ArithmeticError):
    """No value can be computed at this point. Only the subclasses say that none exists."""

    case: Any = None  # the case of a Piecewise in which it happened


class NoCase(Undefined):
    """The formula says so itself: `nan`, `zoo`, or a Piecewise with no case for this point."""


class Pole(Undefined):
    """A division by zero, the logarithm of zero, or the like."""


class OutOfRange(Undefined):
    """A part of the formula is used beyond the range in which it has a real value."""

    part: Any = None
    conditions: tuple[Any, ...] = ()  # those of the Piecewise cases that led to the part


class NotReal(OutOfRange):
    """A root or a logarithm of a negative number, or the like."""


class Diverges(OutOfRange):
    """A series or an integral whose terms grow without bound."""


class GaveUp(Exception):
    """The formula holds something that cannot be evaluated here, or the budget is spent."""


def ball(number: Fraction | int | complex) -> Ball:
    if isinstance(number, complex):
        return Ball(mpc(number), ZERO)
    if number.denominator == 1 and abs(number.numerator) < 2**BITS:
        return Ball(mpf(number.numerator), ZERO)
    return rounded(mpf(number.numerator) / number.denominator, ZERO)


def rounded(value: Any, error: Any) -> Ball:
    """The result of one operation, with the error of rounding it added."""
    if isinstance(value, mpc) and abs(value.imag) <= error:
        value, error = value.real, error + abs(value.imag)
    size = abs(value)
    if size and not abs(mpmath.mag(size)) < MAX_VALUE_BITS:  # also true of infinity and NaN
        raise Undefined
    if size <= error:
        return Ball(ZERO, error + size)
    if not error and size < 2**BITS and mpmath.isint(value):
        return Ball(mpmath.mpmathify(value), ZERO)
    return Ball(value, error + mpmath.ldexp(size, SPARE_BITS - mp.prec))


def total(parts: Sequence[Ball]) -> Ball:
    value = mpmath.fsum(part.value for part in parts)  # rounded once, whatever the order
    error = sum(part.error for part in parts)
    sizes = [mpmath.mag(part.value) for part in parts if part.value] if parts[2:] else []
    if sizes and max(sizes) - min(sizes) > mp.prec and mpmath.isfinite(value):
        error += mpmath.ldexp(1, max(sizes) + SPARE_BITS - 2 * mp.prec)  # the least may be lost
    try:
        return rounded(value, error)
    except Undefined:
        return _infinite(value)


def product(parts: Sequence[Ball]) -> Ball:
    value, error = mpf(1), ZERO
    for part in parts:
        error = error * (abs(part.value) + part.error) + abs(value) * part.error
        value *= part.value
    try:
        return rounded(value, error)
    except Undefined:
        return _infinite(value)


def negated(part: Ball) -> Ball:
    return Ball(-part.value, part.error)


def difference(left: Ball, right: Ball) -> Ball:
    if mpmath.isinf(left.value) or mpmath.isinf(right.value):
        return Ball(ZERO if left.value == right.value else left.value - right.value, ZERO)
    return rounded(left.value - right.value, left.error + right.error)


def quotient(top: Ball, bottom: Ball) -> Ball:
    if not bottom.value:
        raise Pole
    value = top.value / bottom.value
    return rounded(value, 2 * (top.error + abs(value) * bottom.error) / abs(bottom.value))


def is_sharp(*numbers: Ball) -> bool:
    """Whether the numbers are known well enough for their agreement to mean something."""
    size = max(abs(number.value) for number in numbers) or 1
    return bool(sum(number.error for number in numbers) <= RESOLUTION * size)


def _infinite(value: Any) -> Ball:
    if mpmath.isnan(value):  # infinity less infinity, or times zero
        raise Pole
    if not mpmath.isinf(value):
        raise Undefined
    return Ball(value, ZERO)


@lru_cache(maxsize=4096, typed=True)
def constant(node: Any, bits: int) -> Ball | bool:
    if node is sympy.true or node is sympy.false:
        return bool(node)
    if node.is_Rational:
        return ball(Fraction(node.p, node.q))
    if node.is_Float:
        return _float(mpf(node._mpf_))
    if node is sympy.oo or node is sympy.S.NegativeInfinity:
        return Ball(mpf(float(node)), ZERO)
    if node is sympy.nan or node is sympy.zoo:
        raise NoCase
    if not node.is_number:
        raise GaveUp
    return rounded(node._to_mpmath(bits), ZERO)


def _float(value: Any) -> Ball:
    """A float stands for the number that its writer meant.

    A short decimal was typed, and is exact. One of 13 to 15 digits is good to its last bit or two.
    A longer one came out of arithmetic, such as 1 - 0.99 or 1 / 3, and has lost a few more.
    """
    if not 1e-300 < abs(value) < 1e300:
        return rounded(value, abs(value) * 1e-13)
    double = float(value)
    if float(f"{double:.12g}") == double:
        return ball(Fraction(repr(double)))
    if float(f"{double:.15g}") == double:
        return Ball(value, abs(value) * 5e-16)
    # What is left when numbers near 1 cancel, as in 1 - 0.9995, ends at their last bit.
    last_bit = 1 / Fraction(double).denominator
    return rounded(value, abs(value) * 2e-14 + (2 * last_bit if 2**-58 < last_bit < 2**-48 else 0))
