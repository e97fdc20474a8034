"""Any right answer passes, whatever holds it. Values arrive as they are, so it is read here."""

from collections import deque
from collections.abc import ItemsView, KeysView, ValuesView
from operator import is_not
from typing import Any

import numpy as np
import sympy

from grader.wire.values import Handle

_SIMPLE = {bool, int, float, str, np.float64, np.int64}


def plain(value: Any, depth: int = 0) -> Any:
    """With lists, sets and arrays for their near relatives. It is `value` itself if it has none."""
    if isinstance(value, Handle):
        data = value.as_data()
        return value if isinstance(data, Handle) else plain(data, depth + 1)
    if isinstance(value, range | deque | KeysView | ValuesView | ItemsView):
        return plain(list(value), depth + 1)
    if isinstance(value, sympy.MatrixBase | sympy.NDimArray):
        return np.array(value.tolist(), dtype=object)
    if isinstance(value, np.matrix):
        return np.asarray(value)
    if isinstance(value, sympy.Tuple):
        return tuple(value)
    if isinstance(value, sympy.Poly):
        return value.as_expr()
    if hasattr(type(value), "_mpf_") and not isinstance(value, sympy.Basic):
        return float(value)
    if type(value) in (list, tuple) and depth < 8 and not set(map(type, value)) <= _SIMPLE:
        items = [plain(item, depth + 1) for item in value]
        return type(value)(items) if any(map(is_not, items, value)) else value
    return value
