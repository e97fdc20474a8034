"""Values that cross as a plainer kind, unless a check must see their very type."""

from collections import Counter, OrderedDict, deque
from typing import Any

import numpy as np
import sympy

_MAPPINGS = {kind.__name__: kind for kind in (Counter, OrderedDict)}


def to_parts(value: Any) -> tuple[Any, ...] | None:
    if isinstance(value, np.number | np.bool_) and not isinstance(value, np.timedelta64):
        return "scalar", np.array(value)
    if isinstance(value, np.str_):
        return "text", str(value)
    if isinstance(value, range):
        return "range", value.start, value.stop, value.step
    if type(value) in _MAPPINGS.values():
        return type(value).__name__, dict(value)
    if type(value) is deque:
        return "deque", list(value)
    if isinstance(value, np.matrix):
        return "np.matrix", np.asarray(value)
    if isinstance(value, sympy.MatrixBase):
        return "Matrix", value.rows, value.cols, list(value)
    return None


def from_parts(kind: str, parts: list[Any]) -> Any:
    match kind, parts:
        case "scalar", [np.ndarray(ndim=0) as array]:
            return array[()]
        case "text", [str(text)]:
            return np.str_(text)
        case "range", [int(start), int(stop), int(step)] if len(range(start, stop, step)) < 10**7:
            return range(start, stop, step)
        case "Counter" | "OrderedDict", [dict(items)]:
            return _MAPPINGS[kind](items)
        case "deque", [list(items)]:
            return deque(items)
        case "np.matrix", [np.ndarray() as array]:
            return array.view(np.matrix)
        # sympy would parse, and so run, text that stands where a formula belongs.
        case "Matrix", [int(rows), int(cols), list(items)] if all(
            isinstance(one, sympy.Expr) for one in items
        ):
            return sympy.Matrix(rows, cols, items)
    raise ValueError("unknown node")
