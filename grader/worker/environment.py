"""What student code finds around it: chance that repeats, and libraries that work confined."""

import contextlib
import os
import random
import shutil
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
import sympy.core.random

_entropy = random.Random(0)
_printing: dict[str, dict[str, Any]] = {}


def fix_entropy() -> None:
    """Make unseeded generators draw their seeds from a stream that `reseed` controls."""
    seed = random.Random.seed

    def seed_from_stream(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, _entropy.getrandbits(128) if a is None else a, version)

    replacements: list[tuple[object, str, object]] = [
        (os, "urandom", _entropy.randbytes),
        (random, "_urandom", _entropy.randbytes),  # behind `secrets`, and so behind numpy
        (random.Random, "seed", seed_from_stream),
        (random, "seed", seed_from_stream.__get__(vars(random)["_inst"])),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)


def reseed(seed: int) -> None:
    _entropy.seed(seed)
    random.seed(seed + 1)
    np.random.seed(seed % 2**32)
    sympy.core.random.seed(seed)


def saved_chance() -> Callable[[], None]:
    """Returns a function that puts the generators back as they are now."""
    own, of_python, of_numpy = _entropy.getstate(), random.getstate(), np.random.get_state()

    def restore() -> None:
        _entropy.setstate(own)
        random.setstate(of_python)
        np.random.set_state(of_numpy)

    return restore


def adapt_libraries() -> None:
    """Spare the standard library some calls that it does not need, and a worker may not make."""

    def unless_denied(function: Callable[..., None]) -> Callable[..., None]:
        def attempt(*args: Any, **kwargs: Any) -> None:
            with contextlib.suppress(PermissionError):
                function(*args, **kwargs)

        return attempt

    replacements: list[tuple[object, str, object]] = [
        # Copying a file ends by setting its permissions.
        (shutil, "copymode", unless_denied(shutil.copymode)),
        (shutil, "copystat", unless_denied(shutil.copystat)),
        # A notebook's own check cell has nothing to do while the notebook is graded.
        (sys.modules["grader"], "check_notebook", lambda *args, **kwargs: None),
        (sys.modules["grader"], "submit_notebook", lambda *args, **kwargs: None),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
    sys.modules["otter"] = _Otter("otter")
    warnings.filterwarnings("ignore", message=".*non-interactive.*cannot be shown")  # plt.show()


def preload(module: str) -> None:
    """Import it for every worker. How it makes numpy print is kept for those that import it."""
    with contextlib.suppress(Exception), warnings.catch_warnings(), np.printoptions() as before:
        warnings.simplefilter("ignore")
        import_module(module)  # if it fails, a worker will say so
        after: dict[str, Any] = dict(np.get_printoptions())
        if changed := {key: after[key] for key, value in before.items() if value != after[key]}:
            _printing[module] = changed


def imported(module: str) -> None:
    if module in _printing:
        np.set_printoptions(**_printing.pop(module))


def begin_cell(seed: int | None) -> None:
    """As in Jupyter, each cell of a notebook draws on a fresh figure."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    if seed is not None:
        random.seed(seed)
        np.random.seed(seed)


class _Otter(ModuleType):
    """For a notebook that was begun in otter's handout. Whatever is asked does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *args, **kwargs: self if name == "Notebook" else None
