"""Hints, one at a time. A small file remembers how many of each have been shown."""

import contextlib
from pathlib import Path

import msgspec

from grader import atomic
from grader.course.exercise import Exercise
from grader.result import ExerciseResult


class Shown(msgspec.Struct):
    format: int = 1
    counts: dict[str, int] = {}


def next_hint(exercise: Exercise, name: str, folder: Path) -> str:
    """In Markdown: those of the whole exercise, then those of this name. After the last, all."""
    path, shown = folder / ".hints.json", Shown()
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
        shown = msgspec.json.decode(path.read_bytes(), type=Shown)
    sections = {one: exercise.hints[one] for one in ("", name) if one in exercise.hints}
    if not sections:
        return f"There are no hints for {f'`{name}`' if name else exercise.name}."
    for section, hints in sections.items():
        key = f"{exercise.name} {section}".strip()
        count = shown.counts.get(key, 0)
        if 0 <= count < len(hints):
            shown.counts[key] = count + 1
            folder.mkdir(parents=True, exist_ok=True)
            atomic.write(path, msgspec.json.encode(shown))
            subject = f" for `{section}`" if section else ""
            return f"**Hint {count + 1} of {len(hints)}{subject}.** {hints[count]}"
    every = [hint for hints in sections.values() for hint in hints]
    listed = "\n".join(f"{number}. {hint}" for number, hint in enumerate(every, 1))
    subject = f" for `{name}`" if name in sections and name else ""
    return f"You have seen every hint{subject}. Here they are again.\n\n{listed}"


def in_need(exercise: Exercise, result: ExerciseResult) -> str:
    """The first name that has hints and is wrong, or else is not written, or nothing."""
    unpassed = [one for one in result.checks if one.status != "passed"]
    unpassed.sort(key=lambda one: one.status == "missing")
    return next((one.function for one in unpassed if one.function in exercise.hints), "")
