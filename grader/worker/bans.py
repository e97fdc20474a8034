"""The judge finds forbidden names in the source. This stops a built-in fetched by stealth."""

import builtins
import sys
from collections.abc import Callable, Iterable
from typing import Any


def forbid_builtins(names: Iterable[str], folders: tuple[str, ...]) -> None:
    """`folders` are those that hold the student's code."""
    for name in names:
        function = vars(builtins).get(name)
        if callable(function) and not isinstance(function, type):
            vars(builtins)[name] = _for_libraries_only(function, name, folders)


def _for_libraries_only(
    function: Callable[..., Any], name: str, folders: tuple[str, ...]
) -> Callable[..., Any]:
    def guarded(*args: Any, **kwargs: Any) -> Any:
        if str(sys._getframe(1).f_globals.get("__file__")).startswith(folders):
            raise RuntimeError(f"this exercise forbids `{name}`")
        return function(*args, **kwargs)

    # These would see the wrapper's names in place of their caller's.
    return function if name in ("eval", "exec", "vars", "dir", "locals", "globals") else guarded
