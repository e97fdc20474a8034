"""Any answer as plain numbers, to see quickly whether two answers are alike or related."""

import cmath
from typing import Any
from zlib import crc32

import numpy as np
import sympy
from numpy.typing import NDArray

from grader.wire.tables import is_table

Numbers = NDArray[np.float64]
SKETCH_SIZE = 24
_SLOW = (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit)


def numbers(value: Any, point: int = 0) -> Numbers:
    """A formula is taken at the `point`th of some fixed values of its symbols.

    Raises TypeError or ValueError for what has no numbers, or no regular shape.
    """
    if isinstance(value, sympy.MatrixBase):
        value = value.tolist()
    if is_table(value):
        value = value.sort_index()
        value = value.sort_index(axis=1) if value.ndim == 2 else value
    array = np.asarray(value)
    if array.dtype.kind in "biuf":
        return array.astype(float)
    if array.dtype != object or value is None:
        raise TypeError("it holds no numbers")
    return np.array([_number(item, point) for item in array.flat]).reshape(array.shape)


def sketch(value: Any) -> Numbers:
    """How many numbers it has, and then a few of them. Equal answers have equal sketches."""
    parts = []
    for part in _leaves(value):
        try:
            array = numbers(part)
        except (TypeError, ValueError):
            array = np.array(float(crc32(part.encode()) if isinstance(part, str) else part is None))
        parts.append(array.ravel())
    flat = np.concatenate(parts) if parts else np.zeros(0)
    found = np.zeros(SKETCH_SIZE + 1)
    found[0] = len(flat)
    if len(flat) > SKETCH_SIZE:  # every number counts, in one of so many sums
        weighted = flat * np.linspace(1, 2, len(flat))
        flat = np.bincount(np.arange(len(flat)) % SKETCH_SIZE, weighted).astype(float)
    found[1 : len(flat) + 1] = flat
    return found


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, tuple | list) and len(value) <= SKETCH_SIZE:
        return [leaf for part in value for leaf in _leaves(part)]
    return [value]


def _number(item: Any, point: int) -> float:
    if not isinstance(item, sympy.Basic):
        return float(item)
    if item.has(*_SLOW):
        raise TypeError("it is too slow to work out")
    found = item.xreplace({one: _value_of(one.name, point) for one in item.free_symbols})
    if isinstance(found, sympy.logic.boolalg.BooleanAtom):
        return float(bool(found))
    number = complex(found)
    return number.real if cmath.isfinite(number) and not number.imag else np.nan


def _value_of(name: str, point: int) -> Any:
    """Between 0 and 1 at an even point, which suits most symbols. Up to 9 at an odd one."""
    share = crc32(f"{point}{name * 3}{point}".encode()) * 0.618034 % 1
    return sympy.Float((0.05 + 0.9 * share) * (9 if point % 2 else 1))
