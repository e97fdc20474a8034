"""Arguments cross as copies. Where a change to one must be seen, it is copied back."""

from typing import Any

import numpy as np

from grader.wire.tables import is_table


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
