"""Canvas: its bulk download, its gradebook and its feedback zip."""

import json
import re
import textwrap
from collections.abc import Collection
from io import BytesIO
from zipfile import ZipFile

from grader.lms.layouts import (
    NO_FILE,
    Groups,
    Handin,
    Layout,
    Parsed,
    as_id,
    by_student,
    parts_of,
)
from grader.lms.platform import Column, Lms, Person, Reports
from grader.result import Student
from grader.spreadsheet import Table, normalise
from grader.submissions.tree import Node
from grader.text import printable

MAX_READINGS = 4
_LATE = ("LATE", "late")
# Feedback comes back under the name of one of the student's uploads. These suit it, best first.
_TEXT_SUFFIXES = (".py", ".txt", ".md")
_FEEDBACK_SUFFIXES = (".py", ".ipynb", ".html", ".zip", ".txt", ".md")


class Canvas(Lms):
    name = "canvas"
    hides_teams = True
    flags_lateness = True
    student_columns = (
        *("student", "lastname", "firstname", "id", "sis user id", "sis login id"),
        *("integration id", "root account", "section"),
    )
    own_key = "canvas_id"
    takes_feedback = True

    def recognise(self, nodes: list[Node], known: Collection[str]) -> Layout | None:
        every = {name: readings(name) for name in (printable(node.name) for node in nodes)}
        # The attachments of one assignment were numbered at about the same time.
        usual_lengths = {len(found[0].stamp) for found in every.values() if len(found) == 1}
        doubts = []

        def evidence(reading: Parsed) -> tuple[bool, bool]:
            return reading.number in known, len(reading.stamp) in usual_lengths

        def parse(name: str) -> Parsed | None:
            best = max(every[name], key=evidence, default=None)
            if best and len(every[name]) > 1 and best.number not in known:
                doubts.append(
                    f"In {name}, the user id was taken as {best.number}; --roster settles it."
                )
            return best

        layout = by_student(self.name, nodes, parse, _handins)
        if layout is None:
            return None
        layout.notes.extend(doubts)
        # `ada_2027_01_hw.py` has Canvas's form, but the same "user id" as everybody else's.
        numbers = {handin.student.id.rpartition("_")[2] for handin in layout.handins}
        return None if len(layout.handins) > 1 and len(numbers) == 1 else layout

    def id_of(self, person: Person) -> str:
        if "canvas_id" not in person.keys:
            return super().id_of(person)
        squashed = re.sub(r"\W", "", person.name.lower())
        return f"{squashed}_{person.keys['canvas_id']}"

    def labels(self, student: Student) -> list[tuple[str, str]]:
        """An anonymous download has the same attachments as a later one with names."""
        number = attachment(student)
        return [("attachment", str(number))] if number else []

    def is_gradebook(self, header: set[str]) -> bool:
        return {"id", "section"} <= header and bool(header & {"student", "lastname"})

    def read_person(self, person: Person, cells: dict[str, str]) -> Person:
        name = cells.get("student") or f"{cells.get('lastname', '')}, {cells.get('firstname', '')}"
        return Person(person.row, name, person.keys | {"id": "", "canvas_id": cells["id"]})

    def is_student(self, person: Person) -> bool:
        return person.name not in ("Student, Test", "Test Student")

    def columns(self, table: Table) -> list[Column]:
        rows = (row.cells for row in table.rows if "points possible" in map(normalise, row.cells))
        maxima = next(rows, [""] * len(table.titles))
        columns = []
        for index, title in enumerate(table.titles):
            name, has_id = re.subn(r" ?\(\d+\)$", "", title)
            if (has_id and not maxima[index]) or maxima[index][:1].isdecimal():
                columns.append(Column(index, name, maxima[index]))
        return columns

    def may_upload_unchanged(self, cell: str) -> bool:
        return False  # Canvas takes even a blank cell for a change

    def why_unknown(self, student: Student) -> str:
        if "canvas_id" in student.keys:
            return ""
        return (
            "graded anonymously, so Canvas has not said who this is. Post the assignment's grades "
            "or turn off anonymous grading, download the submissions again, and grade them"
        )

    def feedback(self, name: str, reports: Reports) -> bytes | None:
        name = name.lower()
        if name.endswith(_TEXT_SUFFIXES):
            return reports.text().encode()
        if name.endswith(".ipynb"):
            return _notebook(reports.text()).encode()
        if name.endswith(".html"):
            return reports.html().encode()
        if name.endswith(".zip"):
            return _zip("feedback.html", reports.html())
        return None


