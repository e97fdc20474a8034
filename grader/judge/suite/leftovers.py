"""Noticing that a check has changed something at the top of its file, where it would last."""

import io
import pickle
from collections.abc import Iterable
from types import BuiltinFunctionType, CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
import sympy

_CONSTANT = (
    ModuleType,
    BuiltinFunctionType,
    np.ufunc,
    sympy.Basic,
    str,
    bytes,
    int,
    float,
    type(None),
)


class Watch:
    """Holds what the course's modules were like when they had just been imported."""

    def __init__(self, modules: Iterable[ModuleType], others: Iterable[Any] = ()) -> None:
        self._spaces = [vars(module) for module in modules]
        self._bound = self._bindings()
        self._files = {space.get("__name__") for space in self._spaces}
        values = [
            value
            for space in self._spaces
            for name, value in space.items()
            if not name.startswith(("__", "@"))
        ]
        self._values = values  # so that none of their ids can be used again
        self._mutable = [part for value in (*values, *others) for part in self._state_of(value)]
        self._picture = self._take_picture()

    def is_changed(self) -> bool:
        """Also where it cannot be told, as of a generator or a cache."""
        if self._picture is None or self._bindings() != self._bound:
            return True
        return self._take_picture() != self._picture

    def _bindings(self) -> list[list[int]]:
        return [list(map(id, space.values())) for space in self._spaces]

    def _state_of(self, value: Any) -> list[Any]:
        """The objects in which it could keep anything."""
        value = _fixture_function(value)
        if isinstance(value, FunctionType) and value.__module__ in self._files:
            own = [value.__defaults__, value.__kwdefaults__, *(value.__closure__ or ())]
            return [*filter(None, own), vars(value)]
        if isinstance(value, type) and value.__module__ in self._files:
            return [
                _Members(value),
                *(
                    part
                    for one in vars(value).values()
                    if isinstance(one, FunctionType)
                    for part in self._state_of(one)
                ),
            ]
        is_library = callable(value) and getattr(value, "__module__", "") not in self._files
        return [] if is_library or isinstance(value, _CONSTANT) else [value]

    def _take_picture(self) -> bytes | None:
        buffer = io.BytesIO()
        try:
            _Pickler(buffer).dump(self._mutable)
        except Exception:  # pickle has no common class for its errors
            return None
        return buffer.getvalue()


class _Members:
    def __init__(self, kind: type) -> None:
        self._kind = kind

    def __reduce__(self) -> Any:
        members = vars(self._kind).items()
        return dict, (
            [
                (name, value)
                for name, value in members
                if not name.startswith("_") and not hasattr(value, "__get__")
            ],
        )


class _Pickler(pickle.Pickler):
    """The bytes are only compared, and never loaded."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CellType):
            return list, ([value.cell_contents],)
        if type(value).__name__ == "Mark":  # its parameters are watched in its cases
            return int, (0,)
        if hasattr(value, "cache_info"):
            raise TypeError("a cache cannot be looked into")
        is_code = isinstance(value, FunctionType | ModuleType | sympy.Basic | type)
        if is_code and getattr(value, "__module__", "").partition(".")[0] not in (
            "builtins",
            "numpy",
            "copyreg",
        ):
            return int, (id(value),)
        return NotImplemented


def _fixture_function(value: Any) -> Any:
    """A fixture wraps its function."""
    return (
        getattr(value, "__wrapped__", value)
        if type(value).__module__.startswith("_pytest")
        else value
    )
