"""Moodle: its download, its grading worksheet and its feedback zip."""

import re

from grader.lms.layouts import (
    NO_FILE,
    Groups,
    Handin,
    Layout,
    Parsed,
    by_student,
    named_id,
    parts_of,
)
from grader.lms.platform import Column, Lms, Person
from grader.result import Student
from grader.spreadsheet import Table
from grader.submissions.tree import Node


class Moodle(Lms):
    name = "moodle"
    own_key = "moodle_id"
    feedback_format = "html"

    def recognise(self, nodes: list[Node]) -> Layout | None:
        return by_student(self.name, nodes, parse_name, _handins)

    def id_of(self, person: Person) -> str:
        if "moodle_id" not in person.keys:
            return super().id_of(person)
        return named_id(person.name or "Participant", person.keys["moodle_id"])

    def is_gradebook(self, header: set[str]) -> bool:
        return {"identifier", "grade"} <= header

    def read_person(self, person: Person, cells: dict[str, str]) -> Person:
        number = "".join(re.findall(r"\d", cells["identifier"]))
        return Person(person.row, person.name, person.keys | {"moodle_id": number})

    def columns(self, table: Table) -> list[Column]:
        maximum = ""
        if "maximum grade" in table.header and table.rows:
            maximum = table.rows[0].cells[table.header.index("maximum grade")]
        return [Column(table.header.index("grade"), "Grade", maximum)]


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
            return_as=f"{name}_{number}_assignsubmission_file/feedback.html" if number else "",
        )
        parts = parts_of(files)
        handins.append(Handin(student, parts, problem="" if parts else NO_FILE))
    return handins
