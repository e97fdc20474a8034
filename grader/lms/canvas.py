"""Canvas: its bulk download, its gradebook and its feedback zip."""

import re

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
from grader.lms.platform import Column, Lms, Person
from grader.result import Student
from grader.spreadsheet import Table, normalise
from grader.submissions import names
from grader.submissions.tree import Node
from grader.text import printable


class Canvas(Lms):
    name = "canvas"
    own_key = "canvas_id"
    feedback_format = "txt"  # it is shown under the name of the upload, where HTML would not open

    def recognise(self, nodes: list[Node]) -> Layout | None:
        layout = by_student(self.name, nodes, parse_name, _handins)
        if layout is None:
            return None
        # `ada_2027_01_hw.py` has Canvas's form, but the same "user id" as everybody else's.
        numbers = {handin.student.id.rpartition("_")[2] for handin in layout.handins}
        return None if len(layout.handins) > 1 and len(numbers) == 1 else layout

    def id_of(self, person: Person) -> str:
        if "canvas_id" not in person.keys:
            return super().id_of(person)
        squashed = re.sub(r"\W", "", person.name.lower())
        return f"{squashed}_{person.keys['canvas_id']}"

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


def parse_name(text: str) -> Parsed | None:
    parts = text.split("_")
    late = parts[0] in ("LATE", "late") and parts[1:2] == ["anon"]
    if late:
        del parts[0]
    anonymous = parts[0] == "anon"
    # The first two numbers in a row are the ids, which is how Canvas itself reads them back.
    for at in range(1, len(parts) - 1):
        if not (parts[at].isdecimal() or (anonymous and at == 1)):
            continue
        is_file = parts[at + 1].isdecimal() and at + 2 < len(parts)
        if is_file or (at + 2 == len(parts) and parts[-1] in ("text.html", "link.html")):
            flagged = at > 1 and parts[at - 1] in ("LATE", "late")
            name = "_".join(parts[: at - 1] if flagged else parts[:at])
            file = "_".join(parts[at + 2 :]) if is_file else None
            return Parsed(name, parts[at], file, late=late or flagged)
    return None


def _handins(groups: Groups, notes: list[str]) -> list[Handin]:
    handins = []
    for (name, number), files in groups.items():
        parts = parts_of(files)
        # Feedback comes back under the name of an upload, and text suits a .py best.
        uploads = sorted(parts, key=lambda part: names.role(part[1]) != "code")
        student = Student(
            as_id(f"{name}_{number}"),
            name="" if name == "anon" else name,
            platform="canvas",
            keys={} if name == "anon" else {"canvas_id": number},
            return_as=printable(uploads[0][0]) if uploads else "",
            late=any(parsed.late for _, parsed in files),
        )
        if all(re.match(r"\d+_", file) for _, file in parts) and parts:
            notes.append(f"{parts[0][0]} has three numbers; {number} was taken as the user id.")
        handins.append(Handin(student, parts, problem="" if parts else NO_FILE))
    return handins
