"""Arguments cross as copies. Where a change to one must be seen, it is copied back."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.wire.tables import is_table

FEW = 16


def copy_into(original: Any, now: Any) -> None:
    """Change a list, dict, set, array or table in place, as a call has changed its copy."""
    if not isinstance(original, type(now)):
        return
    if isinstance(original, list):
        original[:] = now
    elif isinstance(original, np.ndarray):
        original[...] = now
    elif isinstance(original, dict | set):
        original.clear()
        original.update(now)
    elif is_table(original):
        original.__init__(now)


def with_parts(arguments: Sequence[Any]) -> list[Any]:
    """These, and what the short lists, tuples and dicts among them hold, two deep.

    Take them before the call, which may move the parts about.
    """
    found, level = list(arguments), list(arguments)
    for _ in range(2):
        holders = [one for one in level if type(one) in (list, tuple, dict) and len(one) <= FEW]
        level = [part for one in holders for part in (one.values() if type(one) is dict else one)]
        found += level
    return found
