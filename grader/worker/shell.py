"""What `get_ipython()` returns. IPython turns each magic and shell line into a call of this."""

import errno
import re
import shlex
import sys
from collections.abc import Callable
from itertools import dropwhile
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

from grader.worker import outputs, refusals

_PYLAB = """import numpy, numpy as np
from numpy import *
import matplotlib
from matplotlib import pylab, pyplot, pyplot as plt
from matplotlib.pylab import *"""


# These only show something, or set up the notebook.
_IDLE = """matplotlib config load_ext reload_ext autoreload aimport pip conda who whos ls precision
    pprint xmode pinfo pinfo2 history autosave timeit html HTML markdown latex javascript js svg"""
_IDLE_COMMAND = re.compile(
    r"(?:.* -m )?(?:pip3?|conda|mamba|ls|dir|pwd|echo|cat|head|tail|wc|python3? --version|jupyter)"
    r"(?: (?:[^>]|>=)*)?"
)


class Shell:
    """The magics that set names do so. A failure after one that is refused goes to review.

    `wire/source.py` has already put the code of `%time` and its like in their place.
    """

    def __init__(self, run_file: Callable[[str, dict[str, Any]], None]) -> None:
        self._run_file = run_file

    def run_line_magic(self, name: str, line: str) -> str | None:
        if name == "pwd":
            return str(Path.cwd())
        names = sys._getframe(1).f_globals
        options = {word for word in line.split() if word.startswith("-")}
        if name == "run":
            words = list(
                dropwhile(lambda word: word.startswith("-"), shlex.split(line, comments=True))
            )
            own = names if "-i" in options else {"__name__": "__main__", "__file__": words[0]}
            before, sys.argv = sys.argv, words
            try:
                self._run_file(words[0], own)
            finally:
                sys.argv = before
            names.update({key: value for key, value in own.items() if not key.startswith("__")})
        elif name == "pylab":
            exec(_PYLAB, names)
        elif name == "reset" and options == set(line.split()):
            for key in [key for key in names if not key.startswith("_")]:
                del names[key]
        elif name not in _IDLE.split() or "-o" in options:
            _refuse(f"%{name}")
        return None

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in ("writefile", "file"):
            *options, file = shlex.split(line)
            if not options:  # it may be a link to the copy that they handed in
                Path(file).unlink(missing_ok=True)
            with Path(file).open("a" if options else "w", encoding="utf-8") as stream:
                stream.write(cell)
            if Path(file).stem in sys.modules:  # `%autoreload` would now import it again
                refusals.note_stand_in()
        elif name not in _IDLE.split():
            _refuse(f"%%{name}")

    def system(self, command: str) -> None:
        if not _IDLE_COMMAND.fullmatch(command.strip()):
            _refuse("a shell command")

    def getoutput(self, command: str) -> NoReturn:
        raise OSError("a shell command cannot be run on the marking machine")

    def __getattr__(self, name: str) -> Callable[..., None]:
        # A library such as pandas only wants to know where it runs.
        is_library = sys._getframe(1).f_globals.get("__package__")
        if name in ("config", "kernel", "user_ns", "events") and not is_library:
            refusals.note_stand_in()
        return lambda *args, **kwargs: None


def _refuse(what: str) -> NoReturn:
    raise PermissionError(errno.EACCES, f"{what} cannot be run on the marking machine")


def display(*values: Any, display_id: Any = None, **options: Any) -> Any:
    for value in values:
        outputs.displayed(value)
    with outputs.unheard():
        print(*values)
    return SimpleNamespace(update=display, display=display) if display_id else None
