"""Which of a check's inputs would tell a student something, were they shown."""

import contextlib
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from types import FunctionType
from typing import Any

import numpy as np
import sympy

from grader.digest import digest
from grader.wire.values import Handle


def contains_data(value: Any) -> bool:
    """Whether it holds any data. Symbols, functions and the student's own objects are none."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if isinstance(value, tuple | list):
        return any(map(contains_data, value))
    if isinstance(value, sympy.Basic | sympy.MatrixBase):  # such as `k - m`, or a diagonal matrix
        return not value.free_symbols or not value.atoms(sympy.Number) <= {-1, 0, 1}
    return not (value is None or isinstance(value, Handle) or callable(value))


def data_in_functions(values: Iterable[Any]) -> list[str]:
    """The constants that are built into any of these, such as the 7 of `lambda x: x + 7`."""
    found: list[Any] = []
    for value in values:
        if isinstance(value, FunctionType):
            with contextlib.suppress(ValueError):  # one of its variables is not set yet
                found += [cell.cell_contents for cell in value.__closure__ or ()]
            found += value.__defaults__ or ()
            found += [one for one in value.__code__.co_consts if isinstance(one, int | float)]
        elif callable(value) and not isinstance(value, Handle) and hasattr(value, "__array__"):
            found.append(np.asarray(value))
    plain = (one for one in found if not (isinstance(one, int) and abs(one) <= 2))
    return [repr(one) for one in plain if contains_data(one)]


def files_in(folders: Sequence[Path]) -> list[str]:
    """Digests of the files that a check has laid out."""
    files = [path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file()]
    return [digest(path.name, path.read_bytes()) for path in files]


def is_library_object(value: Any) -> bool:
    """One that a worker can make again, such as a model; not a function or the course's own."""
    if callable(value) and not hasattr(value, "__array__"):
        return False
    module = sys.modules.get(type(value).__module__)
    return "-packages" in str(getattr(module, "__file__", "")) and not hasattr(
        type(value), "__next__"
    )


def as_files(files: Mapping[str, Any]) -> dict[str, bytes]:
    """What a check gives for each of the course's files: text, bytes, a path or a table."""
    contents = {}
    for name, given in files.items():
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts:
            raise ValueError(f"{name} is not a path from beside the stub, such as data/a.csv")
        if hasattr(given, "to_csv"):
            given = given.to_csv(index=False)
        if isinstance(given, Path):
            given = given.read_bytes()
        contents[path.as_posix()] = given.encode() if isinstance(given, str) else bytes(given)
    return contents
