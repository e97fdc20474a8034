"""The `reference` of a hidden check. It runs in the judge, and keeps nothing from run to run."""

from collections.abc import Callable
from functools import wraps
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import pytest

from grader.compare.arguments import copied
from grader.judge.leftovers import Watch

MAX_KEPT = 100


class Reference:
    """Its functions get copies of their arguments, as a student's do."""

    def __init__(self, module: ModuleType) -> None:
        self.__module = module

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__module, name)
        return _on_copies(found) if isinstance(found, FunctionType) else found


_kept: dict[tuple[Path, int], tuple[Reference, Watch]] = {}


def fresh_reference(path: Path | None) -> Reference:
    """It is imported again only if it has changed anything of its own."""
    if path is None or not path.exists():
        pytest.fail("Only a hidden check has a reference: reference.py, in the same folder.")
    key = (path, path.stat().st_mtime_ns)
    if key not in _kept or _kept[key][1].is_changed():
        if len(_kept) >= MAX_KEPT:
            _kept.clear()
        module = import_file(path)
        _kept[key] = Reference(module), Watch([module])
    return _kept[key][0]


def import_file(path: Path) -> ModuleType:
    spec = spec_from_file_location(path.stem, path)
    assert spec
    module = module_from_spec(spec)
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def _on_copies(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*copied(args), **copied(kwargs))

    vars(call)["without_copying"] = function
    return call
