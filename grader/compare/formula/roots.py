"""Where a function of one number is zero."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any

import mpmath

from grader.compare.formula.ball import BITS, ZERO, Ball, Function, Undefined, ball, rounded

STEPS = 60
MAX_ROOTS = 8  # on one line; those of moderate size come first


def roots(function: Function, ladder: Sequence[Ball]) -> list[Ball]:
    """Those on the ladder, between rungs of opposite sign, and at the bottom of a dip."""
    function = _real_part(function)
    heights = {}
    for rung in ladder:
        with suppress(Undefined):
            heights[rung.value] = function(rung).value
    for bottom in _dips(function, dict(heights)):
        with suppress(Undefined):
            heights[bottom] = function(Ball(bottom, ZERO)).value
    spans = [(a, b) for a, b in pairwise(sorted(heights)) if heights[a] * heights[b] < 0]
    spans += [(x, x) for x in heights if not heights[x]]
    found = []
    for low, high in sorted(spans, key=lambda span: abs(mpmath.mag(span[0] or 1)))[:MAX_ROOTS]:
        with suppress(Undefined):
            root = crossing(lambda x: function(Ball(x, ZERO)).value, low, high, BITS)
            found.append(_widened(function, root))
    return found


def complex_roots(function: Function, starts: Sequence[Ball]) -> list[Ball]:
    """Those that the secant method reaches from these places in the complex plane."""
    found: list[Ball] = []
    for start in starts:
        with suppress(Undefined):
            root = _secant(function, start.value)
            if all(abs(root.value - other.value) > 1e-9 for other in found):
                found.append(root)
    return found


def _secant(function: Function, start: Any) -> Ball:
    a, b = start, start * (1 + 0.125j)
    at_a = function(Ball(a, ZERO))
    for _ in range(STEPS):
        at_b = function(Ball(b, ZERO))
        if at_b.value == at_a.value:
            break
        slope = (at_b.value - at_a.value) / (b - a)
        if not at_b.value:
            return rounded(b, 4 * at_b.error / abs(slope))
        a, at_a, b = b, at_b, b - at_b.value / slope
        if a == b:
            break
    raise Undefined


def _real_part(function: Function) -> Function:
    def real_part(place: Ball) -> Ball:
        height = function(place)
        if not isinstance(height, Ball):
            raise Undefined
        return Ball(height.value.real, height.error)

    return real_part


def _dips(function: Function, heights: dict[Any, Any]) -> Iterator[Any]:
    """A double root, or two close ones, show no change of sign from rung to rung."""

    def slope(x: Any) -> Any:
        step = mpmath.ldexp(abs(x) or 1, -BITS // 2)
        return function(Ball(x + step, ZERO)).value - function(Ball(x - step, ZERO)).value

    rungs = sorted(heights)
    for left, middle, right in zip(rungs, rungs[1:], rungs[2:], strict=False):
        if heights[middle] and min(heights[x] / heights[middle] for x in (left, right)) >= 1:
            with suppress(Undefined):
                if slope(left) * slope(right) < 0:
                    yield crossing(slope, left, right, BITS // 2)


def crossing(height: Callable[[Any], Any], a: Any, b: Any, bits: int) -> Any:
    """By Ridders' method. Raises Undefined at a pole or a jump, which no step brings nearer 0."""
    at_a, at_b = height(a), height(b)
    start = max(abs(at_a), abs(at_b))
    for step in range(STEPS):
        if not at_b or abs(b - a) <= mpmath.ldexp(abs(b), -bits):
            break
        if step > STEPS // 3 and abs(at_b) > start / 100:
            raise Undefined
        middle = (a + b) / 2
        at_middle = height(middle)
        x = middle + (middle - a) * mpmath.sign(at_a - at_b) * at_middle / mpmath.sqrt(
            at_middle**2 - at_a * at_b
        )
        at_x = height(x)
        if at_x * at_middle < 0:
            a, at_a = middle, at_middle
        elif at_x * at_b < 0:
            a, at_a = b, at_b
        b, at_b = x, at_x
    return b


def _widened(function: Function, root: Any) -> Ball:
    """As a simple fraction if it is one, and else with all the doubt that there is about it."""
    if abs(root) < 1e15:
        simple = ball(Fraction(float(root)).limit_denominator(10**4))
        if abs(simple.value - root) <= abs(root) * 1e-6 and not function(simple).value:
            return simple
    radius = mpmath.ldexp(abs(root), -BITS)
    while not all(function(Ball(root + side, ZERO)).value for side in (radius, -radius)):
        radius *= 256
        if not 0 < radius < abs(root) * 1e-9:
            raise Undefined
    return Ball(root, 2 * radius)
