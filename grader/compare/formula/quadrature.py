"""A definite integral. A rule is refined until it agrees with itself, and else there is none."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

import mpmath
from mpmath import mp, mpf
from mpmath.calculus.quadrature import GaussLegendre

from grader.compare.formula.ball import (
    BITS,
    ZERO,
    Ball,
    Function,
    Undefined,
    negated,
    product,
    rounded,
    total,
)
from grader.compare.formula.series import refuse_growth

AGREEMENT = 1e-11
NEGLIGIBLE = 1e-16
FIRST_STEP, HALVINGS = 0.25, 4
MAX_REACH = 4.6  # at this distance the nodes lie within 1e-67 of the ends
SHIFT = 0.0137  # keeps the nodes off round numbers, where an integrand may be 0/0


def integral(integrand: Function, low: Ball, high: Ball, cuts: Sequence[Any]) -> Ball:
    """`cuts` are the places where the integrand has a kink, a jump or a peak."""
    if low.value > high.value:
        return negated(integral(integrand, high, low, cuts))
    if low.value == high.value:
        # The density 1/(b - a) has no integral at a = b, so the integrand must have a value.
        return product([integrand(low), Ball(ZERO, low.error + high.error)])
    inner = {cut for cut in cuts if _apart(low.value, cut) and _apart(cut, high.value)}
    if not inner and mpmath.isinf(low.value) and mpmath.isinf(high.value):
        inner = {ZERO}
    places = [low.value, *sorted(inner), high.value]
    whole = total([_piece(integrand, a, b) for a, b in pairwise(places) if _apart(a, b)])
    if len(places) == 2 and not _apart(*places):
        raise Undefined
    # An end that is itself uncertain, such as a float, moves the integral with it.
    drift = sum(end.error / abs(end.value or 1) for end in (low, high))
    return rounded(whole.value, whole.error + 1000 * drift * abs(whole.value))


def _apart(low: Any, high: Any) -> bool:
    return bool(high - low > 1e-30 * min(abs(low), abs(high)))


def _piece(integrand: Function, low: Any, high: Any) -> Ball:
    def at(x: Any, weight: Any) -> Ball:
        height = integrand(Ball(x, ZERO))
        return Ball(weight * height.value, weight * height.error)

    if mpmath.isinf(low) or mpmath.isinf(high):
        start, way = (high, -1) if mpmath.isinf(low) else (low, 1)
        refuse_growth(lambda distance: at(start + way * distance.value, 1))

        def outward(t: float) -> Ball:
            distance, weight = _half_line_node(t)
            return at(start + way * distance, weight)

        return _trapezoid(outward)

    def inside(share: Any, weight: Any) -> Ball:
        return at(low + (high - low) * share, (high - low) * weight)

    return _gauss(inside) or _trapezoid(lambda t: inside(*_unit_node(t)))


def _gauss(weighted: Callable[[Any, Any], Ball]) -> Ball | None:
    """Few nodes suffice for a smooth integrand, which makes double integrals affordable."""
    before = None
    for degree in (2, 3, 4):
        terms = [weighted(share, weight) for share, weight in _gauss_nodes(degree)]
        if before and (settled := _settled(before, terms, 1)):
            return settled
        before = terms
    return None


def _trapezoid(weighted: Callable[[float], Ball]) -> Ball:
    """The double-exponential rule, which copes with infinite ranges and with poles at the ends."""
    left, right = _tail(weighted, -1, 0), _tail(weighted, 1, 1)
    terms, step = left + right, FIRST_STEP
    first = -step * (len(left) - 1)
    for _ in range(HALVINGS):
        before = [Ball(2 * term.value, 2 * term.error) for term in terms]
        terms += [weighted(first + step * (place + 0.5)) for place in range(len(terms) - 1)]
        step /= 2
        if settled := _settled(before, terms, step):
            return settled
    raise Undefined


def _tail(weighted: Callable[[float], Ball], way: int, start: int) -> list[Ball]:
    """The terms on one side of the middle, for as far as they matter."""
    terms: list[Ball] = []
    peak, quiet = ZERO, False
    for place in count(start):
        reach = place * FIRST_STEP
        try:
            if reach > MAX_REACH:
                raise Undefined
            terms.append(weighted(way * reach))
        except Undefined:
            if quiet:
                break
            raise
        size = abs(terms[-1].value)
        peak = max(peak, size)
        was_quiet, quiet = quiet, size <= NEGLIGIBLE * peak and (peak > 0 or reach > 2)
        if was_quiet and quiet:
            break
    return terms


def _settled(rough: Sequence[Ball], fine: Sequence[Ball], step: float) -> Ball | None:
    value = mpmath.fsum(term.value for term in fine)
    change = abs(value - mpmath.fsum(term.value for term in rough))
    size, rough_size = (mpmath.fsum(abs(term.value) for term in rule) for rule in (fine, rough))
    # The two sides of a pole cancel in every symmetric rule, but their sizes keep growing.
    if change > AGREEMENT * size or abs(size - rough_size) > size / 10:
        return None
    inherited = mpmath.fsum(term.error for term in fine)
    return rounded(step * value, step * (4 * change + inherited + 100 * NEGLIGIBLE * size))


@lru_cache
def _gauss_nodes(degree: int) -> list[tuple[Any, Any]]:
    """3 * 2**(degree - 1) places between 0 and 1, each with its weight."""
    with mpmath.workprec(BITS):
        return [((1 + x) / 2, w / 2) for x, w in GaussLegendre(mp).calc_nodes(degree, BITS // 2)]


@lru_cache(maxsize=2048)
def _half_line_node(t: float) -> tuple[Any, Any]:
    with mpmath.workprec(BITS):
        shifted = mpf(t) + SHIFT
        distance = mpmath.exp(mp.pi / 2 * mpmath.sinh(shifted))
        return distance, distance * mp.pi / 2 * mpmath.cosh(shifted)


@lru_cache(maxsize=2048)
def _unit_node(t: float) -> tuple[Any, Any]:
    with mpmath.workprec(BITS):
        distance, weight = _half_line_node(t)
        odds = distance**2
        return odds / (1 + odds), 2 * distance * weight / (1 + odds) ** 2
