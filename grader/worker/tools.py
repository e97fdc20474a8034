"""What a check can ask about one of the student's objects, besides its attributes."""

import inspect
import operator
from typing import Any

from grader.worker import gallery

begin_calls = gallery.begin_calls
pictures = gallery.pictures
equal = operator.eq
less = operator.lt
is_instance = isinstance
set_attribute = setattr
text = str
representation = repr


def definition(thing: Any) -> tuple[str, int]:
    """The file and line where it was written. The judge reads the source from its own copy."""
    thing = inspect.unwrap(getattr(thing, "__func__", thing))
    if inspect.isclass(thing):
        return "", 0
    return thing.__code__.co_filename, thing.__code__.co_firstlineno


def parameters(function: Any) -> list[tuple[str, int, list[Any], list[Any]]]:
    """Each one's name and kind, and lists that hold its default and its annotation, if any."""

    def if_any(value: Any) -> list[Any]:
        return [] if value is inspect.Parameter.empty else [value]

    every = inspect.signature(function).parameters.values()
    return [(one.name, int(one.kind), if_any(one.default), if_any(one.annotation)) for one in every]
