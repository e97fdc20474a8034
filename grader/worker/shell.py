"""What `get_ipython()` returns. IPython turns each magic and shell line into a call of this."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

_PYLAB = """import numpy, numpy as np
from numpy import *
import matplotlib
from matplotlib import pylab, pyplot, pyplot as plt
from matplotlib.pylab import *"""


class Shell:
    """The magics that set names do so. The others, and shell lines, do nothing.

    `wire/source.py` has already put the code of `%time` and its like in their place.
    """

    def __init__(self, run_file: Callable[[str, dict[str, Any]], None]) -> None:
        self._run_file = run_file

    def run_line_magic(self, name: str, line: str) -> None:
        names = sys._getframe(1).f_globals
        words = [word for word in line.split() if not word.startswith("-")]
        if name == "run":
            [file, *_] = [word for word in shlex.split(line) if not word.startswith("-")]
            self._run_file(file, names)
        elif name == "pylab":
            exec(_PYLAB, names)
        elif name == "reset" and not words:
            for own in [own for own in names if not own.startswith("_")]:
                del names[own]
        elif name in ("store", "load", "sql", "R"):
            raise OSError(f"%{name} needs what is only on your own machine")

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in ("writefile", "file"):
            *options, file = shlex.split(line)
            with Path(file).open("a" if options else "w", encoding="utf-8") as stream:
                stream.write(cell)

    def getoutput(self, command: str) -> list[str]:
        return []

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None
