"""What stands in for an unknown function f(x), or for the terms x[i] of a sequence.

It is a smooth wave with no symmetry and no period. Each point picks another wave, by giving the
two values between which it moves and its phase.
"""

import random
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import mpmath
from mpmath import mpf

from grader.compare.formula.ball import ZERO, Ball, Undefined, ball, product, rounded, total
from grader.compare.formula.functions import MAX_ARGUMENT_BITS, apply

TONES = 3


def stand_in(
    name: str, settings: Sequence[Ball], arguments: Sequence[Ball], choices: Sequence[Fraction]
) -> Ball:
    """The value at these arguments. A function with a discrete range takes one of `choices`."""
    start, end, phase = settings
    share = _wave(name, (phase, *arguments), mpmath.mp.prec)
    if choices:
        return ball(choices[int(share.value * 9973) % len(choices)])
    rest = Ball(1 - share.value, share.error)
    return total([product([start, rest]), product([end, share])])


def fading(arguments: Sequence[Ball]) -> Ball:
    """A factor that makes a stand-in's sums and integrals over infinite ranges converge."""
    squares = total([product([argument, argument]) for argument in arguments])
    return apply("exp", [product([squares, ball(Fraction(-1, 8))])], real_only=False)


@lru_cache(maxsize=4096)
def _wave(name: str, inputs: tuple[Ball, ...], bits: int) -> Ball:
    """Strictly between 0 and 1, for real inputs."""
    if any(mpmath.mag(one.value) > MAX_ARGUMENT_BITS or abs(one.value.imag) > 99 for one in inputs):
        raise Undefined
    height = ZERO
    for shift, *rates in _tones(name, len(inputs)):
        angle = mpmath.fdot(rates, [one.value for one in inputs])
        height += mpmath.sin(angle + shift)
    doubt = sum(one.error + mpmath.ldexp(abs(one.value), 8 - bits) for one in inputs)
    return rounded(mpf(0.5) + height / (2 * TONES + 0.25), doubt * (TONES + abs(height)))


@lru_cache(maxsize=256)
def _tones(name: str, count: int) -> list[list[float]]:
    """For each sine of the wave, a shift and then a rate for each input."""
    chance = random.Random(f"{name} {count}")
    return [
        [chance.uniform(0, 6), *(chance.uniform(0.3, 2) for _ in range(count))]
        for _ in range(TONES)
    ]
