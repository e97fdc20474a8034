"""Smaller and rounder arguments that keep the form of the given ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.compare.display import show

SIZES = (2, 3, 4, 6)
MAX_ENTRIES = 12  # of one array


def smaller(args: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """The smallest first. Axes of one length are cut alike, so that rows still belong together."""
    if not all(map(_is_plain, args)):
        return
    seen = {show(args)}
    for digits in (1, 2):
        for size in SIZES:
            for start in (0, size):
                try:
                    small = tuple(_shrunk(value, size, start, digits) for value in args)
                except ValueError:
                    continue
                is_new = show(small) not in seen
                if is_new and _form(small) == _form(args) and len(show(small)) < len(show(args)):
                    seen.add(show(small))
                    yield small


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(item, int | float) for item in value)
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "biuf" and bool(np.isfinite(value).all())
    return value is None or isinstance(value, int | float | str | np.integer)


def _shrunk(value: Any, size: int, start: int, digits: int) -> Any:
    """Raises ValueError where no such value will do."""
    if isinstance(value, float):
        return float(_rounded(np.array(value), digits))
    if isinstance(value, list | tuple):
        return type(value)(_shrunk(np.array(value), size, start, digits).tolist())
    if not isinstance(value, np.ndarray):
        return value
    firsts = [min(start, max(0, length - size)) for length in value.shape]
    part = value[tuple(slice(first, first + size) for first in firsts)]
    if part.size > MAX_ENTRIES:
        raise ValueError("it is still too large")
    if value.dtype.kind != "f":
        return part
    for axis in _sums_to_one(value):
        return _as_shares(part, axis, digits)
    return _rounded(part, digits)


def _rounded(values: NDArray[Any], digits: int) -> NDArray[Any]:
    """To so many digits of the largest."""
    largest = np.abs(values).max(initial=0)
    decimals = digits - 1 - int(np.floor(np.log10(largest))) if largest else 0
    return np.asarray(np.round(values, max(decimals, 0)) + 0.0)  # which turns -0 into 0


def _as_shares(values: NDArray[Any], axis: int | None, digits: int) -> NDArray[Any]:
    """Round numbers that add up to 1, with the largest taking up what rounding leaves."""
    if axis is not None and values.ndim > 1:
        return np.apply_along_axis(_as_shares, axis, values, None, digits)
    if not values.sum():
        raise ValueError("it has no mass")
    shares = np.round(values / values.sum(), digits)
    shares.flat[shares.argmax()] += 1 - shares.sum()
    return np.asarray(shares.round(digits))


def _sums_to_one(values: NDArray[Any]) -> list[int | None]:
    axes: list[int | None] = [None, *(range(values.ndim) if values.ndim > 1 else ())]
    if values.size < 2 or (values < 0).any():
        return []
    return [axis for axis in axes if np.allclose(values.sum(axis), 1)]


def _form(args: tuple[Any, ...]) -> list[object]:
    """What a statement might promise of the arguments, and must still be so."""
    arrays = [np.asarray(one) for one in args if one is not None and not isinstance(one, str)]
    numbers = [float(one) for one in arrays if not one.ndim]
    lengths = [length for one in arrays for length in one.shape]
    counts = [int(one) for one in arrays if not one.ndim and one.dtype.kind in "iu"]
    return [
        [_form_of(one) for one in arrays],
        np.sign(np.subtract.outer(numbers, numbers)).tolist(),
        [count <= length for count in counts for length in lengths],
        [
            one.shape[0] > one.shape[1]
            for one in arrays
            if one.ndim == 2 and one.shape[0] > 4 * one.shape[1]
        ],
    ]


def _form_of(values: NDArray[Any]) -> list[object]:
    if not values.size:
        return []
    distinct = np.unique(values)
    form: list[object] = [values.min() > 0, values.min() >= 0, values.max() < 1, values.max() <= 1]
    if values.dtype.kind != "f":  # labels from 0 on, of which none is left out
        form.append(len(distinct) > 1 and bool((distinct == np.arange(len(distinct))).all()))
    elif values.ndim == 1:
        form.append(len(distinct) == len(values))
    return form
