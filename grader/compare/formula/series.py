"""The sum of an infinite series, where its first terms settle it."""

from collections.abc import Sequence
from itertools import pairwise
from math import comb
from typing import Any

import mpmath
from mpmath import mpf

from grader.compare.formula.ball import (
    Ball,
    Diverges,
    Function,
    Undefined,
    ball,
    rounded,
    total,
)

COUNTS = (64, 128, 256, 512)  # of terms, after each of which the series may be settled
NEGLIGIBLE = 1e-24
AGREEMENT = 1e-13
FAR = 2**16


def infinite_sum(term: Function, *, smooth: bool) -> Ball:
    """term(0) + term(1) + ... A slow series is extrapolated, but only if its terms are smooth."""
    refuse_growth(term)
    terms: list[Ball] = []
    for count in COUNTS if smooth else COUNTS[2:]:
        terms += [term(ball(index)) for index in range(len(terms), count)]
        cutoff = NEGLIGIBLE * max(abs(one.value) for one in terms)
        if _has_died_out(term, terms, cutoff):
            partial = total(terms)
            return rounded(partial.value, partial.error + count * cutoff)
        if smooth and (limit := _extrapolated(term, terms)):
            return limit
    raise Undefined


def refuse_growth(term: Function) -> None:
    """Raise Diverges if, far out, the term grows at a steady exponential rate or faster."""
    try:
        sizes = [abs(term(ball(place)).value) for place in (FAR // 4, FAR // 2, FAR)]
    except Undefined:
        return
    if all(sizes):
        earlier, later = (mpmath.log(high / low) for low, high in pairwise(sizes))
        if earlier > 16 and later > 1.95 * earlier:
            raise Diverges


def _has_died_out(term: Function, terms: Sequence[Ball], cutoff: Any) -> bool:
    if any(abs(one.value) > cutoff for one in terms[-12:]):
        return False
    for index in (len(terms) * 2**power + odd for power in (1, 2, 4, 6) for odd in (0, 1)):
        try:
            if abs(term(ball(index)).value) > cutoff:
                return False
        except Undefined:  # it has become too small or too costly to compute
            break
    return bool(cutoff) or len(terms) == COUNTS[-1]


def _extrapolated(term: Function, terms: Sequence[Ball]) -> Ball | None:
    values = [one.value for one in terms if one.value]
    if len(values) < 30 or not _converges(term, values[-12:]):
        return None
    rough, fine = _levin(values[:-8], 20), _levin(values, 28)
    size = max(map(abs, values))
    if abs(fine - rough) > AGREEMENT * size:
        return None
    inherited = sum(one.error for one in terms) * (1 + abs(fine) / size)
    return rounded(fine, 16 * (abs(fine - rough) + inherited) + NEGLIGIBLE * size)


def _converges(term: Function, last: Sequence[Any]) -> bool:
    """Extrapolation gives even a divergent series a value, so the far terms must vouch for it."""
    if any(abs(later) >= abs(earlier) for earlier, later in pairwise(last)):
        return False
    try:
        near, far = (
            max(abs(term(ball(place + odd)).value) for odd in (0, 1)) for place in (FAR // 16, FAR)
        )
    except Undefined:
        return False
    alternating = all((later / earlier).real < 0 for earlier, later in pairwise(last))
    # Terms of one sign must fall faster than 1/k, which falls sixteenfold between those places.
    return bool(far <= 0.9 * near / (1 if alternating else 16))


def _levin(values: Sequence[Any], order: int) -> Any:
    """Levin's u-transform of the last partial sums."""
    first = len(values) - order - 1
    partial = mpmath.fsum(values[:first])
    top = bottom = mpf(0)
    for step, value in enumerate(values[first:]):
        partial += value
        weight = (-1) ** step * comb(order, step) * (first + step + 1) ** (order - 2) / value
        top += weight * partial
        bottom += weight
    return top / bottom
