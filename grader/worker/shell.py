"""What `get_ipython()` returns. IPython turns each magic and shell line into a call of this."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

_PYTHON_CELLS = ("time", "timeit", "capture", "prun")


class Shell:
    """Magics that run Python do so. The others, and shell lines, do nothing."""

    def __init__(self, run_file: Callable[[str, dict[str, Any]], None]) -> None:
        self._run_file = run_file

    def run_line_magic(self, name: str, line: str) -> Any:
        caller = sys._getframe(1)
        if name == "time":
            return _run(line, caller.f_globals, caller.f_locals)
        if name == "run":
            [file, *_] = [word for word in shlex.split(line) if not word.startswith("-")]
            self._run_file(file, caller.f_globals)
        return None

    def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
        if name in _PYTHON_CELLS:
            namespace = sys._getframe(1).f_globals
            return _run(cell, namespace, namespace)
        if name in ("writefile", "file"):
            *options, file = shlex.split(line)
            with Path(file).open("a" if options else "w", encoding="utf-8") as stream:
                stream.write(cell)
        return None

    def getoutput(self, command: str) -> list[str]:
        return []

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None


def _run(source: str, global_names: dict[str, Any], local_names: Any) -> Any:
    try:
        expression = compile(source.strip(), "<magic>", "eval")
    except SyntaxError:
        exec(source.strip(), global_names, local_names)
        return None
    return eval(expression, global_names, local_names)
