"""How wrong numbers stand to the right ones, where that is the same on every call.

Every sentence here is fixed, but for names from the stub. So a student's code cannot choose its
values to make a clue spell out a secret.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from grader.wire.sketch import Numbers

ENOUGH_DIGITS = 6  # that must agree, over all the wrong values, for it to be no coincidence
LARGEST_SAMPLE = 20_000


class Sample(NamedTuple):
    """One call, or a formula at one point."""

    theirs: Numbers
    right: Numbers
    quantities: dict[str, float]  # of its arguments, by their description


Change = Callable[[Numbers], Any]

_OF_THE_RIGHT_VALUE: dict[str, Change] = {
    "has the wrong sign, and is otherwise right": np.negative,
    "is 1 minus the right value": lambda right: 1 - right,
    "is too large by exactly 1": lambda right: right + 1,
    "is too small by exactly 1": lambda right: right - 1,
    "is the reciprocal of the right value": np.reciprocal,
    "is the square of the right value": np.square,
    "is the square root of the right value": np.sqrt,
    "is the right value without its sign": np.abs,
    "is the logarithm of the right value": np.log,
    "is e to the power of the right value": np.exp,
    "is the odds p/(1 − p), where p is the right value": lambda right: right / (1 - right),
}
_OF_THEIR_VALUE: dict[str, Change] = {
    "has the right size, but not always the right sign": np.abs,
}
_ROUNDINGS: dict[str, Change] = {
    "rounded down": np.floor,
    "rounded up": np.ceil,
    "rounded": np.round,
}
_FACTORS = {
    "twice the right value": 2,
    "half the right value": 1 / 2,
    **{f"{k} times the right value": k for k in (3, 4, 10, 100, 1000)},
    **{f"the right value divided by {k}": 1 / k for k in (3, 4, 10, 100, 1000)},
    "1/ln 2 times the right value, as with logarithms to base 2": 1 / np.log(2),
    "1/ln 10 times the right value, as with logarithms to base 10": 1 / np.log(10),
    "ln 2 times the right value, as with the wrong base of logarithm": np.log(2),
    "the right angle in degrees, not in radians": 180 / np.pi,
    "the right angle in radians, not in degrees": np.pi / 180,
}
_SAMPLE_FACTORS: dict[str, Callable[[Any], Any]] = {
    "n/(n−1) times the right value": lambda n: n / (n - 1),
    "(n−1)/n times the right value": lambda n: (n - 1) / n,
    "√(n/(n−1)) times the right value": lambda n: np.sqrt(n / (n - 1)),
    "√((n−1)/n) times the right value": lambda n: np.sqrt((n - 1) / n),
}
_OF_A_QUANTITY: dict[str, Callable[[Numbers, Any], Any]] = {
    "is the right value times {}": np.multiply,
    "is the right value divided by {}": np.divide,
    "is too large by exactly {}": np.add,
    "is too small by exactly {}": np.subtract,
    "is the right value times the square root of {}": lambda right, q: right * np.sqrt(q),
    "is the right value divided by the square root of {}": lambda right, q: right / np.sqrt(q),
}
_REARRANGED: dict[str, Change] = {
    "is the right array transposed": np.transpose,
    "has the right entries in reverse order": lambda right: right[::-1],
    "has the right columns in reverse order": lambda right: right[:, ::-1],
    "has the right entries, each one place late": lambda right: np.roll(right, 1, 0),
    "has the right entries, each one place early": lambda right: np.roll(right, -1, 0),
    "is right, but lacks the last entry": lambda right: right[:-1],
    "is right, but lacks the first entry": lambda right: right[1:],
    "is right, but lacks the first column": lambda right: right[:, 1:],
    "is right, but lacks the last column": lambda right: right[:, :-1],
    "is the sum of the right entries, not the entries themselves": np.sum,
    "is the mean of the right entries, not the entries themselves": np.mean,
}
_TO_REARRANGE: dict[str, Change] = {
    "is right, but has an extra entry at the end": lambda theirs: theirs[:-1],
    "is right, but has an extra entry at the start": lambda theirs: theirs[1:],
    "has entries that add up to the right value, but are not added up": np.sum,
    "has entries whose mean is the right value, but are not averaged": np.mean,
}


def relation(samples: Sequence[Sample]) -> str:
    """The end of a sentence about each value, or nothing."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of the mean of no entries, say
        wrong = [one for one in samples if not same(one.theirs, one.right)]
        if wrong and _is_right_but_for_nan(samples):
            return "is right wherever it is a number, but it can be nan or inf, as 0/0 and 1/0 are"
        if not _are_telling(wrong):
            return ""
        # A wrong value soonest rules a relation out.
        return next(_true_of([*wrong[:1], *samples]), "")


