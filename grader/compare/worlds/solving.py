"""Turning a world's knobs until some equations hold in it, by Newton's method."""

import random
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from typing import Any

import mpmath
import numpy as np
from mpmath import mpf

from grader.compare.formula.ball import Undefined
from grader.compare.worlds import arrays
from grader.compare.worlds.arrays import TINY, Array
from grader.compare.worlds.values import value_of
from grader.compare.worlds.world import KINDS, Knob, World

MAX_TURNED = 48  # numbers at once
MAX_ROUNDS, MAX_HALVINGS = 30, 6
SOLVED = TINY * mpf("1e-8")
Gaps = Callable[[World], Array]  # a flat array, which is to become zero
Place = tuple[Knob, int]


def solved(world: World, gaps: Gaps, fixed: Collection[str] = ()) -> World | None:
    """It turns as few kinds of knob as will do, and none of the `fixed` numbers."""
    now = gaps(world)
    if arrays.size_of(now) < SOLVED:
        return world
    slope = cache(partial(_slope, world, gaps, now))
    for choice in _choices(world, 2 * len(now) + 1):
        places = [place for place in choice if place[0][1] not in fixed and slope(place).any()]
        slopes = np.array(list(map(slope, places))).T
        if places and (found := _newton(world, gaps, places, now, slopes)):
            return found
    return None


def standardised(world: World) -> World:
    """With the means and variances that facts state outright, which takes no search."""
    knobs = {}
    for variable in (one for one in world.variables if ("placement", one) in world.knobs):
        name, indices = variable
        if not any(world.plan.moments_of(name)):
            continue
        weights, values = world.weights_of(variable), world.atoms[variable].ravel()
        rare, far = (weights[0], world.pinned[variable]) if variable in world.pinned else (0, 0)
        weights[0] -= rare
        mean = (weights * values).sum() / (1 - rare)
        variance = (weights * (values - mean) ** 2).sum()
        wanted = {"E": mean, "Var": variance}
        for moment, index_names, value in world.plan.moments_of(name):
            bound = dict(zip(index_names, map(arrays.number, indices), strict=True))
            wanted[moment] = value_of(value, world, bound).item()
        centre = (wanted["E"] - rare * far) / (1 - rare)  # of the values that are not the rare one
        left = wanted["Var"] - rare * (1 - rare) * (far - centre) ** 2
        scale = mpmath.sqrt(left / variance) if left > 0 and variance else mpf(1)
        knobs["placement", variable] = np.array([centre - scale * mean, scale], object)
    moved = world.with_knobs(knobs)
    return moved if moved.is_within_ranges() else world


def nudged(world: World, step: Any) -> World:
    """With its unknown, or else each of its numbers, a little to one side."""
    places = next(_choices(world, MAX_TURNED), [])
    chance = random.Random(0)
    return _turned(world, places, [step * chance.uniform(0.5, 1) for _ in places])


def _choices(world: World, most: int) -> Iterator[list[Place]]:
    """Of the many knobs that shape a distribution, any few will do."""

    def places(knobs: list[Knob]) -> list[Place]:
        return [(knob, index) for knob in knobs for index in range(world.knobs[knob].size)]

    knobs = sorted(world.knobs, key=repr)
    if own := places([knob for knob in knobs if knob[1] == world.plan.unknown != ""]):
        yield own
    chosen: list[Place] = []
    for kind in KINDS:
        if more := places([knob for knob in knobs if knob[0] == kind]):
            chosen = chosen + random.Random(0).sample(
                more, min(len(more), most if kind == "ties" else MAX_TURNED, MAX_TURNED)
            )
            yield chosen


def _turned(world: World, places: list[Place], steps: Any) -> World:
    knobs = {knob: world.knobs[knob].copy() for knob, _ in places}
    for (knob, index), step in zip(places, steps, strict=True):
        knobs[knob].flat[index] += mpf(step)
    return world.with_knobs(knobs)


def _newton(world: World, gaps: Gaps, places: list[Place], now: Array, slopes: Any) -> World | None:
    """Slopes are found to a float's precision, and serve again for as long as they serve well."""
    for _ in range(MAX_ROUNDS):
        size = arrays.size_of(now)
        if size < SOLVED:
            return world
        if slopes is None:
            slopes = np.array([_slope(world, gaps, now, place) for place in places]).T
        target = np.array(now / size, float)
        step = np.linalg.lstsq(slopes, -target, rcond=1e-10)[0]
        if not np.abs(slopes @ step + target).max() < 1e-3:  # these knobs cannot close every gap
            return None
        better = _improved(world, gaps, places, step.astype(object) * size, size)
        if better is None:
            return None
        world, now = better
        slopes = slopes if arrays.size_of(now) < size * 1e-3 else None
    return None


def _slope(world: World, gaps: Gaps, now: Array, place: Place) -> Any:
    step = mpmath.ldexp(1, -70)
    slope = np.nan_to_num(np.array((gaps(_turned(world, [place], [step])) - now) / step, float))
    return np.where(np.abs(slope) > 1e-25, slope, 0)


def _improved(
    world: World, gaps: Gaps, places: list[Place], step: Array, size: Any
) -> tuple[World, Array] | None:
    for halvings in range(MAX_HALVINGS):
        moved = _turned(world, places, step / 2**halvings)
        try:
            if moved.is_within_ranges() and arrays.size_of(now := gaps(moved)) < size:
                return moved, now
        except Undefined:
            continue
    return None
