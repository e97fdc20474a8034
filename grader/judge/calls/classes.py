"""The judge's own class for one that a worker names, so that `pytest.raises` works as ever."""

import sys
from typing import Any

from grader.wire.protocol import Lineage, Raised

# The judge acts on these, so student code must not be able to raise them here.
_CONTROL = ("grader", "pytest", "_pytest", "pluggy", "bdb")


def known_class(module: str, name: str) -> type | None:
    """Only from a module that is imported already. Nothing is imported on a worker's word."""
    if module.partition(".")[0] in _CONTROL or module not in sys.modules:
        return None
    found = getattr(sys.modules[module], "__dict__", {}).get(name)
    return (
        found
        if isinstance(found, type) and found.__module__.partition(".")[0] not in _CONTROL
        else None
    )


def raised_by_student(error: BaseException | None) -> Raised | None:
    return getattr(error, "__dict__", {}).get("_raised_in_worker")


class Exceptions:
    """Stand-ins for the student's own classes, the same for the length of one check."""

    def __init__(self) -> None:
        self._own: dict[tuple[str, str], type[BaseException]] = {}

    def class_of(self, lineage: Lineage) -> type[BaseException]:
        known = [known_class(*name) for name in lineage]
        if known and _can_stand_in(known[0]):
            return known[0]  # type: ignore[return-value]
        if not lineage:
            return Exception
        if lineage[0] not in self._own:
            bases = [self.class_of(lineage[1:]), *filter(_can_stand_in, known)]
            self._own[lineage[0]] = _subclass(lineage[0][1], bases)  # type: ignore[arg-type]
        return self._own[lineage[0]]

    def instance(
        self, raised: Raised, args: tuple[Any, ...], attributes: dict[str, Any]
    ) -> BaseException:
        """Made without its class's own constructor, which is not ours to feed."""
        kind = self.class_of(raised.lineage[:20])
        error = _bare(kind, args)
        if not _reads_as(error, raised.text):
            error = _bare(_subclass(kind.__name__, [kind], __str__=lambda _: raised.text), args)
        if isinstance(error, SystemExit):
            error.code = args[0] if args else None
        public = {name: value for name, value in attributes.items() if not name.startswith("_")}
        vars(error).update(
            {name: value for name, value in public.items() if not hasattr(kind, name)}
        )
        vars(error)["_raised_in_worker"] = raised
        return error


def _can_stand_in(kind: type | None) -> bool:
    if kind is None or "Group" in kind.__name__:
        return False
    return issubclass(kind, Exception) or kind is SystemExit


def _subclass(name: str, bases: list[type[BaseException]], **members: Any) -> type[BaseException]:
    """Of as many of the bases as Python can combine."""
    name = name if name.isidentifier() else "Exception"
    try:
        return type(name[:100], tuple(dict.fromkeys(bases)), members)
    except TypeError:
        return _subclass(name, bases[:-1] or [Exception], **members)


def _bare(kind: type[BaseException], args: tuple[Any, ...]) -> BaseException:
    builtin = next(base for base in kind.__mro__ if base.__module__ == "builtins")
    try:
        error: BaseException = builtin.__new__(kind)  # type: ignore[call-overload]
    except TypeError:
        error = Exception()
    error.args = args
    return error


def _reads_as(error: BaseException, text: str) -> bool:
    try:
        return (
            type(error).__str__ in (BaseException.__str__, KeyError.__str__) and str(error) == text
        )
    except Exception:
        return False
