"""Who is in the class: those in this download, and those stored by earlier runs."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.errors import GraderError, nearest
from grader.lms.download import Entry
from grader.result import Student


class Stored(NamedTuple):
    student: Student
    handed_in: bool


class Plan(NamedTuple):
    students: list[tuple[Student, Entry | None]]  # without an entry, the stored work stands
    superseded: list[str]  # blank rows of people who have since handed in under another id
    notes: list[str]


def plan(entries: list[Entry], stored: list[Stored], only: Sequence[str]) -> Plan:
    by_id = {entry.student.id.casefold(): entry for entry in entries}
    for typed in only:
        if typed.casefold() not in by_id.keys() | {one.student.id.casefold() for one in stored}:
            advice = nearest(typed, [entry.student.id for entry in entries])
            raise GraderError(f"There is no student {typed!r} in these submissions.{advice}")
    wanted = {typed.casefold() for typed in only} or by_id.keys()
    entries = [entry for key, entry in by_id.items() if key in wanted]

    # A roster's blank line never stands beside, or in place of, the same person's work.
    working = [entry.student for entry in entries if entry.parts or entry.problem]
    had_work = set().union(*(_identity(one.student) for one in stored if one.handed_in))
    has_work = set().union(*map(_identity, working))
    entries = [
        e for e in entries if e.parts or e.problem or had_work.isdisjoint(_identity(e.student))
    ]
    superseded = [
        one.student.id
        for one in stored
        if not one.handed_in
        and _identity(one.student) & has_work
        and one.student.id.casefold() not in by_id
    ]

    kept = {
        one.student.id.casefold(): one.student for one in stored if one.student.id not in superseded
    }
    fresh: list[tuple[Student, Entry | None]] = []
    notes = []
    for entry in entries:
        key = entry.student.id.casefold()
        if key in kept and not only and _is_earlier(entry.student, kept[key]):
            notes.append(
                f"{kept[key].id} keeps a later attempt than this one. --only takes this one."
            )
        else:
            fresh.append((replace(entry.student, id=kept.pop(key, entry.student).id), entry))
    if kept and not only:
        names = ", ".join(student.id for student in list(kept.values())[:10])
        notes.append(
            f"The work of {names}{' and others' * (len(kept) > 10)} is from an earlier run. "
            "To drop a student, delete their file in results/."
        )
    if only and (waiting := by_id.keys() - wanted - kept.keys()):
        notes.append(f"{len(waiting)} of the students are not graded yet. Run without --only.")
    return Plan([*((student, None) for student in kept.values()), *fresh], superseded, notes)


def _identity(student: Student) -> set[tuple[str, str]]:
    return {("", student.id.casefold()), *student.keys.items()}


def _is_earlier(new: Student, old: Student) -> bool:
    if not (new.submitted and old.submitted):
        return False
    return new.submitted.timestamp() < old.submitted.timestamp()
