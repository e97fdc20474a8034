"""Worlds in which a random variable has a value just at, or beside, the edge of an event.

With only a few values each, chance alone would not tell P(X > 130) from P(X > 160).
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import mpmath
from mpmath import mpf

from grader.compare.formula.ball import ZERO, Ball, GaveUp, Undefined
from grader.compare.formula.roots import crossing
from grader.compare.formula.switches import switches
from grader.compare.worlds import arrays, forms
from grader.compare.worlds.values import value_of
from grader.compare.worlds.world import Variable, World

MAX_EDGES = 12
_RUNGS = [side * mpf(10) ** power for power in range(-3, 8) for side in (1, -1)]


def edges_in(formula: Any, world: World) -> list[Any]:
    """Expressions of random things, at whose zeros the formula changes branch."""
    found = (one for one in switches(formula) if forms.varies(one, world.plan.random))
    return list(dict.fromkeys(found))


def values_to_try(edges: list[Any], world: World) -> Iterator[tuple[Variable, Any]]:
    """Of the first term of each sequence, and of every other variable."""
    firsts = {name: (name, indices) for name, indices in world.variables[::-1]}
    for name, variable in firsts.items():
        if name in world.plan.shapes:
            continue
        domain = world.plan.domains[name]
        roots = {float(root): root for edge in edges for root in _roots(edge, variable, world)}
        if len(roots) > MAX_EDGES:
            raise GaveUp
        for root in roots.values():
            steps = (
                (1, -1) if domain.discrete else (1e-7 * (1 + abs(root)), -1e-7 * (1 + abs(root)))
            )
            centre = mpmath.nint(root) if domain.discrete else root
            for value in (centre, *(centre + step for step in steps)):
                if domain.holds(Ball(value, ZERO)):
                    yield variable, value


def _roots(edge: Any, variable: Variable, world: World) -> Iterator[Any]:
    def height(value: Any) -> Any:
        """In the first outcome, which has the rare value."""
        return value_of(edge, world.with_rare_value(variable, value)).flat[0]

    usual = world.outcome_of(variable)
    heights = {}
    for rung in sorted({usual, ZERO, *(usual + one for one in _RUNGS)}):
        with suppress(Undefined):
            heights[rung] = height(rung)
    if len(set(heights.values())) < 2:
        return
    yield from (rung for rung, one in heights.items() if not one)
    for low, high in pairwise(heights):
        if heights[low] * heights[high] < 0:
            with suppress(Undefined):
                yield crossing(height, low, high, arrays.BITS - 30)
