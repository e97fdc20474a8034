"""The folder in which nbgrader collects work: submitted/<student>/<assignment>/."""

import re
from collections.abc import Mapping
from datetime import datetime, timezone, tzinfo
from typing import NamedTuple

from grader.errors import GraderError
from grader.lms.layouts import Handin, Layout, Sitting, as_id, could_be_work
from grader.result import Student
from grader.submissions import names
from grader.submissions.tree import Node
from grader.text import listed, printable

FOLDER, TIMESTAMP = "submitted", "timestamp.txt"


class Wanted(NamedTuple):
    """Where an exercise's work may lie."""

    folders: tuple[str, ...]  # the first of these that the download has
    notebook: str = ""  # the name that nbgrader has for its file
    is_told: bool = False  # its settings name the folder
    zone: tzinfo | None = None  # the course's


def recognise(
    students: list[Node], wanted: Mapping[str, Wanted], *, is_named: bool
) -> Layout | None:
    """`wanted` has the exercises of this run. `is_named` if the download has nbgrader's name."""
    entries = list(filter(could_be_work, students))
    handed_in = {entry.name: _contents(entry) for entry in entries if entry.kind == "folder"}
    known = {names.spelling(name) for place in wanted.values() for name in place.folders}

    def is_collected(node: Node) -> bool:
        if node.kind != "folder":
            return False
        has_time = any(child.name == TIMESTAMP for child in node.children())
        return has_time or (is_named and names.spelling(node.name) in known)

    folders = [node for nodes in handed_in.values() for node in nodes if node.kind == "folder"]
    collected = [nodes for nodes in handed_in.values() if any(map(is_collected, nodes))]
    # In a folder of another name, one student's own file may be called timestamp.txt.
    if len(collected) <= (0 if is_named else len(entries) / 2):
        return None
    present = {names.spelling(folder.name): folder.name for folder in folders}
    homes = {
        exercise: next(filter(present.get, map(names.spelling, place.folders)), "")
        for exercise, place in wanted.items()
    }
    if not any(homes.values()):
        homes = _only_folder(wanted, present)
    handins = [_handin(name, nodes, homes, wanted) for name, nodes in handed_in.items()]
    others = [name for spelt, name in sorted(present.items()) if spelt not in homes.values()]
    strays = [entry.name for entry in entries if entry.kind != "folder"]
    strays += [
        f"{student}/{node.name}"
        for student, nodes in handed_in.items()
        for node in nodes
        if node.kind != "folder" and could_be_work(node)
    ]
    notes = []
    if others:
        notes.append(f"These folders are for no exercise of this run: {listed(others, 10)}.")
    if strays:
        notes.append(f"Not read, since they lie in no assignment's folder: {listed(strays, 10)}.")
    return Layout("folder", [handin for handin in handins if handin.sittings], notes)


def _only_folder(wanted: Mapping[str, Wanted], present: dict[str, str]) -> dict[str, str]:
    if len(present) == 1 and not any(place.is_told for place in wanted.values()):
        return dict.fromkeys(wanted, *present)
    exercise = next(iter(wanted), "NAME")
    raise GraderError(
        f"nbgrader has collected {listed(sorted(present.values()))} here, and nothing for "
        f"{listed(list(wanted))}. Name another assignment with -e, or write "
        f'submitted_as = "FOLDER/NOTEBOOK.ipynb" under [exercises.{exercise}] in course.toml.'
    )


def _handin(
    student: str, folders: list[Node], homes: dict[str, str], wanted: Mapping[str, Wanted]
) -> Handin:
    sittings = []
    for folder in (folder for folder in folders if folder.kind == "folder"):
        exercises = tuple(name for name in homes if homes[name] == names.spelling(folder.name))
        # Every assignment may have a problem1.ipynb, so it goes by its exercise's name.
        renamed = {wanted[name].notebook: f"{name}.ipynb" for name in exercises}
        nodes = _contents(folder) if exercises else []
        parts = [
            (f"{student}/{folder.name}/{node.name}", renamed.get(node.name, node.name))
            for node in nodes
            if node.name != TIMESTAMP
        ]
        stamps = [node for node in nodes if node.name == TIMESTAMP and node.kind == "file"]
        if exercises:
            place, zone = f"{student}/{folder.name}", wanted[exercises[0]].zone
            time = _time_in(stamps[0], place, zone) if stamps else None
            sittings.append(Sitting(time, parts, exercises))
    return Handin(Student(as_id(student)), [(student, "")], sittings=sittings)


def _time_in(stamp: Node, folder: str, zone: tzinfo | None) -> datetime | None:
    text = stamp.read(200).decode("utf-8-sig", errors="replace").strip()
    if not text or read_time(text, zone):
        return read_time(text, zone)
    raise GraderError(
        f"{printable(folder)}/{TIMESTAMP} says {printable(text)!r}, which is no time that can "
        "be read. A zone such as PST needs the course's `timezone` in course.toml. Any other time "
        "must be written as 2027-01-31 17:00:00 UTC."
    )


def read_time(text: str, local: tzinfo | None = None) -> datetime | None:
    """Without a zone, it is in UTC. A short name such as BST must be the `local` zone's."""
    from dateutil import parser, tz

    day, clock, zone = [*re.split(r"\s+|(?<=\d)T", text.strip()), "", ""][:3]
    offset = zone if zone.startswith(("+", "-")) else ""
    named = tz.gettz(zone) if zone[:1].isalpha() else timezone.utc
    try:
        time = parser.isoparse(f"{day} {clock}{offset}".strip())
    except ValueError:
        return None
    folds = (time.replace(tzinfo=local, fold=fold) for fold in (0, 1) if local)
    for same in (one for one in folds if one.tzname() == zone):
        return same.astimezone(timezone.utc)
    return time.replace(tzinfo=time.tzinfo or named).astimezone(timezone.utc) if named else None


def _contents(folder: Node) -> list[Node]:
    return [node for node in folder.children() if not names.is_clutter(node.name)]
