"""Stand-ins for the student's functions and objects. Each use of one goes to the worker."""

from __future__ import annotations

import inspect
import linecache
from functools import cache
from types import CodeType, FunctionType
from typing import Any, Protocol

import numpy as np

from grader.digest import digest
from grader.judge.calls.channel import Rules
from grader.judge.calls.classes import known_class
from grader.judge.calls.exchange import Exchange
from grader.judge.work import Work
from grader.submissions.submission import definition
from grader.wire.protocol import MODULE, TOOLS, Lineage
from grader.wire.values import Handle

_ABOUT_A_FUNCTION = (
    "__annotations__",
    "__code__",
    "__defaults__",
    "__kwdefaults__",
    "__qualname__",
    "__mro__",
    "__bases__",
)
_LOOKUPS = ("__contains__", "get", "count", "index")
# The judge tells values apart by these libraries' classes, so no stand-in may pass for one.
_LIBRARIES = ("numpy", "scipy", "pandas", "sklearn", "statsmodels")
_DATA_LIBRARIES = ("builtins", "numpy", "sympy", "fractions", "decimal", "datetime", "pathlib")


class Caller(Protocol):
    """What a stand-in needs of the conversation that it belongs to."""

    work: Work
    rules: Rules

    def call(
        self,
        origin: Exchange | None,
        handle: int,
        attribute: str,
        arguments: Any,
        *,
        back: bool = False,
    ) -> Any: ...

    def looked_at(self, name: str) -> None: ...


class _Fetched:
    """An attribute that every class has of its own, so that `__getattr__` would not be asked."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type) -> Any:
        return None if instance is None else instance._about(self._name)


class StudentObject(Handle):
    """An object that stayed in the worker, such as a fitted predictor."""

    _conversation: Caller
    _origin: Exchange
    _lineage: Lineage

    def __init__(
        self, conversation: Caller, origin: Exchange, number: int, kind: str, lineage: Lineage
    ) -> None:
        vars(self).update(
            _conversation=conversation, _origin=origin, _number=number, _kind=kind, _lineage=lineage
        )

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name == "__wrapped__" and callable(self):  # inspect.getsource follows this
            is_decorated = name in self._tool("names", self)
            return self._about(name) if is_decorated else self._code()
        if name == "__signature__" and callable(self):
            return _signature(self._tool("parameters", self))
        if name in (*_ABOUT_A_FUNCTION, "__name__"):
            return self._about(name)
        if name.startswith("__"):  # numpy and sympy sniff for these
            raise AttributeError(name)
        if method := self._method_of_data(name):
            return method
        return self._conversation.call(self._origin, self._number, name, None)

    def __setattr__(self, name: str, value: Any) -> None:
        self._tool("set_attribute", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._tool("delete_attribute", self, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance` with a library's class."""
        known = (
            known_class(*name)
            for name in self._lineage
            if name[0].partition(".")[0] not in _DATA_LIBRARIES
        )
        return next(filter(None, known), type(self))

    def __instancecheck__(self, instance: Any) -> bool:
        return self._tool("is_instance", instance, self) is True

    def __eq__(self, other: object) -> bool:
        """Their own `==` is asked only about two of their objects. It could say yes to anything."""
        if isinstance(other, type):
            return self._kind == f"class {other.__module__}.{other.__name__}"
        if isinstance(other, StudentObject):
            return self._tool("equal", self, other) is True
        data = self.as_data()
        return not isinstance(data, Handle) and data == other

    def __lt__(self, other: object) -> bool:
        if not isinstance(other, StudentObject):
            return NotImplemented
        return self._tool("less", self, other) is True

    def __hash__(self) -> int:
        return self._number

    def __dir__(self) -> list[str]:
        self._conversation.looked_at(self._origin.function)
        return list(map(str, self._tool("names", self)))

    def __str__(self) -> str:
        return str(self._tool("text", self))

    def is_of_a_library(self) -> bool:
        """By its own word, so that can be a reason for a review and for nothing more."""
        return any(module.partition(".")[0] in _LIBRARIES for module, _ in self._lineage[:1])

    def as_data(self) -> Any:
        data = self._tool("as_data", self)
        return self if data is None else data

    def as_shown(self) -> str:
        return str(self._tool("representation", self))

    def __bool__(self) -> bool:
        return self._tool("truth", self) is True

    def call_and_fetch_arguments(self, args: Any, kwargs: Any) -> Any:
        return self._conversation.call(self._origin, self._number, "", (args, kwargs), back=True)

    def _method_of_data(self, name: str) -> Any:
        """Where data is expected, a `UserDict` is asked as a dict, and not by its own methods."""
        if name in _LOOKUPS and self._origin.function in self._conversation.rules.plain:
            data = self.as_data()
            return getattr(data, name, None) if isinstance(data, dict | list) else None
        return None

    def _tool(self, name: str, *args: Any) -> Any:
        return self._conversation.call(self._origin, TOOLS, name, (args, {}))

    def _about(self, name: str) -> Any:
        self._conversation.looked_at(self._origin.function)
        return self._conversation.call(self._origin, self._number, name, None)

    def _code(self) -> CodeType:
        """Its source is read from the judge's copy of the file, which their code cannot change."""
        self._conversation.looked_at(self._origin.function)
        work = self._conversation.work
        path, line = self._tool("definition", self)
        name = str(path).removeprefix(str(work.stage)).replace("\\", "/").lstrip("/")
        source = work.submission.files.get(name, work.file).source
        if name not in work.submission.files:
            line = next(iter(definition(source, self._origin.function)), 0)
        if not (isinstance(line, int) and line > 0):
            raise OSError("could not find the source")
        return compile("", as_file("\n".join(source.split("\n")[line - 1 :])), "exec").replace(
            co_name="f"
        )


