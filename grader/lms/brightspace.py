"""Brightspace: its download and its grade export."""

import re
from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import islice

from msgspec.structs import replace

from grader.lms.layouts import (
    Groups,
    Handin,
    Layout,
    Parsed,
    by_student,
    by_time,
    name_label,
    named_id,
    parts_of,
)
from grader.lms.platform import Column, Lms
from grader.result import Student
from grader.spreadsheet import Table, parse_time
from grader.submissions.tree import Node

MAX_FIELDS = 8
_UNORDERED = "The order of the attempts is unknown, so all their files were read."
_NUMBERS = re.compile(r"(\d{1,20})-\d{1,20} ?- ")
_CLOCK = re.compile(r"(?<= )(\d\d?)[_.:h-]?(\d\d)(?:[_.:-]?(\d\d))?( ?[AP]M)?$", re.IGNORECASE)
_COLUMN = re.compile(r"(.*) points grade(?: <.*maxpoints:([\d.,]+).*| <.*)?", re.IGNORECASE)


class Brightspace(Lms):
    name = "brightspace"
    hides_teams = True
    sitting = timedelta(minutes=15)  # it makes an attempt of every file that is uploaded alone
    student_columns = (
        *("orgdefinedid", "org defined id", "username", "last name", "first name", "email"),
        "end-of-line indicator",
    )

    def recognise(self, nodes: list[Node], known: Collection[str]) -> Layout | None:
        return by_student(self.name, nodes, parse_name, _handins)

    def labels(self, student: Student) -> list[tuple[str, str]]:
        """Its gradebook lacks the number in its downloads, so a roster's row is known by name."""
        labels = [("name", name_label(student.name))]
        number = student.id.rpartition("_")[2]
        if number.isdecimal() and student.id not in student.keys.values():
            labels.append(("brightspace_id", number))
        return labels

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
    # The space before a dash may be missing, but a name can have a dash of its own.
    rest = text[match.end() :]
    separators = list(islice(re.finditer(r" ?- ", rest), MAX_FIELDS))
    starts = [0, *(found.end() for found in separators)]
    ends = [*(found.start() for found in separators), len(rest)]
    fields = [rest[start:end] for start, end in zip(starts, ends, strict=True)]
    # Some sites put a student number beside the name. A date has a year and a space in it.
    dated = (
        n for n, field in enumerate(fields) if n and " " in field and re.search(r"\d{4}", field)
    )
    at = next(dated, 1)
    name = next((field for field in fields[:at] if not re.search(r"\d{4}", field)), fields[0])
    file = rest[starts[at + 1] :] if at + 1 < len(starts) else ""
    return Parsed(name, match[1], file, "".join(fields[at : at + 1]))


def _handins(groups: Groups, notes: list[str]) -> list[Handin]:
    handins = []
    for (name, number), every in groups.items():
        student = Student(named_id(name, number), name, "brightspace")
        try:
            *earlier, (submitted, files) = by_time(every, _time)
        except ValueError:
            notes.append(
                f"{student.id}: the time {every[0][1].stamp!r} could not be read, so neither "
                "lateness nor the latest attempt is known. Download again in English."
            )
            several = len({parsed.stamp for _, parsed in every}) > 1
            handins.append(Handin(student, parts_of(every), [_UNORDERED] if several else []))
            continue
        attempts = [(time, parts_of(some)) for time, some in earlier]
        student = replace(student, submitted=submitted)
        handins.append(Handin(student, parts_of(files), earlier=attempts))
    return handins


def _time(stamp: str) -> datetime:
    """A file's name cannot hold a colon, so 9:05 PM arrives as `905 PM`."""
    clock = _CLOCK.search(stamp)
    if not clock:
        raise ValueError(stamp)
    hour, minute, second, half = clock.groups("")
    return parse_time(f"{stamp[: clock.start()]}{hour}:{minute}:{second or '00'}{half}")