def readings(text: str) -> list[Parsed]:
    """Every way to read a name, the likeliest first. A group's name can end in a number, and a
    file's can start with one. The stamp is the attachment's id."""
    parts = text.split("_")
    late = parts[0] in _LATE and parts[1:2] == ["anon"]
    if late:
        del parts[0]
    found: list[Parsed] = []
    for at in range(1, len(parts) - 1):
        is_user = parts[at].isdecimal() or (at == 1 and parts[0] == "anon")
        is_file = parts[at + 1].isdecimal() and len(parts[at + 1]) < 20 and at + 2 < len(parts)
        is_text = at + 2 == len(parts) and parts[-1] in ("text.html", "link.html")
        if is_user and (is_file or is_text):
            flagged = at > 1 and parts[at - 1] in _LATE
            name = "_".join(parts[: at - 1] if flagged else parts[:at])
            file = "_".join(parts[at + 2 :]) if is_file else None
            found.append(
                Parsed(name, parts[at], file, parts[at + 1] if is_file else "", late or flagged)
            )
            if flagged or parts[0] == "anon":  # the word shows where the name ends
                return found[-1:]
            if len(found) == MAX_READINGS:
                break
        elif found and parts[at] not in _LATE and parts[at + 1] not in _LATE:
            break
    likeliest = 0
    while likeliest + 1 < len(found) and _is_group_number(found[likeliest], found[likeliest + 1]):
        likeliest += 1
    return found[likeliest:] + found[:likeliest]


def _is_group_number(reading: Parsed, next_reading: Parsed) -> bool:
    """A short number before two that rise, as a user's id and then an attachment's do."""
    rises = not next_reading.stamp or int(next_reading.stamp) > int(next_reading.number)
    return len(reading.number) <= 4 and rises


def _handins(groups: Groups, notes: list[str]) -> list[Handin]:
    handins = []
    for (name, number), files in groups.items():
        parts = parts_of(files)
        student = Student(
            as_id(f"{name}_{number}"),
            name="" if name == "anon" else name,
            platform="canvas",
            keys={} if name == "anon" else {"canvas_id": number},
            return_as=_best_for_feedback([stored for stored, _ in parts]),
            late=any(parsed.late for _, parsed in files),
        )
        attachments = [int(parsed.stamp) for _, parsed in files if parsed.stamp]
        problem = "" if parts else NO_FILE
        handins.append(Handin(student, parts, problem=problem, rank=max(attachments, default=None)))
    return handins


def attachment(student: Student) -> int | None:
    """The id of the upload to which their feedback goes."""
    own = student.keys.get("canvas_id")
    stamps = [one.stamp for one in readings(student.return_as) if own in (None, one.number)]
    return int(stamps[0]) if stamps and stamps[0] else None


def _best_for_feedback(uploads: list[str]) -> str:
    for suffix in _FEEDBACK_SUFFIXES:
        for name in uploads:
            if name.lower().endswith(suffix):
                return printable(name)
    return printable(uploads[0]) if uploads else ""


def _notebook(text: str) -> str:
    """The report as indented Markdown, in which nothing that a student wrote is markup."""
    cell = {"cell_type": "markdown", "metadata": {}, "source": textwrap.indent(text, "    ")}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def _zip(name: str, content: str) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()
