"""What a function does to its arguments. An ordinary call hands over copies, so it cannot tell."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.compare.display import show
from grader.compare.failure import Failure
from grader.wire.values import Codec, Handle


def arguments_after(function: Callable[..., Any], *args: Any, **kwargs: Any) -> tuple[Any, ...]:
    """Call it, and return its arguments as the call left them. Those given by name come last."""
    __tracebackhide__ = True
    return _call(function, args, kwargs)[1]


def assert_unchanged(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call it, and fail if it changed an argument. Returns what it returned."""
    __tracebackhide__ = True
    value, after = _call(function, args, kwargs)
    names = [*range(1, len(args) + 1), *kwargs]
    for name, was, now in zip(names, (*args, *kwargs.values()), after, strict=True):
        if not isinstance(was, np.random.Generator) and _as_data(was) != _as_data(now):
            raise Failure(
                f"Your function changed its argument {name} from {show(was)} to {show(now)}. "
                "It must leave its arguments as they are, so work on a copy."
            )
    return value


def copied(value: Any) -> Any:
    """A copy of the data in a value. Functions, generators and other objects are shared."""
    if type(value) in (list, tuple):
        return type(value)(map(copied, value))
    if type(value) is dict:
        return {key: copied(part) for key, part in value.items()}
    is_data = isinstance(value, list | dict | set | bytearray) or hasattr(type(value), "__array__")
    return copy.deepcopy(value) if is_data else value


def _call(
    function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, tuple[Any, ...]]:
    __tracebackhide__ = True
    if hasattr(type(function), "call_and_fetch_arguments"):
        value, after = function.call_and_fetch_arguments(args, kwargs)
        return value, tuple(after)
    args, kwargs = copied((args, kwargs))
    plain = getattr(function, "without_copying", function)
    return plain(*args, **kwargs), (*args, *kwargs.values())


def _as_data(value: Any) -> object:
    """The same before and after a trip across the wire, and for two NaNs."""
    codec: Codec = Codec(lambda number, *_: codec.lent[number], trusting=True)
    if isinstance(value, Handle):
        return value._number
    return Codec(Handle, trusting=True).pack(codec.unpack(codec.pack(value)))
