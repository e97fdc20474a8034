"""Dates, times and durations as plain data."""

from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np

KINDS = (date, time, timedelta, np.datetime64, np.timedelta64)


def to_parts(value: Any) -> tuple[str, Any]:
    """A time keeps its offset from UTC, and not the name of its zone."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        return "numpy", np.array(value)
    if isinstance(value, timedelta):
        return "timedelta", value // timedelta(microseconds=1)
    if isinstance(value, datetime):
        return "datetime", datetime.isoformat(value)
    return ("date" if isinstance(value, date) else "time"), value.isoformat()


def from_parts(kind: str, part: Any) -> Any:
    match kind, part:
        case "numpy", np.ndarray(ndim=0) if part.dtype.kind in "mM":
            return part[()]
        case "timedelta", int():
            return timedelta(microseconds=part)
        case "datetime", str():
            return datetime.fromisoformat(part)
        case "date", str():
            return date.fromisoformat(part)
        case "time", str():
            return time.fromisoformat(part)
    raise ValueError("unknown kind of date")
