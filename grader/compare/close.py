"""Comparing values part by part: first kind and shape, then each entry by its own size."""

from datetime import date, time, timedelta
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import sympy
from numpy.typing import NDArray

from grader.compare import allowances
from grader.compare.display import show
from grader.compare.failure import Compared, Failure, Undecided, wrong_kind
from grader.compare.numbers import ANSWER, check_shape, exact_array, inexact, items, number
from grader.compare.plain import plain
from grader.compare.tables import compare_tables
from grader.compare.tolerance import beyond, may_be_chances
from grader.wire.tables import is_pandas, is_table
from grader.wire.values import Handle

_COLLECTIONS = (tuple, list, np.ndarray)
_MAY_BE_MEANT = "A tiny value differs, and the right one may be meant, or be a zero."


class Tolerance(NamedTuple):
    rtol: float | None
    scale: float | None
    ordered: bool = False
    up_to: str | None = None
    figures: int | None = None
    places: int | None = None

    @property
    def is_rounded(self) -> bool:
        return self.figures is not None or self.places is not None


def assert_close(
    actual: Any,
    expected: Any,
    *,
    rtol: float | None = None,
    scale: float | None = None,
    ordered: bool = False,
    up_to: str | None = None,
    figures: int | None = None,
    places: int | None = None,
    what: str = ANSWER,
) -> None:
    """Fail unless `actual` has the shape of `expected`, and each entry is near its own.

    Near is within `rtol` (by default 1e-6) times the entry's size, or times a stated `scale`.
    The rows and columns of a table match by label; with `ordered`, their order counts too.
    With `up_to`, a vector or each column of a matrix may differ by a "sign" or a "factor". With
    `figures` or `places`, the two must be the same when they are rounded to so many.
    """
    __tracebackhide__ = True
    tolerance = Tolerance(rtol, scale, ordered, up_to, figures, places)
    if figures is not None and (places is not None or figures < 1):
        raise TypeError("Give `figures`, of at least 1, or else `places`.")
    if up_to and (is_table(expected) or (up_to == "factor" and tolerance.is_rounded)):
        raise TypeError("`up_to` is for arrays, and no multiple is right to so many digits.")
    if up_to and isinstance(expected, tuple) and any(map(np.ndim, expected)):
        raise TypeError("`up_to` is for one vector or matrix. Compare each item of the tuple.")
    try:
        _compare(actual, expected, tolerance, what)
    except Failure as failure:
        again = partial(assert_close, **tolerance._asdict(), what=what)
        failure.compared = Compared(actual, expected, again)
        raise


def _compare(actual: Any, expected: Any, tolerance: Tolerance, what: str) -> None:
    __tracebackhide__ = True
    whose = what[0].lower() + what[1:]
    actual, expected = plain(actual), plain(expected)
    if is_table(expected):
        differences = partial(_column_differences, tolerance=tolerance)
        compare_tables(actual, expected, differences, what, ordered=tolerance.ordered)
        return
    actual, expected = _without_labels(actual, expected), _without_labels(expected, None)
    if isinstance(expected, tuple | list):
        actual = _as_sequence(actual, expected, what)
    if isinstance(expected, dict):
        if not isinstance(actual, dict) or actual.keys() != expected.keys():
            raise wrong_kind(what, actual, f"a dict with the keys {show(list(expected))}")
        for key, part in expected.items():
            _compare(actual[key], part, tolerance, f"Entry {show(key)} of {whose}")
    elif isinstance(expected, set | frozenset | sympy.FiniteSet):
        _compare_sets(actual, list(expected), tolerance, what)
    elif np.ma.is_masked(expected) or np.ma.is_masked(actual):
        _compare_masked(actual, expected, tolerance, what)
    elif _is_numeric(expected):
        _compare_numbers(actual, expected, tolerance, what)
    elif isinstance(expected, _COLLECTIONS) and getattr(expected, "shape", None) != ():
        for label, part, right in items(actual, expected, what):
            _compare(part, right, tolerance, label)
    elif not _equal(actual, expected):
        raise Failure(
            f"{what} is {show(actual)}; the right value is {show(expected)}.",
            discreet=f"{what} is {show(actual)}, which is not right.",
            actual=actual,
            expected=show(expected),
            only_values=what == ANSWER,
        )


def _without_labels(value: Any, expected: Any) -> Any:
    """A pandas object, where the right answer is none."""
    if not (is_pandas(value) and hasattr(value, "ndim")):
        return value
    if isinstance(expected, dict) and is_table(value):
        return value.to_dict() if all(labels.is_unique for labels in value.axes) else value
    return np.asarray(value)