@cache
def stand_in(abilities: tuple[str, ...]) -> type[StudentObject]:
    """A class that can be called, indexed and so on just where the real one can."""

    def forward(name: str) -> Any:
        def method(self: StudentObject, *args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            if name == "__exit__":  # the check's own failure is not theirs to swallow
                args = (None, None, None)
            if name == "__array__":
                data = self.as_data()
                return np.asarray(None if isinstance(data, Handle) else data, *args[:1])
            if of_data := self._method_of_data(name):
                return of_data(*args, **kwargs)
            attribute = "" if name == "__call__" else name
            value = self._conversation.call(self._origin, self._number, attribute, (args, kwargs))
            return None if name == "__exit__" else value

        return method

    members = {name: forward(name) for name in abilities}
    members |= {name: _Fetched(name) for name in ("__doc__", "__annotations__")}
    return type("StudentObject", (StudentObject,), members)


class StudentFunction:
    __doc__ = _Fetched("__doc__")

    def __init__(self, conversation: Caller, name: str) -> None:
        """A function or class of the student's module. A call takes one message, not two."""
        self._conversation = conversation
        self._name = name

    @property
    def __name__(self) -> str:
        """A notebook's test may ask in earnest, to tell a lambda from a def."""
        return str(self._about("__name__")) if self._conversation.rules.imported else self._name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return self._conversation.call(None, MODULE, self._name, (args, kwargs))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in (
            "__wrapped__",
            "__signature__",
            *_ABOUT_A_FUNCTION,
        ):
            raise AttributeError(name)
        return getattr(self._itself(), name)

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, self._itself())

    def __dir__(self) -> list[str]:
        return dir(self._itself())

    def __repr__(self) -> str:
        return self._name

    def call_and_fetch_arguments(self, args: Any, kwargs: Any) -> Any:
        return self._conversation.call(None, MODULE, self._name, (args, kwargs), back=True)

    def _about(self, name: str) -> Any:
        return getattr(self._itself(), name)

    def _itself(self) -> Any:
        return self._conversation.call(None, MODULE, self._name, None)


def type_of(value: Any) -> Any:
    """As `type`, also for an object that stayed in the worker."""
    if isinstance(value, StudentFunction):
        value = value._itself()
    if not isinstance(value, StudentObject) or not value._lineage:
        return type(value)
    module, name = value._lineage[0]
    if (module, name) == ("builtins", "function"):
        return FunctionType
    library = None if module.partition(".")[0] in _DATA_LIBRARIES else known_class(module, name)
    return library or _OwnClass(name, (), {"__module__": module})


class _OwnClass(type):
    """Stands for a class that the judge does not have, and equals whatever has its name."""

    def __eq__(cls, other: object) -> bool:
        return getattr(other, "__name__", None) == cls.__name__

    __hash__ = type.__hash__


def as_file(source: str) -> str:
    """A name under which `inspect` finds this text."""
    name = f"<student {digest(source)}>"
    for old in [one for one in linecache.cache if one.startswith("<student ")][:-20]:
        del linecache.cache[old]
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    return name


def _signature(parameters: Any) -> inspect.Signature:
    empty = inspect.Parameter.empty
    return inspect.Signature(
        [
            inspect.Parameter(
                name, kind, default=[*default, empty][0], annotation=[*annotation, empty][0]
            )
            for name, kind, default, annotation in parameters
        ]
    )
