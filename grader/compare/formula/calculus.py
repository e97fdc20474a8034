"""Unevaluated sums, products, integrals, derivatives and substitutions, at a point."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import mpmath
import sympy
from sympy.core.function import AppliedUndef

from grader.compare.formula import functions, quadrature
from grader.compare.formula.ball import (
    ZERO,
    Ball,
    Function,
    GaveUp,
    Pole,
    Undefined,
    ball,
    product,
    total,
)
from grader.compare.formula.derivative import derivative
from grader.compare.formula.names import CALCULUS, SERIES, VARIABLE, coordinates, nodes
from grader.compare.formula.roots import MAX_ROOTS, roots
from grader.compare.formula.series import infinite_sum
from grader.compare.formula.switches import BRANCHING, STEPPED, factors, switches

Bindings = Mapping[Any, Ball]
Evaluate = Callable[[Any, Bindings], Ball]  # a formula's value, with these variables bound
MAX_TERMS = 20_000
MAX_VARYING_TERMS = 200  # where a bound is a symbol, other points will make the sum shorter
_RUNGS = (-1000, -30, -8, -2, -0.5, 0, 0.5, 2, 8, 30, 1000)


def value(node: Any, evaluate: Evaluate) -> Ball:
    if isinstance(node, sympy.Subs):
        places = [evaluate(place, {}) for place in node.point]
        return evaluate(node.expr, dict(zip(node.variables, places, strict=True)))
    if not all(_can_vary(limit[0], node) for limit in node.args[1:]):
        raise GaveUp
    return _Nest(node, evaluate).value(len(node.args) - 1, {})


def is_approximate(formula: Any) -> bool:
    """Whether its value comes from a numerical method, which only moderate points suit."""
    return bool(formula.has(sympy.Integral, sympy.Derivative)) or is_endless(formula)


def is_endless(formula: Any) -> bool:
    """Whether it holds a sum or an integral over an infinite range."""
    limits = (limit for node in nodes(formula, (*SERIES, sympy.Integral)) for limit in node.limits)
    return any(limit.has(sympy.oo, -sympy.oo) for limit in limits)


def is_indefinite(node: Any) -> bool:
    return isinstance(node, sympy.Integral) and any(len(limit) < 3 for limit in node.limits)


def _can_vary(variable: Any, node: Any) -> bool:
    """A symbol can. So can g(x) in the derivative of f(g(x)), as the chain rule writes it."""
    if isinstance(variable, AppliedUndef):
        return isinstance(node, sympy.Derivative) and not node.args[0].has(*CALCULUS)
    return isinstance(variable, VARIABLE)


class _Nest:
    """One node, whose limits are worked through from the outermost, the last, inwards."""

    def __init__(self, node: Any, evaluate: Evaluate) -> None:
        self.node, self.evaluate = node, evaluate
        self.body = node.args[0]

    def value(self, depth: int, bound: Bindings, repeats: int = 1) -> Ball:
        """`repeats` is how many terms the enclosing limits have."""
        if not depth:
            return self.evaluate(self.body, bound)
        variable, *limits = self.node.args[depth]
        ends = [self.evaluate(limit, bound) for limit in limits]

        def inner(place: Ball, terms: int = 1) -> Ball:
            return self.value(depth - 1, {**bound, variable: place}, repeats * terms)

        if isinstance(self.node, sympy.Derivative):
            return derivative(inner, self.evaluate(variable, bound), _count(ends[0]))
        if isinstance(self.node, sympy.Integral):
            return self._integral(inner, variable, ends, bound)
        if any(mpmath.isinf(end.value) for end in ends):
            return self._endless(inner, variable, *ends)
        first, last = map(_whole, ends)
        terms = last - first + 1
        if terms < 0 or (not terms and last < 0):  # here the conventions disagree
            raise Undefined
        if not terms and not _has_value(inner, ball(first)):  # as the mean of no numbers has none
            raise Undefined
        varying = any(map(coordinates, limits))
        if terms * repeats > (MAX_VARYING_TERMS if varying else MAX_TERMS):
            raise Undefined
        parts = [inner(ball(index), terms) for index in range(first, last + 1)]
        return total(parts) if isinstance(self.node, sympy.Sum) else product(parts)

    def _endless(self, term: Function, index: Any, first: Ball, last: Ball) -> Ball:
        if first.value >= last.value:
            raise Undefined
        smooth = not _depends(self.body, BRANCHING, index)
        is_product = isinstance(self.node, sympy.Product)

        def ray(start: int, way: int) -> Ball:
            def addend(step: Ball) -> Ball:
                part = term(ball(start + way * int(step.value)))
                return _logarithm(part) if is_product else part

            return infinite_sum(addend, smooth=smooth)

        if mpmath.isfinite(first.value):
            whole = ray(_whole(first), 1)
        elif mpmath.isfinite(last.value):
            whole = ray(_whole(last), -1)
        else:
            whole = total([ray(0, 1), ray(-1, -1)])
        return functions.apply("exp", [whole], real_only=False) if is_product else whole

    def _integral(self, inner: Function, variable: Any, ends: list[Ball], bound: Bindings) -> Ball:
        if _depends(self.body, STEPPED, variable):
            raise GaveUp  # it has more jumps than can be found
        if len(ends) < 2:  # of all the antiderivatives, the one that is 0 at 0, or else at 1
            end = ends[0] if ends else self.evaluate(variable, bound)
            with suppress(Undefined):
                return self._integral(inner, variable, [ball(0), end], bound)
            return self._integral(inner, variable, [ball(1), end], bound)
        try:
            return quadrature.integral(inner, ends[0], ends[1], self._cuts(variable, ends, bound))
        except Pole as pole:  # one point does not decide an integral
            raise Undefined from pole

    def _cuts(self, variable: Any, ends: Sequence[Ball], bound: Bindings) -> list[Any]:
        low, high = sorted(end.value for end in ends)
        rungs = [mpmath.mpf(rung) for rung in _RUNGS]
        if mpmath.isfinite(high - low):
            rungs = mpmath.linspace(low, high, 9)
        else:
            rungs += [end + rung for end in (low, high) if mpmath.isfinite(end) for rung in rungs]
        ladder = [Ball(rung, ZERO) for rung in rungs if low <= rung <= high]
        cuts = []
        for switch in _cutting(self.body, variable):

            def height(place: Ball, switch: Any = switch) -> Ball:
                return self.evaluate(switch, {**bound, variable: place})

            found = roots(height, ladder)
            if len(found) == MAX_ROOTS:  # there may be more
                raise Undefined
            cuts += [root.value for root in found]
        return cuts


@lru_cache(maxsize=256)
def _cutting(integrand: Any, variable: Any) -> list[Any]:
    """Expressions whose zeros are the integrand's kinks and jumps, or the peaks of its bells."""
    found = dict.fromkeys([*switches(integrand), *_centres(integrand)])
    return [one for one in found if variable.name in coordinates(one)]


def _centres(integrand: Any) -> Iterator[Any]:
    for bell in nodes(integrand, sympy.exp):
        for square in nodes(bell, sympy.Pow):
            if square.exp == 2:
                yield from factors(square.base)


@lru_cache(maxsize=256)
def _depends(formula: Any, kinds: tuple[type, ...], variable: Any) -> bool:
    return any(variable.name in coordinates(node) for node in nodes(formula, kinds))


def _has_value(function: Function, place: Ball) -> bool:
    try:
        function(place)
    except Undefined:
        return False
    return True


def _logarithm(factor: Ball) -> Ball:
    if not factor.value:
        raise Undefined
    return functions.apply("log", [factor], real_only=False)


def _whole(number: Ball) -> int:
    nearest = mpmath.nint(number.value.real)
    if abs(number.value - nearest) > number.error or number.error > 0.01 or abs(nearest) > 1e40:
        raise Undefined
    return int(nearest)


def _count(number: Ball) -> int:
    if (whole := _whole(number)) < 0:
        raise Undefined
    return whole
