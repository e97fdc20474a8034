"""Which of a check's inputs would tell a student something, were they shown."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sympy

from grader.digest import digest
from grader.wire.values import Handle


def is_telling(value: Any) -> bool:
    """Whether it holds any data. Symbols, functions and the student's own objects are none."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple | list):
        return any(map(is_telling, value))
    if isinstance(value, sympy.Basic):
        return not isinstance(value, sympy.Symbol)
    return not (value is None or isinstance(value, Handle) or callable(value))


def files_in(folders: Sequence[Path]) -> list[str]:
    """Digests of the files that a check has laid out."""
    files = [path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file()]
    return [digest(path.name, path.read_bytes()) for path in files]
