"""The result of a comparison, and a counterexample as it should be read."""

from typing import Any

import mpmath
import sympy
from msgspec import Struct

from grader.compare.formula.ball import Ball, Point
from grader.compare.formula.names import owner
from grader.compare.formula.sets import Member


class Comparison(Struct, frozen=True):
    equal: bool | None
    point: tuple[tuple[str, str], ...] = ()  # a counterexample
    got: str = ""
    expected: str = ""
    gap: bool = False  # at the point, only the reference has a value
    unknowns: tuple[str, ...] = ()  # the unknown functions, which had stand-ins at the point
    member: str = ""  # what is in only one of two sets
    surplus: bool = False  # whether that one is the answer
    fault: str = ""  # what is wrong with its shapes, worded to follow "It"


def other_value(point: Point, got: Any, right: Any) -> Comparison:
    """`got` is None where the answer has no value."""
    digits = next((n for n in (6, 12, 18) if _text(got, n) != _text(right, n)), 40)
    return _refutation(
        point, got=_text(got, digits), expected=_text(right, digits), gap=got is None
    )


def other_members(point: Point, member: Member, *, surplus: bool) -> Comparison:
    return _refutation(point, member=_member(member), surplus=surplus)


def _refutation(point: Point, **details: Any) -> Comparison:
    symbols = [name for name in point if owner(name) == name]
    unknowns = dict.fromkeys(owner(name) for name in point if owner(name) != name)
    where = tuple((name, _coordinate(point[name].value)) for name in symbols)
    return Comparison(False, where, unknowns=tuple(unknowns), **details)


def _member(member: Member) -> str:
    if isinstance(member, Ball):
        return _coordinate(member.value)
    return f"({', '.join(map(_member, member))})"


def _text(value: Any, digits: int) -> str:
    if value is None:
        return "no real value"
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, Ball):
        return "a set"
    if value.value.imag:
        return _complex_text(value.value, digits)
    return (
        str(mpmath.nstr(value.value.real, digits))
        .replace(".0e", "e")
        .removesuffix(".0")
        .replace("inf", "infinity")
    )


def _complex_text(value: Any, digits: int) -> str:
    real, size = (_text(Ball(part, 0), digits) for part in (value.real, abs(value.imag)))
    imaginary = "I" if size == "1" else f"{size}*I"
    if not value.real:
        return imaginary if value.imag > 0 else f"-{imaginary}"
    return f"{real} {'+' if value.imag > 0 else '-'} {imaginary}"


def _coordinate(value: Any) -> str:
    """Exactly, where a short decimal or a simple fraction can."""
    decimal = _text(Ball(value, 0), 40)
    if len(decimal) > 10 and not value.imag and abs(value) < 1e6:
        fraction = sympy.Rational(float(value)).limit_denominator(10**4)
        if abs(mpmath.mpf(fraction.p) / fraction.q - value) < 1e-50:
            return str(fraction)
    return decimal if len(decimal) < 36 else _text(Ball(value, 0), 12)
