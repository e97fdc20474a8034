"""Brightspace: its download and its grade export."""

import re
from datetime import datetime

from grader.lms.layouts import (
    Groups,
    Handin,
    Layout,
    Parsed,
    by_student,
    latest,
    named_id,
    parts_of,
)
from grader.lms.platform import Column, Lms
from grader.result import Student
from grader.spreadsheet import Table, parse_time
from grader.submissions.tree import Node

_NUMBERS = re.compile(r"(\d{1,20})-\d{1,20} ?- ")
_CLOCK = re.compile(r"(?<= )(\d\d?)[_.:h-]?(\d\d)(?:[_.:-]?(\d\d))?( ?[AP]M)?$", re.IGNORECASE)
_COLUMN = re.compile(r"(.*) points grade(?: <.*maxpoints:([\d.,]+).*| <.*)?", re.IGNORECASE)


class Brightspace(Lms):
    name = "brightspace"

    def recognise(self, nodes: list[Node]) -> Layout | None:
        return by_student(self.name, nodes, parse_name, _handins)

    def is_gradebook(self, header: set[str]) -> bool:
        return bool(header & {"orgdefinedid", "end-of-line indicator"})

    def columns(self, table: Table) -> list[Column]:
        return [
            Column(index, match[1], match[2] or "")
            for index, match in enumerate(map(_COLUMN.fullmatch, table.titles))
            if match
        ]


def parse_name(text: str) -> Parsed | None:
    match = _NUMBERS.match(text)
    if not match:
        return None
    fields = text[match.end() :].split(" - ")
    # Some sites put a student number beside the name. A date has a year and a space in it.
    dated = (
        n for n, field in enumerate(fields) if n and " " in field and re.search(r"\d{4}", field)
    )
    at = next(dated, 1)
    name = next((field for field in fields[:at] if not re.search(r"\d{4}", field)), fields[0])
    return Parsed(name, match[1], " - ".join(fields[at + 1 :]), "".join(fields[at : at + 1]))


def _handins(groups: Groups, notes: list[str]) -> list[Handin]:
    handins = []
    for (name, number), every in groups.items():
        files, submitted, said = latest(every, _time)
        student = Student(named_id(name, number), name, "brightspace", submitted=submitted)
        if submitted is None:
            notes.append(
                f"{student.id}: the time {files[0][1].stamp!r} could not be read, so neither "
                "lateness nor the latest attempt is known. Download again in English."
            )
        handins.append(Handin(student, parts_of(files), said))
    return handins


def _time(stamp: str) -> datetime:
    """A file's name cannot hold a colon, so 9:05 PM arrives as `905 PM`."""
    clock = _CLOCK.search(stamp)
    if not clock:
        raise ValueError(stamp)
    hour, minute, second, half = clock.groups("")
    return parse_time(f"{stamp[: clock.start()]}{hour}:{minute}:{second or '00'}{half}")
