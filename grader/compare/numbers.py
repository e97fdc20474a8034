"""Numbers and arrays: first kind, shape and finiteness, then closeness."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from grader.compare.display import kind_of, show
from grader.compare.failure import Failure, Undecided, wrong_kind

ANSWER = "Your answer"
Floats = NDArray[np.float64]


def assert_close(
    actual: Any,
    expected: Any,
    *,
    rtol: float = 1e-6,
    scale: float | None = None,
    what: str = ANSWER,
) -> None:
    """Fail unless `actual` has the shape of `expected` and lies within `rtol * scale` of it.

    The scale is by default the largest magnitude in `expected`. Integers on both sides must be
    equal. Dicts, and tuples of unlike shapes, are compared part by part.
    """
    __tracebackhide__ = True
    if parts := _parts(actual, expected, what):
        for label, part, expected_part in parts:
            assert_close(part, expected_part, rtol=rtol, scale=scale, what=label)
        return
    right = _exact(expected, "The expected value")
    given = _exact(actual, what, "an array of numbers" if right.ndim else "a number")
    _check_shape(given, right.shape, actual, what)
    if _whole(given) and _whole(right):
        wrong = np.asarray(given != right)
    else:
        wrong = _beyond(_floats(given), _floats(right), rtol, scale, whole=_whole(right))
    if wrong.any():
        raise _mismatch(given, right, wrong, actual, what, is_tuple=isinstance(expected, tuple))


def as_numbers(
    value: Any, shape: tuple[int | None, ...] | None = None, what: str = ANSWER
) -> Floats:
    """The value as an array of finite floats, or a Failure. None in `shape` is any length."""
    __tracebackhide__ = True
    array = _floats(_exact(value, what, "a number" if shape == () else "an array of numbers"))
    if shape is not None:
        _check_shape(array, shape, value, what)
    if not np.isfinite(array).all():
        raise Failure(f"{what} holds NaN or infinity, where finite numbers belong.", actual=value)
    return array


def _parts(actual: Any, expected: Any, what: str) -> list[tuple[str, Any, Any]]:
    whose = what[0].lower() + what[1:]
    if isinstance(expected, dict):
        if not isinstance(actual, dict) or actual.keys() != expected.keys():
            raise wrong_kind(what, actual, f"a dict with the keys {show(list(expected))}")
        return [(f"Entry {show(key)} of {whose}", actual[key], expected[key]) for key in expected]
    if isinstance(expected, tuple | list) and not _rectangular(expected):
        return items(actual, expected, what)
    return []


def items(actual: Any, expected: Any, what: str) -> list[tuple[str, Any, Any]]:
    """Two sequences side by side, each pair under the name that a message should give it."""
    sized = isinstance(actual, tuple | list) or getattr(actual, "shape", None) not in (None, ())
    if not sized or len(actual) != len(expected):
        raise wrong_kind(what, actual, f"a sequence of {len(expected)} items")
    whose = what[0].lower() + what[1:]
    pairs = enumerate(zip(actual, expected, strict=True))
    return [(f"Item [{index}] of {whose}", given, right) for index, (given, right) in pairs]


def _rectangular(sequence: Any) -> bool:
    try:
        np.shape(sequence)
    except ValueError:
        return False
    return not any(isinstance(item, dict) for item in sequence)


def _exact(value: Any, what: str, needed: str = "a number") -> NDArray[Any]:
    """An array of real numbers that keeps integers of any size exact."""
    try:
        array = np.asarray(value) if not isinstance(value, str | bytes) else np.array(None)
    except ValueError:
        raise Failure(f"{what} has rows of different lengths.", actual=value) from None
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    if array.dtype.kind in "biuf":
        return array
    numbers = [_number(item) for item in array.flat]
    for item, number in zip(array.flat, numbers, strict=True):
        if number is None and array.ndim:
            raise Failure(f"{what} holds {kind_of(item)}, where a number belongs.", actual=value)
        if number is None:
            raise wrong_kind(what, value, needed)
    return np.array(numbers, dtype=object).reshape(array.shape)


def _number(item: Any) -> int | float | None:
    if isinstance(item, int | np.integer | np.bool_ | sympy.Integer):
        return int(item)
    if isinstance(item, sympy.logic.boolalg.BooleanAtom):
        return int(bool(item))
    if isinstance(item, Fraction):
        item = sympy.Rational(item.numerator, item.denominator)
    if isinstance(item, sympy.Expr) and item.is_number:
        number = complex(item) if item is not sympy.zoo else complex(math.inf)
        return number.real if number.imag == 0 or math.isnan(number.real) else None
    return float(item) if isinstance(item, float | np.floating | Decimal) else None


def _whole(array: NDArray[Any]) -> bool:
    if array.dtype == object:
        return all(isinstance(item, int) for item in array.flat)
    return array.dtype.kind in "biu"


def _floats(array: NDArray[Any]) -> Floats:
    if array.dtype == object:  # float() raises on an integer past the range of floats
        return np.array([float(Decimal(item)) for item in array.flat]).reshape(array.shape)
    return array.astype(float)


def _check_shape(array: NDArray[Any], shape: tuple[int | None, ...], value: Any, what: str) -> None:
    if array.ndim != len(shape) or any(
        needed not in (None, length) for length, needed in zip(array.shape, shape, strict=True)
    ):
        has, needs = _shape_in_words(array.shape), _shape_in_words(shape)
        raise Failure(f"{what} has {has}, where {needs} is needed.", actual=value)


def _shape_in_words(shape: tuple[int | None, ...]) -> str:
    return f"shape {shape}".replace("None", "any") if shape else "shape () (a single number)"


def _beyond(
    given: Floats, right: Floats, rtol: float, scale: float | None, *, whole: bool
) -> NDArray[np.bool_]:
    finite = np.isfinite(right)
    if scale is None:
        scale = float(np.abs(right[finite]).max(initial=0)) or float(whole)
        if not scale and finite.any():
            raise Undecided(
                "An expected value of 0 needs a stated scale: pass scale= to the check."
            )
    with np.errstate(all="ignore"):
        close = np.abs(given - right) <= rtol * scale
    return np.asarray(~(close | (given == right) | (np.isnan(given) & np.isnan(right))))


def _mismatch(
    given: NDArray[Any],
    right: NDArray[Any],
    wrong: NDArray[np.bool_],
    actual: Any,
    what: str,
    is_tuple: bool,
) -> Failure:
    index = tuple(int(axis) for axis in np.argwhere(wrong)[0])
    digits = next((n for n in (6, 10) if show(given[index], n) != show(right[index], n)), 17)
    got = show(given[index], digits)
    got = {"nan": "NaN (not a number)", "inf": "infinite", "-inf": "infinite"}.get(got, got)
    seen = f"{what} is {got}"
    if is_tuple:
        seen = f"Item {list(index)} of {what[0].lower()}{what[1:]} is {got}"
    elif index:
        count = f"{wrong.sum()} of {wrong.size} places"
        seen = f"{what} differs in {count}. The first is {list(index)}, where it is {got}"
    return Failure(
        f"{seen}; the right value is {show(right[index], digits)}.",
        discreet=f"{what} is not right." if index else f"{seen}, which is not right.",
        actual=actual,
        only_values=not index and what == ANSWER and got == show(actual),
        expected=show(tuple(right) if is_tuple else right, digits),
    )
