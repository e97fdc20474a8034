"""Arithmetic on values. Each is an array of many-digit numbers, by outcome, row and column.

One that is the same in every outcome has a single one, and a number is a matrix of one entry.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
from mpmath import mpf

from grader.compare.formula.ball import Pole

Array = Any
BITS = 200
TINY = mpf("1e-32")  # a smaller difference, beside the sizes at hand, is none


class AnyIdentity(np.ndarray):
    """A number that stands for itself times the identity, of whichever size is needed."""


def number(value: Any) -> Array:
    value = mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else mpf(value)
    return np.array([[[value]]], object)


def of_numbers(values: Any) -> Array:
    return np.frompyfunc(lambda one: number(one).item(), 1, 1)(np.array(values, object))


def is_number(value: Array) -> bool:
    return bool(value.shape[1:] == (1, 1))


def size_of(value: Array) -> Any:
    return max(map(abs, value.flat))


def entrywise(function: Callable[..., Any], parts: Sequence[Array]) -> Array:
    return np.frompyfunc(function, len(parts), 1)(*map(np.asarray, parts))


def total(parts: Sequence[Array]) -> Array:
    rows = max(part.shape[1] for part in parts)
    if all(isinstance(part, AnyIdentity) or not any(part.flat) for part in parts):
        return sum(parts[1:], parts[0])
    eye = np.eye(rows, dtype=int)
    sized = [np.asarray(part) * eye if isinstance(part, AnyIdentity) else part for part in parts]
    return sum(sized[1:], sized[0])


def difference(left: Array, right: Array) -> Array:
    return total([left, -right])


def product(parts: Sequence[Array]) -> Array:
    """It pairs the factors as `shapes._product` does."""
    scale: Array = None
    pending: list[Array] = []
    for part in parts:
        if pending and not is_number(part) and pending[-1].shape[2] == part.shape[1]:
            part = pending.pop() @ part
        if is_number(part):
            scale = part if scale is None else scale * part
        else:
            pending.append(part)
    if not pending:
        return scale
    whole = pending[0]
    for later in pending[1:]:
        whole = whole @ later
    return whole if scale is None else np.asarray(scale) * whole


def transposed(value: Array) -> Array:
    return value.transpose(0, 2, 1)


def power(value: Array, exponent: int) -> Array:
    base = np.array([_eliminated(one)[1] for one in value]) if exponent < 0 else value
    result = of_numbers(np.eye(value.shape[1], dtype=int).tolist())[None]
    for _ in range(abs(exponent)):
        result = result @ base
    return result


def determinant(value: Array) -> Array:
    def of_one(square: Array) -> Any:
        try:
            return _eliminated(square)[0]
        except Pole:
            return mpf(0)

    return np.array([[[of_one(one)]] for one in value], object)


def _eliminated(square: Array) -> tuple[Any, Array]:
    """The determinant and the inverse, by Gauss and Jordan. Raises Pole for a singular matrix."""
    size, least, found = len(square), TINY * size_of(square), mpf(1)
    rows = np.concatenate([square, np.eye(size, dtype=int)], axis=1)
    for column in range(size):
        best = max(range(column, size), key=lambda row: abs(rows[row, column]))
        pivot = rows[best, column]
        if abs(pivot) <= least:
            raise Pole
        rows[[column, best]] = rows[[best, column]]
        found *= pivot if best == column else -pivot
        rows[column, column:] = rows[column, column:] / pivot
        for row in set(range(size)) - {column}:
            rows[row, column:] -= rows[column, column:] * rows[row, column]
    return found, rows[:, size:]


def as_text(value: Array, digits: int = 6) -> str:
    """Of one outcome."""

    def entry(one: Any) -> str:
        return "0" if abs(one) < TINY else str(mpmath.nstr(one, digits)).removesuffix(".0")

    if value.shape == (1, 1):
        return entry(value[0, 0])
    return "[" + ", ".join("[" + ", ".join(map(entry, row)) + "]" for row in value) + "]"
