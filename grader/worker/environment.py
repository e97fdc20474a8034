"""What student code finds around it: chance that repeats, and libraries that work confined."""

import contextlib
import multiprocessing.context
import os
import random
import shutil
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy.core.random

_entropy = random.Random(0)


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


def adapt_libraries() -> None:
    """Spare the standard library some calls that it does not need, and a worker may not make."""

    def unless_denied(function: Callable[..., None]) -> Callable[..., None]:
        def attempt(*args: Any, **kwargs: Any) -> None:
            with contextlib.suppress(PermissionError):
                function(*args, **kwargs)

        return attempt

    context = multiprocessing.context.BaseContext
    replacements: list[tuple[object, str, object]] = [
        # A pool of threads asks for locks between processes, which live in shared memory.
        (context, "Lock", staticmethod(threading.Lock)),
        (context, "RLock", staticmethod(threading.RLock)),
        # Copying a file ends by setting its permissions.
        (shutil, "copymode", unless_denied(shutil.copymode)),
        (shutil, "copystat", unless_denied(shutil.copystat)),
        # A notebook's own check cell has nothing to do while the notebook is graded.
        (sys.modules["grader"], "check_notebook", lambda *args, **kwargs: None),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
