"""Answers that are right in more than one way: rounded, or with a free sign or scale."""

from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal, localcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]


def nearest_multiple(given: Numbers, right: Numbers, up_to: str) -> Numbers:
    """The right vector, or each right column, with the sign or the scale that the answer has."""
    if up_to not in ("sign", "factor") or right.ndim > 2:
        raise TypeError('`up_to` is "sign" or "factor", and is for a vector or a matrix.')
    if right.ndim == 2 and right.shape[0] == 1 < right.shape[1]:  # one row is a vector
        return nearest_multiple(given.T, right.T, up_to).T
    with np.errstate(all="ignore"):
        overlap = np.atleast_1d(np.conj(right) * given).sum(axis=0)
        factor = overlap / np.atleast_1d(np.abs(right) ** 2).sum(axis=0)
        is_usable = np.isfinite(factor) & (factor != 0)  # zero is a multiple of nothing else
        factor = factor if up_to == "factor" else factor / np.abs(factor)
        return np.asarray(right * np.where(is_usable, factor, 1))


def rounded_towards(
    given: Numbers, right: Numbers, figures: int | None, places: int | None
) -> Numbers:
    """The right values, rounded. One that lies half way is rounded as the answer has it."""

    def nearest(own: float, value: float) -> float:
        if not np.isfinite(value) or value == 0:
            return value
        exact = Decimal(f"{value:.12g}")  # 2.675 is a little less as a float, but was meant
        digits = exact.adjusted() + 1 - figures if figures else -(places or 0)
        with localcontext(Context(prec=400)):
            ways = (
                exact.quantize(Decimal(1).scaleb(digits), way)
                for way in (ROUND_HALF_UP, ROUND_HALF_DOWN)
            )
            return min(map(float, ways), key=lambda one: abs(one - own))

    return np.asarray(np.vectorize(nearest, otypes=[float])(given.real, right.real))


def round_apart(
    given: Numbers, right: Numbers, figures: int | None, places: int | None
) -> NDArray[np.bool_]:
    """Which entries differ once both are rounded. An answer may have more digits than asked."""
    target = rounded_towards(given, right, figures, places)
    own = rounded_towards(target, given, figures, places)
    return np.asarray(
        ~np.isclose(own, target, rtol=1e-13, atol=0, equal_nan=True) | (given.imag != 0)
    )


def are_rounded(values: Numbers, figures: int | None) -> NDArray[np.bool_]:
    """Which have no more than so many figures."""
    return np.asarray(bool(figures) & (rounded_towards(values, values, figures, None) == values))