def same(one: Any, other: Any, rtol: float = 1e-7) -> bool:
    one, other = np.asarray(one), np.asarray(other)
    if one.shape != other.shape:
        return False
    with np.errstate(all="ignore"):
        close = np.isfinite(other) & (np.abs(one - other) <= rtol * np.abs(other) + 1e-13)
    return bool((close | (one == other) | (np.isnan(one) & np.isnan(other))).all())


def _true_of(samples: Sequence[Sample]) -> Iterator[str]:
    """The plainest first."""
    for words, change in (_OF_THE_RIGHT_VALUE | _REARRANGED).items():
        if _makes_theirs(samples, change):
            yield words
    for words, change in (_OF_THEIR_VALUE | _TO_REARRANGE).items():
        if _makes_right(samples, change):
            yield words
    yield from _by_rounding(samples)
    if all(same(one.theirs.ravel(), one.right.ravel()) for one in samples):
        yield "has the right entries, but not the right shape"
    is_varied = any(len(np.unique(one.right)) > 2 for one in samples)
    if is_varied and all(map(_is_permuted, samples)):
        yield "has the right entries in another order"
    is_alike = all(one.theirs.shape == one.right.shape and one.right.size for one in samples)
    by_quantity = next(_with_quantities(samples), "") if is_alike else ""
    for words, factor in _FACTORS.items():
        if _makes_theirs(samples, partial(np.multiply, factor)):
            # Where every sample has two rows, half the value is also the value over the rows.
            yield "" if by_quantity else f"is {words}"
    if by_quantity:
        yield by_quantity
    if is_alike:
        yield from _with_any_constant(samples)


def _by_rounding(samples: Sequence[Sample]) -> Iterator[str]:
    """Any value that is always 0, or always 1, would look like a rounded probability."""
    theirs = np.concatenate([one.theirs.ravel() for one in samples])
    right = np.concatenate([one.right.ravel() for one in samples])
    digits = min(
        sum(map(_digits, np.unique(one[np.isfinite(one)][:200]))) for one in (theirs, right)
    )
    if digits < ENOUGH_DIGITS // 2:
        return
    for words, rounding in _ROUNDINGS.items():
        if (np.abs(theirs) > 1).any() and _makes_theirs(samples, rounding):
            yield f"is the right value {words} to a whole number"
        if (np.abs(right) > 1).any() and _makes_right(samples, rounding):
            yield f"is right once it is {words} to a whole number"
    for decimals in range(1, 7) if theirs.any() else ():
        if _makes_theirs(samples, partial(np.round, decimals=decimals), 1e-12):
            yield "is the right value, rounded. Leave it unrounded"


def _makes_theirs(samples: Sequence[Sample], change: Change, rtol: float = 1e-7) -> bool:
    try:
        return all(same(one.theirs, change(one.right), rtol) for one in samples)
    except (IndexError, ValueError):  # it makes no sense for this shape
        return False


def _makes_right(samples: Sequence[Sample], change: Change) -> bool:
    return _makes_theirs([Sample(one.right, one.theirs, {}) for one in samples], change)


