"""What a check can ask about one of the student's objects, besides its attributes."""

import importlib
import inspect
import operator
import pkgutil
from collections import UserList
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from grader.wire import subclasses
from grader.wire.tables import is_table
from grader.worker import gallery, outputs, pages

pictures = gallery.pictures
shown = outputs.outputs
pages_of = pages.pages
equal = operator.eq
less = operator.lt
truth = operator.truth
set_attribute = setattr
delete_attribute = delattr
text = str
representation = repr
names = dir
imported = importlib.import_module
library = pkgutil.resolve_name


def begin_calls(may_plot: bool) -> None:
    """Whatever is drawn or printed next is the doing of the check that asks."""
    gallery.begin_calls(may_plot)
    outputs.forget(gallery.IN_A_CALL)
    outputs.listen(gallery.IN_A_CALL)


def contents(name: str) -> bytes:
    return Path(name).read_bytes()


def is_instance(value: Any, kind: type) -> bool:
    """A named tuple has crossed as data, and so is known by its name and its fields."""
    marks = [(one.__name__, getattr(one, "_fields", ())) for one in (type(value), kind)]
    return isinstance(value, kind) or (bool(marks[0][1]) and marks[0] == marks[1])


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


def as_data(thing: Any) -> Any:
    """For an assertion that compares values: those that the object holds, or else None."""
    if isinstance(thing, sympy.Poly):
        return thing.as_expr()
    if isinstance(thing, sympy.MatrixBase | sympy.NDimArray):
        return np.array(thing.tolist(), dtype=object)
    if is_table(thing):
        plain = thing.astype(object)
        return plain.set_axis(plain.index.astype(object)).infer_objects()
    if isinstance(thing, datetime) and thing.tzinfo:
        return datetime.fromisoformat(thing.isoformat())
    if isinstance(thing, list | dict | set):
        return subclasses.data_of(thing)
    if isinstance(thing, UserList):
        return list(thing)
    if isinstance(thing, Mapping):
        return dict(thing)
    if isinstance(thing, KeysView | ValuesView | ItemsView):
        return list(thing)
    if isinstance(thing, np.generic) or hasattr(type(thing), "_mpf_"):
        return thing.tolist() if isinstance(thing, np.void) else float(thing)
    if isinstance(thing, np.poly1d):
        return thing.coefficients
    # A library's own table has labels, which an array would lose.
    is_array = hasattr(type(thing), "__array__") and not (
        callable(thing) or hasattr(thing, "labels")
    )
    return np.array(np.asarray(thing).tolist()) if is_array else None
