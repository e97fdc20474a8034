"""Moodle: its download, its grading worksheet and its feedback zip."""

import re
from collections.abc import Collection

from grader.lms.layouts import (
    NO_FILE,
    Groups,
    Handin,
    Layout,
    Parsed,
    by_student,
    name_label,
    named_id,
    parts_of,
)
from grader.lms.platform import Column, Lms, Person, Reports
from grader.result import Student
from grader.spreadsheet import Table, parse_time
from grader.submissions.tree import Node


class Moodle(Lms):
    name = "moodle"
    own_key = "moodle_id"
    numbers_anew = True
    takes_feedback = True
    takes_extra_credit = False  # it skips a grade above the maximum

    def recognise(self, nodes: list[Node], known: Collection[str]) -> Layout | None:
        return by_student(self.name, nodes, parse_name, _handins)

    def id_of(self, person: Person) -> str:
        if "moodle_id" not in person.keys:
            return super().id_of(person)
        return named_id(person.name or "Participant", person.keys["moodle_id"])

    def labels(self, student: Student) -> list[tuple[str, str]]:
        """The download has nothing but the name that lasts from one assignment to the next."""
        return [("name", name_label(student.name))] if student.name else []

    def is_gradebook(self, header: set[str]) -> bool:
        return {"identifier", "grade"} <= header

    def read_person(self, person: Person, cells: dict[str, str]) -> Person:
        number = "".join(re.findall(r"\d", cells["identifier"]))
        try:
            submitted = parse_time(cells.get("last modified (submission)", ""))
        except ValueError:  # a dash stands for no submission
            submitted = None
        keys = person.keys | {"moodle_id": number}
        return Person(person.row, person.name, keys, cells.get("group", ""), submitted)

    def columns(self, table: Table) -> list[Column]:
        maximum = ""
        if "maximum grade" in table.header and table.rows:
            maximum = table.rows[0].cells[table.header.index("maximum grade")]
        return [Column(table.header.index("grade"), "Grade", maximum)]

    def may_upload_unchanged(self, cell: str) -> bool:
        return True  # Moodle skips a grade that is older than its own

    def feedback(self, name: str, reports: Reports) -> bytes | None:
        return reports.html().encode()


def feedback_path(name: str, number: str) -> str:
    return (
        f"{name.replace('_', ' ').replace('/', ' ')}_{number}_assignsubmission_file/feedback.html"
    )


def parse_name(text: str) -> Parsed | None:
    head, found, tail = text.partition("_assignsubmission_")
    if not found:
        return None
    name, _, number = head.rpartition("_")
    if not number.isdecimal():  # the default team
        name, number = head, ""
    plugin, _, file = tail.partition("_")
    return Parsed(name, number, file if plugin == "file" else None)


def _handins(groups: Groups, notes: list[str]) -> list[Handin]:
    handins = []
    for (name, number), files in groups.items():
        student = Student(
            named_id(name, number or "team"),
            name="" if name == "Participant" else name,
            platform="moodle",
            keys={"moodle_id": number} if number else {},
            return_as=feedback_path(name, number) if number else "",
        )
        parts = parts_of(files)
        handins.append(Handin(student, parts, problem="" if parts else NO_FILE))
    return handins
