"""Trying a master's imports in another process.

Here they would load submodules that a check could then use without importing them. It would pass
its trial, and fail when work is graded.
"""

import contextlib
import io
import multiprocessing
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from grader.errors import GraderError
from grader.judge.suite import chapter


class Probe(contextlib.ExitStack):
    def __init__(self, folders: tuple[Path, ...]) -> None:
        """Modules are looked for in these folders first."""
        super().__init__()
        start = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._process = self.enter_context(ProcessPoolExecutor(1, start))
        self._folders = folders
        self._names: dict[str, list[str] | None] = {}
        self._usual_printing = self._ask(np.get_printoptions)

    def names(self, statement: str) -> list[str] | None:
        """Those that an import binds, or None if it fails."""
        if statement not in self._names:
            self._names[statement] = self._ask(_run_import, statement, self._folders)
        return self._names[statement]

    def loaded_modules(self) -> set[str]:
        return set(self._ask(_module_names))

    def printing(self) -> dict[str, Any]:
        """What the imports have changed about how arrays are shown, as datascience does."""
        now = self._ask(np.get_printoptions)
        return {key: now[key] for key, value in self._usual_printing.items() if value != now[key]}

    def _ask(self, function: Callable[..., Any], *args: object) -> Any:
        try:
            return self._process.submit(function, *args).result()
        except BrokenExecutor:
            raise GraderError("One of the master's imports crashes Python. Mend it.") from None


def _run_import(statement: str, folders: tuple[Path, ...]) -> list[str] | None:
    names: dict[str, Any] = {}
    with (
        contextlib.suppress(Exception, SystemExit),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        chapter.inside(folders),
    ):
        sys.dont_write_bytecode = True  # beside the master
        exec(statement, names)
        return [name for name in names if not name.startswith("__")]
    return None


def _module_names() -> list[str]:
    return list(sys.modules)
