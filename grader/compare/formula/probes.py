"""The points at which two formulas are compared. Random ones alone miss boundaries."""

import random
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise, product
from math import prod
from typing import Any

from grader.compare.formula.ball import ZERO, Ball, Point, ball
from grader.compare.formula.domain import ComplexDomain, Domain
from grader.compare.formula.evaluate import Evaluator
from grader.compare.formula.names import coordinates, is_phase
from grader.compare.formula.roots import complex_roots, roots

Domains = Mapping[str, Domain]
Values = dict[str, Any]  # each a Fraction, or a complex number
GRID_POINTS = 125
PATHS = 8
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
        if is_phase(name):  # a wave has zeros without end, and its other settings reach them
            continue
        moving = [one for one in found if name in coordinates(one)]
        ladder = [ball(value) for value in domain.ladder]
        for base in map(exact, bases if len(domains) > 1 else bases[:1]):
            lines = [partial(height, one, base, name) for one in moving]
            zeros = [zero for line in lines for zero in roots(line, ladder)]
            places = _around(zeros, discrete=domain.discrete)
            if isinstance(domain, ComplexDomain):
                starts = [ball(value) for value in domain.round]
                places += [(zero, False) for line in lines for zero in complex_roots(line, starts)]
            for value, generic in places:
                if domain.holds(value):
                    seen[name].append(value)
                    yield {**base, name: value}, generic
    chance = random.Random(3)
    moved = [name for name, values in seen.items() if len(values) > 1]
    if len(moved) > 1:
        for _ in range(GRID_POINTS):
            yield {name: chance.choice(values) for name, values in seen.items()}, False


def paths_from(point: Point, domains: Domains, length: int) -> Iterator[list[Point]]:
    """Short straight walks through the domain, in directions that favour no line or plane.

    What holds all along one of them holds on a region, and not just at isolated points.
    """
    chance = random.Random(4)
    for _ in range(PATHS):
        strides = chance.sample(range(1, len(domains) + 2), len(domains))
        steps = {
            name: chance.choice((1, -1)) * _step(point[name], domain, stride, chance)
            for (name, domain), stride in zip(domains.items(), strides, strict=True)
        }
        path: list[Point] = [
            {name: Ball(point[name].value + count * step, ZERO) for name, step in steps.items()}
            for count in range(1, length + 1)
        ]
        if all(domains[name].holds(value) for one in path for name, value in one.items()):
            yield path


def _step(start: Ball, domain: Domain, stride: int, chance: random.Random) -> Any:
    if domain.discrete:
        # Of only two or three values, each is a whole case, so the walk stays with it.
        return stride if len(domain.generic) > 3 else 0
    step = (abs(start.value) or 1) * 1e-9 * chance.uniform(0.5, 1)
    if isinstance(domain, ComplexDomain):
        return step * (1j if domain.imaginary else complex(1, chance.uniform(-2, 2)))
    return step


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