def _with_quantities(samples: Sequence[Sample]) -> Iterator[str]:
    for name in samples[0].quantities:
        pairs = [(one, np.float64(one.quantities.get(name, np.nan))) for one in samples]
        for words, factor in _SAMPLE_FACTORS.items():
            if all(same(one.theirs, one.right * factor(n)) for one, n in pairs):
                yield f"is {words}, where n is {name}"
        for words, change in _OF_A_QUANTITY.items():
            if all(same(one.theirs, change(one.right, quantity)) for one, quantity in pairs):
                yield words.format(name)
    for words, factor in _SAMPLE_FACTORS.items():
        if all(_has_size(one, factor) for one in samples):
            yield f"is {words}, for a whole number n"


def _with_any_constant(samples: Sequence[Sample]) -> Iterator[str]:
    """The constant itself is never told. It takes other values to confirm it."""
    theirs = np.concatenate([one.theirs.ravel() for one in samples])
    right = np.concatenate([one.right.ravel() for one in samples])
    usable = np.isfinite(theirs + right) & (right != 0)
    if len(np.unique(right[usable].round(9))) < 3:
        return
    factor, offset = (theirs / right)[usable][0], (theirs - right)[usable][0]
    if factor > 0 and _makes_theirs(samples, partial(np.multiply, factor)):
        yield f"is too {'large' if factor > 1 else 'small'}, always by the same factor"
    if factor < 0 and _makes_theirs(samples, partial(np.multiply, factor)):
        yield "is the right value times one and the same negative number"
    if _makes_theirs(samples, partial(np.add, offset)):
        yield f"is too {'large' if offset > 0 else 'small'}, always by the same amount"
    if any(len(np.unique(one.right[one.right != 0])) > 2 for one in samples):
        if all(map(_is_in_proportion, samples)):
            yield "has its entries in the right proportions, but on the wrong scale"
        if all(map(_is_shifted, samples)):
            yield "has all its entries off by one common amount"


def _is_right_but_for_nan(samples: Sequence[Sample]) -> bool:
    if any(one.theirs.shape != one.right.shape for one in samples):
        return False
    theirs = np.concatenate([one.theirs.ravel() for one in samples])
    right = np.concatenate([one.right.ravel() for one in samples])
    is_number = np.isfinite(theirs)
    return bool(is_number.any()) and same(theirs[is_number], right[is_number])


def _is_permuted(one: Sample) -> bool:
    is_alike = one.theirs.shape == one.right.shape and one.right.ndim == 1
    return is_alike and same(np.sort(one.theirs, axis=None), np.sort(one.right, axis=None))


def _is_in_proportion(one: Sample) -> bool:
    return same(one.theirs / np.abs(one.theirs).max(), one.right / np.abs(one.right).max())


def _is_shifted(one: Sample) -> bool:
    return same(one.theirs - one.theirs.min(), one.right - one.right.min())


def _has_size(one: Sample, factor: Callable[[Any], Any]) -> bool:
    ratio = np.abs(one.theirs).sum() / np.abs(one.right).sum()
    if not 0.7 < ratio < 1.4:
        return False
    factors = factor(np.arange(4.0, LARGEST_SAMPLE))
    nearest = factors[np.abs(factors - ratio).argmin()]
    return same(one.theirs, one.right * nearest, 1e-13)


def _are_telling(wrong: Sequence[Sample]) -> bool:
    """By luck, 0.5 is half of 1, and 1 minus 0.5, and so on. 0.4172 has fewer such relatives."""
    distinct = {one.right.tobytes(): one.right.ravel()[:200] for one in wrong}
    values = [
        value for right in distinct.values() for value in np.unique(right[np.isfinite(right)])
    ]
    return sum(map(_digits, values)) >= ENOUGH_DIGITS


def _digits(value: float) -> int:
    return max(1, len(f"{abs(value):.5e}"[:7].replace(".", "").rstrip("0")))
