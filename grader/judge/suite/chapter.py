"""Checks and references run beside their chapter's data and helpers, as student code does."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from grader.course.exercise import Exercise

_modules: dict[tuple[Path, ...], dict[str, ModuleType]] = {}  # two chapters may each have a `utils`


def import_folders(exercise: Exercise) -> tuple[Path, ...]:
    """Those that hold anything for it to read or import."""
    own = [
        path
        for path in exercise.solution.glob("*.py")
        if path.name not in ("reference.py", "conftest.py", exercise.drawing.name)
    ]
    has_helpers = any(not path.name.startswith("test_") for path in own)
    folders = [exercise.stub.parent] if exercise.given_files else []
    return (*folders, exercise.solution) if has_helpers else tuple(folders)


@contextlib.contextmanager
def inside(folders: tuple[Path, ...], cwd: Path | None = None) -> Iterator[None]:
    if not (folders or cwd):
        yield
        return
    before, path, here = set(sys.modules), list(sys.path), Path.cwd()
    own = _modules.setdefault(folders, {})
    sys.modules.update(own)
    sys.path[:0] = map(str, folders)
    os.chdir(cwd or folders[0])
    try:
        yield
    finally:
        os.chdir(here)
        sys.path[:] = path
        for name in set(sys.modules) - before:
            file = Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "/")
            if any(file.is_relative_to(folder) for folder in folders):
                own[name] = sys.modules.pop(name)
