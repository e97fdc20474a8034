"""The points at which two formulas are compared. Random ones alone miss boundaries."""

import random
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, pairwise, product
from math import prod
from typing import Any

import sympy

from grader.compare.formula.domain import Domain
from grader.compare.formula.evaluate import ZERO, Ball, Evaluator, Point, ball
from grader.compare.formula.roots import roots

Domains = Mapping[str, Domain]
Values = dict[str, Fraction]
GRID_POINTS = 125
_STEPS = [side * step / 1024 for step in (3, 117, 601) for side in (1, -1)]


def exact(values: Values) -> Point:
    return {name: ball(value) for name, value in values.items()}


def round_points(domains: Domains) -> Iterator[Values]:
    """Easy to follow by hand, and with a different value for each symbol."""
    for turn in range(8):
        yield {
            name: domain.round[(turn + place) % len(domain.round)]
            for place, (name, domain) in enumerate(domains.items())
        }


def generic_points(domains: Domains, count: int) -> Iterator[Values]:
    chance = random.Random(1)
    for _ in range(count):
        yield {name: chance.choice(domain.generic) for name, domain in domains.items()}


def special_points(domains: Domains) -> Iterator[Values]:
    """A grid of small integers and halves, then extreme scales for each symbol and for all."""
    chance = random.Random(2)
    pools = [one.small or one.round for one in domains.values()]
    grid = product(*pools) if prod(map(len, pools)) <= GRID_POINTS else None
    for values in grid or ([chance.choice(pool) for pool in pools] for _ in range(GRID_POINTS)):
        yield dict(zip(domains, values, strict=True))
    for (name, domain), base in zip(domains.items(), generic_points(domains, 99), strict=False):
        yield from ({**base, name: value} for value in (*domain.small, *domain.extreme))
    if len(domains) > 1:
        for _ in range(24):
            yield {name: chance.choice(one.extreme or one.round) for name, one in domains.items()}


def switches(formula: Any) -> Iterator[Any]:
    """Expressions at whose zeros the formula changes branch, or stops being defined."""
    for node in sympy.preorder_traversal(formula):
        head = type(node).__name__
        if node.is_Relational or head in ("Min", "Max", "KroneckerDelta"):
            for left, right in combinations(node.args[:8], 2):
                yield from _factors(_minus(left, right))
        elif head in ("Abs", "sign", "Heaviside", "log") or (
            node.is_Pow and not node.exp.is_Integer
        ):
            yield from _factors(node.args[0])
        elif head in ("floor", "ceiling"):
            yield from (_minus(node.args[0], sympy.Integer(step)) for step in (1, 2, 100))


def switch_points(
    found: Sequence[Any], domains: Domains, evaluator: Evaluator
) -> Iterator[tuple[Point, bool]]:
    """Points on and between the switches' zeros, and whether each is in general position.

    The zeros are sought along lines parallel to the axes. Their coordinates are then mixed, to
    reach regions that are bounded in several symbols at once.
    """

    def height(switch: Any, base: Point, name: str, value: Ball) -> Any:
        return evaluator.at(switch, {**base, name: value})

    origin = {name: (domain.small or domain.round)[0] for name, domain in domains.items()}
    bases = [next(round_points(domains)), *generic_points(domains, 2), origin]
    seen = {name: [ball(domain.round[0])] for name, domain in domains.items()}
    for name, domain in domains.items():
        moving = [one for one in found if any(name == s.name for s in one.free_symbols)]
        ladder = [ball(value) for value in domain.ladder]
        for base in map(exact, bases if len(domains) > 1 else bases[:1]):
            zeros = [z for one in moving for z in roots(partial(height, one, base, name), ladder)]
            for value, generic in _around(zeros, discrete=domain.discrete):
                if domain.holds(value):
                    seen[name].append(value)
                    yield {**base, name: value}, generic
    chance = random.Random(3)
    moved = [name for name, values in seen.items() if len(values) > 1]
    if len(moved) > 1:
        for _ in range(GRID_POINTS):
            yield {name: chance.choice(values) for name, values in seen.items()}, False


def _around(zeros: list[Ball], *, discrete: bool) -> list[tuple[Ball, bool]]:
    places = sorted({zero.value for zero in zeros})
    if discrete:
        near = {int(place) + step for place in places if abs(place) < 1e30 for step in (-1, 0, 1)}
        return [(ball(number), True) for number in sorted(near)]
    others = [(low + high) / 2 for low, high in pairwise(places) if _apart(low, high, zeros)]
    others += [place + (abs(place) or 1) * step for place in places[:4] for step in _STEPS]
    return [(zero, False) for zero in zeros] + [(Ball(other, ZERO), True) for other in others]


def _apart(low: Any, high: Any, zeros: list[Ball]) -> bool:
    """Whether these are two zeros, and not one that was found twice."""
    doubt = max(zero.error for zero in zeros if zero.value in (low, high))
    return bool(high - low > max(4 * doubt, abs(high) * 1e-60))


def _minus(left: Any, right: Any) -> Any:
    if left == 0 or right == 0:
        return right if left == 0 else left
    return sympy.Add(left, sympy.Mul(-1, right, evaluate=False), evaluate=False)


def _factors(switch: Any) -> Iterator[Any]:
    if switch.is_Mul or switch.is_Pow or isinstance(switch, sympy.Abs):
        for part in switch.args if switch.is_Mul else switch.args[:1]:
            yield from _factors(part)
    elif switch.args:  # a lone symbol's zero is on the grid
        yield switch
