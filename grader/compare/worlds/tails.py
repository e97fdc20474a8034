"""Worlds in which a random variable has a value just at, or beside, the edge of an event.

With only a few values each, chance alone would not tell P(X > 130) from P(X > 160).
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import mpmath
import sympy
from mpmath import mpf

from grader.compare.formula.ball import ZERO, Ball, GaveUp, Undefined, ball
from grader.compare.formula.names import names, nodes
from grader.compare.formula.roots import crossing
from grader.compare.formula.switches import switches
from grader.compare.worlds import arrays, forms
from grader.compare.worlds.values import value_of
from grader.compare.worlds.world import Variable, World

Kept = Callable[[Any], World | None]  # the world with this rare value, in which the facts hold

MAX_EDGES = 12
MAX_FAR = 2
ORDINARY = 4  # edges within half of this are passed by chance
_INFINITIES = {sympy.oo, -sympy.oo}
_RUNGS = [side * mpf(10) ** power for power in range(-3, 8) for side in (1, -1)]


def edges_in(formula: Any, world: World) -> list[Any]:
    """Expressions of random things, at whose zeros the formula changes branch."""
    found = [one for one in switches(formula) if forms.varies(one, world.plan.random)]
    for series in nodes(formula, sympy.Sum):  # as in the sum of P(X = j) over j
        index, *ends = series.args[1]
        ends = [end for end in ends if end not in _INFINITIES]
        counted = [one for one in found if one.has(index) and not one.has(sympy.Indexed)]
        found += [forms.replaced(one, {index: end}) for one in counted for end in ends]
    return list(dict.fromkeys(found))


def has_a_far_branch(formula: Any, world: World) -> bool:
    """As `max(E(X) - 100, 0)` has. A small world's constants and means never come so far."""
    cases = nodes(formula, (sympy.Min, sympy.Max, sympy.Piecewise))
    edges = (edge for one in cases for edge in switches(one))
    fixed = sympy.Tuple(*(one for one in edges if not forms.varies(one, world.plan.random)))
    sizes = (abs(one) for one in fixed.atoms(sympy.Number) - _INFINITIES if one)
    return any(not 1 / ORDINARY**2 < size < ORDINARY**2 for size in sizes)


def variables_to_try(world: World) -> list[Variable]:
    """The first term of each sequence, and every other variable that is a number."""
    firsts = {name: (name, indices) for name, indices in world.variables[::-1]}
    return [variable for name, variable in firsts.items() if name not in world.plan.shapes]


def far_values(edges: list[Any], variable: Variable, world: World) -> Iterator[dict[Variable, Any]]:
    """Ways to put other variables beyond every edge, so that two rare events can meet."""
    used = names(sympy.Tuple(*edges))
    others = [one for one in world.variables if one != variable and one[0] in used]
    others = [one for one in others if one[0] not in world.plan.shapes][:MAX_FAR]
    given = sympy.Tuple(*edges, *world.plan.definitions.values(), *world.plan.equations)
    far = 2 * mpf(float(max(map(abs, given.atoms(sympy.Number) - _INFINITIES), default=0)))
    if not (others and variable[0] in used and far > ORDINARY):
        return
    domains = {one: world.plan.domains[one[0]] for one in others}
    for value, end in ((far, -1), (-far, 0)):
        is_inside = {one: domains[one].holds(Ball(value, ZERO)) for one in others}
        ends = {one: ball(domains[one].ladder[end]).value for one in others}
        choice = {one: value if is_inside[one] else ends[one] for one in others}
        if fitting := {one: at for one, at in choice.items() if abs(at) > ORDINARY / 2}:
            yield fitting
    # A count may have to be just one number, as in P(X = 5) P(Y = 7).
    for other in (one for one in others[:1] if domains[one].discrete):
        roots = (root for edge in edges for root in _roots(edge, other, world, []))
        counts = sorted({mpmath.nint(root) for root in roots})
        fit = [one for one in counts if domains[other].holds(Ball(one, ZERO))]
        yield from ({other: count} for count in fit[:MAX_FAR])


def values_to_try(edges: list[Any], variable: Variable, world: World, kept: Kept) -> list[Any]:
    domain = world.plan.domains[variable[0]]
    # Both zeros of |X - m| - t may lie between two rungs. That of X - m lies between them.
    turns = (part.args[0] for edge in edges for part in nodes(edge, (sympy.Abs, sympy.Pow)))
    more = [root for turn in {*turns} for root in _roots(turn, variable, world, [])]
    found = ((edge, root) for edge in edges for root in _roots(edge, variable, world, more))
    roots = {float(root): _polished(edge, root, kept) for edge, root in found}
    if len(roots) > MAX_EDGES:
        raise GaveUp
    values = [value for root in roots.values() for value in _beside(root, domain.discrete)]
    if values and domain.discrete:
        ends = (domain.ladder[0], domain.ladder[-1])
        values += [ball(end).value for end in ends if abs(end) <= 1e7]
    return [one for one in values if domain.holds(Ball(one, ZERO))]


def _polished(edge: Any, root: Any, kept: Kept) -> Any:
    """Keeping the facts moves an edge a little. The secant method follows it."""
    tried: list[tuple[Any, Any]] = []
    value = root
    for _ in range(6):
        world = kept(value)
        if world is None:
            return root
        try:
            height = value_of(edge, world).flat[0]
        except Undefined:
            return root
        if abs(height) < arrays.TINY / 1000 or (tried and height == tried[-1][1]):
            break
        tried.append((value, height))
        if len(tried) == 1:
            value += 1e-7 * (1 + abs(root))
        else:
            before, earlier = tried[-2]
            value -= height * (value - before) / (height - earlier)
    return value


def _beside(root: Any, is_whole: bool) -> list[Any]:
    """The wider steps are for an edge that moves, as 3σ does when a value is changed."""
    if is_whole:
        return [mpmath.nint(root) + step for step in (0, 1, -1)]
    return [root + step * (1 + abs(root)) for step in (0, 1e-7, -1e-7, 0.01, -0.01)]


def _roots(edge: Any, variable: Variable, world: World, more_rungs: list[Any]) -> Iterator[Any]:
    def height(value: Any) -> Any:
        """In the first outcome, which has the rare value."""
        return value_of(edge, world.with_rare_value(variable, value)).flat[0]

    usual = world.outcome_of(variable)
    heights = {}
    for rung in sorted({usual, ZERO, *more_rungs, *(usual + one for one in _RUNGS)}):
        with suppress(Undefined):
            heights[rung] = height(rung)
    if len(set(heights.values())) < 2:
        return
    yield from (rung for rung, one in heights.items() if not one)
    for low, high in pairwise(heights):
        if heights[low] * heights[high] < 0:
            with suppress(Undefined):
                yield crossing(height, low, high, arrays.BITS - 30)
