"""Hints, one at a time. A small file remembers how many of each have been shown."""

import contextlib
from pathlib import Path

import msgspec

from grader import atomic
from grader.course.exercise import Exercise


class Shown(msgspec.Struct):
    format: int = 1
    counts: dict[str, int] = {}


def next_hint(exercise: Exercise, folder: Path) -> str:
    """In Markdown. After the last one, all of them."""
    hints, path, shown = exercise.hints, folder / ".hints.json", Shown()
    if not hints:
        return f"There are no hints for {exercise.name}."
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
        shown = msgspec.json.decode(path.read_bytes(), type=Shown)
    count = shown.counts.get(exercise.name, 0)
    if not 0 <= count < len(hints):
        listed = "\n".join(f"{number}. {hint}" for number, hint in enumerate(hints, 1))
        return f"You have seen every hint. Here they are again.\n\n{listed}"
    shown.counts[exercise.name] = count + 1
    folder.mkdir(parents=True, exist_ok=True)
    atomic.write(path, msgspec.json.encode(shown))
    return f"**Hint {count + 1} of {len(hints)}.** {hints[count]}"
