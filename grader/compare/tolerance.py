"""How near a number must be to the right one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RTOL = 1e-6
WHOLE = 1e-3  # the most that an answer may lie off an integer, however large that is
LARGEST_COUNT = 1e12  # floats beyond this are whole numbers for lack of digits
# What rounding leaves of a zero: at most, as a rule, and at least, when numbers near 1 cancel.
ROOM, USUAL_RESIDUE, LEAST_RESIDUE = 1e-11, 4e-15, 1e-19

Mask = NDArray[np.bool_]


def beyond(
    given: NDArray[Any],
    right: NDArray[Any],
    integers: Mask,
    rtol: float | None,
    scale: float | None,
    *,
    one_quantity: bool,
) -> Mask:
    """Which entries are wrong. `integers` says which of the right ones were integers.

    The entries of an array are of `one_quantity`, and those of a tuple are not.
    """
    with np.errstate(all="ignore"):
        size = np.where(np.isfinite(right), np.abs(right), 0)
        allowed = (RTOL if rtol is None else rtol) * (size if scale is None else scale)
        if rtol is None and scale is None:
            both_whole = (np.round(right) == right) & (np.round(given) == given)
            counts = integers | (both_whole & (size < LARGEST_COUNT))
            allowed = np.where(
                counts, np.minimum(allowed, np.maximum(WHOLE, size * 2**-51)), allowed
            )
        close = (np.abs(given - right) <= allowed) | (given == right)
        wrong = np.asarray(~(close | (np.isnan(given) & np.isnan(right))))
        if scale is None and wrong.any():
            wrong = np.asarray(
                wrong & ~_both_zero_but_for_rounding(given, right, size, one_quantity)
            )
    return wrong


def may_be_chances(given: NDArray[Any], right: NDArray[Any]) -> bool:
    """Whether zeros stand for values that are all positive, and larger than most residues."""
    are_tiny = (right.real > 0).all() and right.size > 0 and np.abs(right).max() <= ROOM
    return bool(are_tiny and ((given == 0) & (right.real > USUAL_RESIDUE)).any())


def _both_zero_but_for_rounding(
    given: NDArray[Any], right: NDArray[Any], size: NDArray[Any], one_quantity: bool
) -> Mask:
    """A tiny right value may be what rounding left of a zero, or may be meant, as a p-value is."""
    tiny = (np.abs(given) <= ROOM) & (np.abs(right) <= ROOM)
    # Beside values of its own kind, even less can be a residue: the square of one, say.
    dwarfed = one_quantity and size.max(initial=0) > RTOL
    residue = np.array(tiny & (dwarfed | (size >= LEAST_RESIDUE)))
    # Nobody types a residue, and none has only a few digits.
    residue[residue] = [float(f"{value:.9g}") != value for value in size[residue].tolist()]
    no_common_sign = (given * np.conj(right)).real <= 0
    residue &= no_common_sign | (size <= USUAL_RESIDUE)
    room = max(ROOM, USUAL_RESIDUE * size.max(initial=0)) if one_quantity else ROOM
    return np.asarray(((right == 0) & (np.abs(given) <= room)) | residue)
