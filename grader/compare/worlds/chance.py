"""A small joint distribution, which has just the independence that a question states."""

from collections.abc import Collection, Sequence
from functools import reduce

import numpy as np

from grader.compare.formula.ball import Undefined
from grader.compare.worlds.arrays import Array


def joint(weights: Sequence[Array], ties: Array, groups: Sequence[Collection[int]]) -> Array:
    """The chance of each outcome, with an axis for each variable.

    It is the product of the variables' own distributions, disturbed by `ties`. The disturbance is
    first made to average out given each independent group, so that it does not show within one.
    """
    count = len(weights)
    own = [
        (one / one.sum()).reshape([-1 if axis == place else 1 for axis in range(count)])
        for place, one in enumerate(weights)
    ]
    if ties is None:
        return reduce(np.multiply, own)
    for group in (
        *groups,
        *([axis] for axis in range(count) if not any(axis in one for one in groups)),
    ):
        average = ties
        for axis in set(range(count)) - set(group):
            average = (average * own[axis]).sum(axis, keepdims=True)
        ties = ties - average
    chances = reduce(np.multiply, own) * (ties + 1)
    if min(chances.flat) <= 0:
        raise Undefined
    return chances


def conditional_mean(value: Array, chances: Array, given: Sequence[Array]) -> Array:
    """Over the outcomes in which all that is given has the same value."""
    # As floats beside 1000, values that differ only by rounding are the same.
    keys = [
        [tuple(float(entry + 1000) for entry in one.flat) for one in part]
        for part in given
        if len(part) > 1
    ]
    weighted = value * chances
    if not keys:
        return weighted.sum(0, keepdims=True)
    alike: dict[object, list[int]] = {}
    for outcome, key in enumerate(zip(*keys, strict=True)):
        alike.setdefault(key, []).append(outcome)
    means = np.empty(weighted.shape, object)
    for outcomes in alike.values():
        means[outcomes] = weighted[outcomes].sum(0) / chances[outcomes].sum()
    return means