def _column_differences(given: Any, right: Any, tolerance: Tolerance) -> NDArray[np.bool_]:
    missing = np.asarray(given.isna()), np.asarray(right.isna())
    present = ~(missing[0] | missing[1])
    ours, theirs = np.asarray(given[present]), np.asarray(right[present])
    wrong: NDArray[np.bool_] = missing[0] != missing[1]
    if ours.dtype.kind in "biufc" and theirs.dtype.kind in "biufc":
        wrong[present] = _wrong_numbers(ours, theirs, theirs, tolerance)
    else:
        pairs = zip(ours.tolist() if ours.dtype.kind == "O" else ours, theirs, strict=True)
        wrong[present] = [not _fits(one, other, tolerance) for one, other in pairs]
    return wrong


def _fits(actual: Any, expected: Any, tolerance: Tolerance) -> bool:
    if isinstance(actual, str) and isinstance(expected, str):
        return actual == expected
    try:
        _compare(actual, expected, tolerance, ANSWER)
    except Failure:
        return False
    return True


def _as_sequence(actual: Any, expected: Any, what: str) -> Any:
    """Named fields go by their names, and a sympy matrix of one column by its rows."""
    fields = getattr(expected, "_fields", ())
    if isinstance(actual, Handle):
        raise wrong_kind(what, actual, f"a tuple or a list of {len(expected)} items")
    theirs = getattr(actual, "_fields", fields)
    if fields and theirs != fields and set(theirs) == set(fields):
        return tuple(getattr(actual, name) for name in fields)
    is_matrix = isinstance(actual, np.ndarray) and actual.dtype == object and actual.ndim == 2
    if (
        is_matrix
        and 1 in actual.shape
        and not any(isinstance(one, _COLLECTIONS) for one in expected)
    ):
        return actual.ravel()
    return actual


def _is_numeric(expected: Any) -> bool:
    try:
        array = np.asarray(expected)
    except ValueError:  # its rows differ in length
        return False
    if isinstance(expected, tuple | list):
        structured = (dict, np.ma.MaskedArray)
        if any(
            isinstance(one, structured) or is_pandas(one) or hasattr(one, "_fields")
            for one in expected
        ):
            return False
        if array.dtype.kind == "f" and any(
            type(one) is int and abs(one) > 2**53 for one in expected
        ):
            return False  # as a float it would lose digits
    if array.dtype == object:
        return all(number(item) is not None for item in array.flat)
    return array.dtype.kind in "biufc"


def _equal(actual: Any, expected: Any) -> bool:
    """For what has no tolerance: text, dates and None."""
    if isinstance(expected, sympy.Basic):
        raise TypeError("assert_close compares numbers. For a formula use assert_equivalent.")
    if isinstance(actual, (*_COLLECTIONS, Handle)):
        return False
    if isinstance(expected, date | np.datetime64) and isinstance(actual, date | np.datetime64):
        if getattr(actual, "tzinfo", None) or getattr(expected, "tzinfo", None):
            return bool(actual == expected)
        return str(np.array(actual, "M8[us]")) == str(np.array(expected, "M8[us]"))
    if isinstance(expected, timedelta | np.timedelta64 | time) and not isinstance(
        actual, timedelta | np.timedelta64 | time
    ):
        return False
    return bool(actual == expected)


def _compare_sets(actual: Any, expected: list[Any], tolerance: Tolerance, what: str) -> None:
    __tracebackhide__ = True
    if not isinstance(actual, (set, frozenset, sympy.FiniteSet, *_COLLECTIONS)) or not getattr(
        actual, "ndim", 1
    ):
        raise wrong_kind(what, actual, "a set")
    members = list(actual)
    if len(members) == len(expected) and _pair_off(members, expected, tolerance):
        return
    raise Failure(
        f"{what} has other members than the right set, {show(set(expected))}.",
        discreet=f"{what} does not have the right members.",
        actual=actual,
        expected=show(set(expected)),
    )


def _pair_off(members: list[Any], expected: list[Any], tolerance: Tolerance) -> bool:
    if all(isinstance(number(one), int | float) for one in (*members, *expected)):
        return _fits(sorted(map(number, members)), sorted(map(number, expected)), tolerance)
    free = sorted(expected, key=show)  # alike members then stand near the front
    for member in sorted(members, key=show):
        index = next((n for n, right in enumerate(free) if _fits(member, right, tolerance)), None)
        if index is None:
            return False
        del free[index]
    return True


