"""Dates, times, durations and time zones as plain data."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from importlib import import_module
from typing import Any
from zoneinfo import ZoneInfo

from grader.wire.protocol import StaysBehind

KINDS = (date, datetime, time, timedelta)
_ZONE_NAME = re.compile(r"[A-Z][\w+-]*(/[\w+-]+)*")  # each library would also take a path


def to_parts(value: Any) -> tuple[Any, ...]:
    if isinstance(value, timedelta):
        return "timedelta", value // timedelta(microseconds=1)
    if type(value) is date:
        return "date", value.isoformat()
    zone = value.tzinfo and zone_to_parts(value.tzinfo)
    return type(value).__name__, value.replace(tzinfo=None).isoformat(), zone, value.fold


def from_parts(kind: str, parts: list[Any]) -> Any:
    match kind, parts:
        case "timedelta", [int(microseconds)]:
            return timedelta(microseconds=microseconds)
        case "date", [str(text)]:
            return date.fromisoformat(text)
        case "datetime", [str(text), ("pytz", _) as zone, int()]:
            return zone_from_parts(zone).localize(datetime.fromisoformat(text))
        case "datetime" | "time", [str(text), zone, int(fold)]:
            naive = (datetime if kind == "datetime" else time).fromisoformat(text)
            return naive.replace(tzinfo=zone and zone_from_parts(zone), fold=fold)
    raise ValueError("unknown kind of date")


def zone_to_parts(zone: tzinfo) -> tuple[str, str | float]:
    """Its library, and its name or its fixed offset in seconds."""
    library, offset = type(zone).__module__.partition(".")[0], zone.utcoffset(None)
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    name = name or getattr(zone, "_filename", "").rpartition("zoneinfo/")[2]
    if library in ("zoneinfo", "pytz", "dateutil") and _ZONE_NAME.fullmatch(name):
        return library, name
    if library in ("datetime", "dateutil", "pytz") and offset is not None:
        return library, offset.total_seconds()
    raise StaysBehind


def zone_from_parts(parts: Any) -> Any:
    match parts:
        case "datetime", float(seconds):
            return timezone(timedelta(seconds=seconds))
        case "zoneinfo", str(name) if _ZONE_NAME.fullmatch(name):
            return ZoneInfo(name)
        case "dateutil", str() | float() as which:
            from dateutil import tz

            if isinstance(which, float):
                return tz.tzoffset(None, which) if which else tz.UTC
            if _ZONE_NAME.fullmatch(which):
                return tz.gettz(which)
        case "pytz", str() | float() as which:
            pytz = import_module("pytz")
            return pytz.timezone(which) if isinstance(which, str) else pytz.FixedOffset(which / 60)
    raise ValueError("unknown time zone")
