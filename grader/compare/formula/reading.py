"""Python's numbers and sets as formulas. Text is never read."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from grader.compare.plain import plain
from grader.wire.structures import finite_set


def as_formula(value: Any) -> Any:
    """A formula, a number or a set of them as a sympy object, and None for anything else."""
    value = value if isinstance(value, sympy.Tuple | sympy.MatrixBase) else plain(value)
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Decimal):
        value = float(value)
    if isinstance(value, set | frozenset):
        return as_set(value)
    if isinstance(value, sympy.Basic | int | float | complex | Fraction):
        return sympy.sympify(value, strict=True)
    return None


def as_set(items: Any) -> Any:
    members = [_member(item) for item in items]
    return None if any(member is None for member in members) else finite_set(members)


def _member(item: Any) -> Any:
    if not isinstance(item, tuple | sympy.Tuple):
        return as_formula(item)
    parts = [_member(part) for part in item]
    return None if any(part is None for part in parts) else sympy.Tuple(*parts)
