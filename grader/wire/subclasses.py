"""An instance of someone's own kind of dict, list, number or array.

It crosses as its data under a class of the same name, which asks the real object for the rest.
Comparisons and arithmetic go by the data alone, so the object cannot talk a check into a pass.
"""

import contextlib
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from copy import deepcopy
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from grader.wire.in_place import copy_into

REAL, _AS_SENT = "_real_object", "_data_as_sent"
# Each with how to read an instance without running any method of its own class.
_BASES: dict[type, Callable[[Any], Any]] = {
    Counter: lambda value: Counter(dict(dict.items(value))),
    OrderedDict: lambda value: OrderedDict(OrderedDict.items(value)),
    dict: lambda value: dict(dict.items(value)),
    list: list.copy,
    tuple: lambda value: tuple(tuple.__iter__(value)),
    deque: lambda value: deque(deque.__iter__(value)),
    set: lambda value: set(set.__iter__(value)),
    frozenset: lambda value: frozenset(frozenset.__iter__(value)),
    str: str.__str__,
    float: float.__float__,
    int: int.__int__,
    Fraction: Fraction,
    np.ndarray: np.asarray,
}


def data_of(value: Any) -> Any:
    """As its base class has it, or None if it has no such base."""
    pd = sys.modules.get("pandas")
    if pd and isinstance(value, pd.DataFrame | pd.Series):
        return pd.DataFrame(value) if value.ndim == 2 else pd.Series(value)
    return next((read(value) for base, read in _BASES.items() if isinstance(value, base)), None)


def stand_in(data: Any, name: str, has_default: bool, real: Any) -> Any:
    if type(data) not in _BASES:  # a table loses nothing but its class's own methods
        return data
    base: type = type(data)
    kind = _class(base, name[:100], has_default)
    value = data.view(kind) if isinstance(data, np.ndarray) else kind(data)
    vars(value).update({REAL: real, _AS_SENT: data})
    return value


def real_of(value: Any) -> Any:
    """The object that an unchanged stand-in stands for, or else None."""
    own = getattr(value, "__dict__", {})
    with contextlib.suppress(LookupError, TypeError, ValueError):
        if data_of(value) == own[_AS_SENT]:
            return own[REAL]
    return None


def _call_and_follow(value: Any, method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """A method such as `push` changes the real object, and the stand-in must keep up."""
    result = method(*args, **kwargs)
    if isinstance(value, list | dict | set):
        vars(value)[_AS_SENT] = now = vars(value)[REAL].as_data()
        copy_into(value, now)
    return result


@lru_cache(maxsize=256)
def _class(base: type, name: str, has_default: bool) -> Any:
    def ask_real(self: Any, attribute: str) -> Any:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        found = getattr(vars(self).get(REAL), attribute)
        return partial(_call_and_follow, self, found) if callable(found) else found

    def default(self: Any, key: Any) -> Any:
        return self.setdefault(key, vars(self)[REAL][key])

    members: dict[str, Any] = {"__getattr__": ask_real}
    if has_default and base is not Counter:
        members["__missing__"] = default
    members["__deepcopy__"] = lambda self, memo: deepcopy(data_of(self), memo)
    return type(name, (base,), members)
