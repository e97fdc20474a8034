"""Python's, numpy's and sympy's other kinds of value, each as plainer parts and back again."""

from collections import Counter, OrderedDict, deque
from typing import Any

import mpmath
import numpy as np
import sympy

from grader.wire import structures

_VIEWS = ("dict_keys", "dict_values", "dict_items")
_MAPPINGS = {kind.__name__: kind for kind in (Counter, OrderedDict)}
_MATRICES = {
    kind.__name__: kind
    for kind in (
        sympy.Matrix,
        sympy.ImmutableMatrix,
        sympy.SparseMatrix,
        sympy.ImmutableSparseMatrix,
    )
}
_ARRAYS = {kind.__name__: kind for kind in (sympy.Array, sympy.MutableDenseNDimArray)}


def to_parts(value: Any) -> tuple[Any, ...] | None:
    """None for any other kind, and for a subclass of one of these."""
    kind = type(value)
    name = kind.__name__
    if kind is np.str_:
        return "text", str(value)
    if kind is range:
        return "range", value.start, value.stop, value.step
    if kind is slice:
        ends = (value.start, value.stop, value.step)
        return ("slice", *ends) if all(type(end) in (int, type(None)) for end in ends) else None
    if kind is bytearray:
        return "bytearray", bytes(value)
    if kind is deque:
        return "deque", list(value), value.maxlen
    if kind is _MAPPINGS.get(name):
        return name, dict(value.items())
    if name in _VIEWS and kind.__module__ == "builtins":
        if name == "dict_values":
            return name, dict(enumerate(value))
        return name, dict(value) if name == "dict_items" else dict.fromkeys(value)
    if kind is np.matrix:
        return "np.matrix", np.asarray(value)
    if kind is _MATRICES.get(name) or kind is _ARRAYS.get(name):
        entries = list(value) if name in _MATRICES else list(value.reshape(len(value)))
        return name, tuple(map(int, value.shape)), entries
    if kind is sympy.Tuple or kind is sympy.FiniteSet:
        return name, list(value.args)
    if kind is mpmath.mpf and mpmath.isfinite(value):
        sign, mantissa, exponent, _ = value._mpf_
        return "mpf", int(-mantissa if sign else mantissa), int(exponent)
    return None


def from_parts(kind: str, parts: list[Any]) -> Any:
    match kind, parts:
        case "text", [str(text)]:
            return np.str_(text)
        case "range", [int(start), int(stop), int(step)] if len(range(start, stop, step)) < 10**7:
            return range(start, stop, step)
        case "slice", [int() | None as start, int() | None as stop, int() | None as step]:
            return slice(start, stop, step)
        case "bytearray", [bytes(data)]:
            return bytearray(data)
        case "deque", [list(items), int() | None as longest]:
            return deque(items, longest)
        case _, [dict(items)] if kind in _MAPPINGS:
            return _MAPPINGS[kind](items)
        case _, [dict(items)] if kind in _VIEWS:
            return getattr(items, kind.removeprefix("dict_"))()
        case "np.matrix", [np.ndarray() as array]:
            return array.view(np.matrix)
        case "mpf", [int(mantissa), int(exponent)] if abs(exponent) < 20_000:
            return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(mantissa, exponent))
        case "Tuple", [list(items)]:
            return sympy.Tuple(*map(structures.checked, items))
        case "FiniteSet", [list(items)]:
            return structures.finite_set(map(structures.checked, items))
        # sympy would parse, and so run, text that stands where a formula belongs.
        case _, [tuple(shape), list(items)] if all(isinstance(one, sympy.Basic) for one in items):
            if all(type(length) is int and 0 <= length <= max(len(items), 100) for length in shape):
                if kind in _MATRICES:
                    return _MATRICES[kind](*shape, items)
                return _ARRAYS[kind](items, shape)
    raise ValueError("unknown node")