def _compare_masked(actual: Any, expected: Any, tolerance: Tolerance, what: str) -> None:
    __tracebackhide__ = True
    given = exact_array(actual, what, "an array of numbers")
    check_shape(given, np.shape(expected), actual, what)
    hidden = np.ma.getmaskarray(expected)
    if (np.ma.getmaskarray(actual) != hidden).any():
        raise Failure(f"{what} has other entries masked than it should.", actual=actual)
    _compare(np.where(hidden, 0, given), np.where(hidden, 0, expected), tolerance, what)


def _compare_numbers(actual: Any, expected: Any, tolerance: Tolerance, what: str) -> None:
    __tracebackhide__ = True
    right = exact_array(expected, "The expected value")
    given = exact_array(actual, what, "an array of numbers" if right.ndim else "a number")
    if tolerance.up_to and given.squeeze().shape == right.squeeze().shape == (right.size,):
        given = given.reshape(right.shape)  # a direction is the same as a row and as a column
    check_shape(given, right.shape, actual, what)
    stated = right
    if tolerance.up_to:
        right = expected = allowances.nearest_multiple(
            inexact(given), inexact(right), tolerance.up_to
        )
    if tolerance.up_to and not tolerance.is_rounded:
        # The answer's own factor must not loosen a tolerance, so it is taken out again.
        is_stated = tolerance.rtol is not None or tolerance.scale is not None
        sizes = _column_sizes(right) / (_column_sizes(inexact(stated)) if is_stated else 1)
        within = tolerance if is_stated else tolerance._replace(scale=1)
        wrong = _wrong_numbers(inexact(given) / sizes, right / sizes, right, within)
    else:
        wrong = _wrong_numbers(given, right, expected, tolerance)
    if wrong.any() and tolerance.is_rounded:
        digits = tolerance.figures, tolerance.places
        right = allowances.rounded_towards(inexact(given), inexact(right), *digits)
    if wrong.any():
        raise _mismatch(given, right, wrong, actual, what, is_tuple=isinstance(expected, tuple))


def _column_sizes(right: NDArray[Any]) -> NDArray[Any]:
    """Of a vector, or of each column of a matrix, since each has its own factor."""
    is_matrix = right.ndim == 2 and right.shape[0] > 1
    sizes = np.abs(right).max(axis=0 if is_matrix else None, initial=0)
    return np.where(sizes > 0, sizes, 1)


def _wrong_numbers(
    given: NDArray[Any], right: NDArray[Any], expected: Any, tolerance: Tolerance
) -> NDArray[np.bool_]:
    if tolerance.is_rounded:
        digits = tolerance.figures, tolerance.places
        is_apart = allowances.round_apart(inexact(given), inexact(right), *digits)
        if right.size == 1 and right.item() != 0:  # a p-value may well be tiny
            return np.asarray(is_apart)
        is_far = _wrong_numbers(given, right, expected, Tolerance(1e-13, None))  # as of a zero
        is_meant = isinstance(expected, tuple) & (np.abs(inexact(right)) > 1e-14)
        wrong = np.asarray((is_far | is_meant) & is_apart)
        is_typed = allowances.are_rounded(inexact(given), tolerance.figures) & (given != 0)
        if not wrong.any() and (is_apart & is_typed & (right != 0)).any():
            raise Undecided(_MAY_BE_MEANT)
        return wrong
    integers = _integers(right, expected)
    is_stated = tolerance.rtol is not None or tolerance.scale is not None
    if integers.all() and _integers(given, given).all() and not is_stated:
        return np.asarray(given != right)
    wrong = beyond(
        inexact(given),
        inexact(right),
        integers,
        tolerance.rtol,
        tolerance.scale,
        one_quantity=not isinstance(expected, tuple),
    )
    if not (is_stated or wrong.any()) and may_be_chances(inexact(given), inexact(right)):
        raise Undecided(_MAY_BE_MEANT)
    return wrong


def _integers(array: NDArray[Any], value: Any) -> NDArray[np.bool_]:
    """Which entries were integers, before numpy made floats of those that stood beside one."""
    if array.dtype.kind == "f" and isinstance(value, tuple | list):
        array = np.array(value, dtype=object)
    if array.dtype != object:
        return np.full(array.shape, array.dtype.kind in "biu")
    found = [isinstance(item, int | np.integer) for item in array.flat]
    return np.array(found, dtype=bool).reshape(array.shape)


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
    if isinstance(given[index], complex) and not isinstance(right[index], complex):
        got += ", a complex number"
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
        part=actual[index[0]] if index and type(actual) in (list, tuple) else None,
        only_values=not index and what == ANSWER and got == show(actual),
        expected=show(tuple(right) if is_tuple else right, digits),
    )
