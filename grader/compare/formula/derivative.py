"""A derivative, from differences over a tiny step at a raised precision."""

from math import comb
from typing import Any

import mpmath
from mpmath import mp

from grader.compare.formula.ball import ZERO, Ball, Function, GaveUp, Undefined, rounded

STEP_BITS = 80
MAX_ORDER = 8
MAX_BITS = 4096
AGREEMENT = 1e-12


def derivative(function: Function, place: Ball, order: int) -> Ball:
    """Raises Undefined at a kink or a jump, where the two sides disagree."""
    if not order:
        return function(place)
    scale = mpmath.mag(place.value or 1)
    step_bits = STEP_BITS + max(0, -scale)
    bits = mp.prec + order * step_bits + max(0, scale)
    if order > MAX_ORDER:
        raise GaveUp
    if bits > MAX_BITS:
        raise Undefined
    step = mpmath.ldexp(1, -step_bits)
    with mpmath.workprec(bits):
        # The right side takes double steps, or the two would err alike on an odd function.
        offsets = [*range(-order, 0), *range(0, 2 * order + 1, 2)]
        samples = [function(Ball(place.value + offset * step, ZERO)) for offset in offsets]
        left, right = _difference(samples[: order + 1]), _difference(samples[order:]) / 2**order
    doubt = max(sample.error for sample in samples)
    slope, spread = (left + right) / 2 / step**order, abs(right - left) / step**order
    if not slope or spread > AGREEMENT * abs(slope) or not all(one.value for one in samples):
        # No clear slope shows. That is a result only if the samples' own errors explain it.
        noise = 2 ** (order + 1) * doubt / step**order
        if spread > noise + AGREEMENT * abs(slope):
            raise Undefined
        return rounded(slope, noise + spread)
    # A float's error is the same in every sample, so it scales the slope and does not swamp it.
    inherited = 16 * doubt * abs(slope) / max(abs(sample.value) for sample in samples)
    return rounded(slope, spread * (1 + place.error / step) + inherited + abs(slope) * 1e-40)


def _difference(samples: list[Ball]) -> Any:
    order = len(samples) - 1
    return sum((-1) ** (order - n) * comb(order, n) * one.value for n, one in enumerate(samples))
