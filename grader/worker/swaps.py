"""Names of the student's module that a check has replaced, for as long as it runs."""

from typing import Any

import numpy
import sympy

from grader.worker.loader import LAZY_ANNOTATIONS

EDITED = "<edited>"  # the file name of a definition that has been edited
_ABSENT = object()


class Swaps:
    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names
        self._originals: dict[str, Any] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._originals

    def put(self, name: str, value: Any) -> None:
        self.remove(name)
        self._names[name] = value

    def put_own(self, name: str, own: str) -> None:
        """Give `name` what the student had defined as `own`."""
        self.put(name, self._originals[own] if own in self._originals else self._names[own])

    def define(self, source: str) -> None:
        """Run edited definitions, in place of any earlier. They may use numpy and sympy."""
        self.undo()
        self.put("_numpy", numpy)
        self.put("_sympy", sympy)
        code = compile(source, EDITED, "exec", LAZY_ANNOTATIONS, True)
        for name in code.co_names:
            self._originals.setdefault(name, self._names.get(name, _ABSENT))
        exec(code, self._names)

    def remove(self, name: str) -> None:
        self._originals.setdefault(name, self._names.pop(name, _ABSENT))

    def undo(self) -> None:
        while self._originals:
            name, value = self._originals.popitem()
            self._names[name] = value
            if value is _ABSENT:
                del self._names[name]
