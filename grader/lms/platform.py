"""What a platform's module tells the rest of the grader."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Protocol

from msgspec import Struct

from grader.lms.layouts import Layout
from grader.result import Platform, Student
from grader.spreadsheet import Row, Table
from grader.submissions.tree import Node


class Person(Struct, frozen=True):
    """A row of a roster or a gradebook."""

    row: Row
    name: str
    keys: dict[str, str]
    team: str = ""
    submitted: datetime | None = None


class Column(Struct, frozen=True):
    index: int
    name: str  # the assignment's, without what the platform adds to it
    maximum: str  # as written; empty where the column does not take points


class Reports(Protocol):
    """One student's feedback, rendered when it is asked for."""

    def text(self) -> str: ...

    def html(self) -> str: ...


class Lms:
    """The defaults are those of a plain folder and a simple roster."""

    name: Platform = "folder"
    own_key = ""  # the kind of identifier that means something only on this platform
    usual_key = "id"  # the kind of identifier by which its downloads name students
    numbers_anew = False  # its numbers for people hold for one assignment only
    flags_lateness = False  # it gives a flag, and no time
    hides_teams = False  # its downloads name only one member of a team
    sitting = timedelta(0)  # uploads this close together may import each other's files
    # An upload keeps these and the column filled in, since any other could undo newer marks.
    student_columns: tuple[str, ...] | None = None  # None keeps them all
    takes_feedback = False
    takes_extra_credit = True

    # Work comes in.

    def recognise(self, nodes: list[Node], known: Collection[str]) -> Layout | None:
        """Who handed in what, if these are named as this platform names things."""
        return None

    def id_of(self, person: Person) -> str:
        """The id that someone on a roster would have in a download."""
        kinds = [self.usual_key, "id", "username", "student_number", "email", *person.keys]
        return next(person.keys[kind] for kind in kinds if kind in person.keys)

    def labels(self, student: Student) -> list[tuple[str, str]]:
        """What, besides their id and keys, shows in a later download that it is the same person."""
        return []

    # Marks go back.

    def is_gradebook(self, header: set[str]) -> bool:
        return False

    def read_person(self, person: Person, cells: dict[str, str]) -> Person:
        """With what only this platform's gradebook says about them."""
        return person

    def is_student(self, person: Person) -> bool:
        return True

    def columns(self, table: Table) -> list[Column]:
        """The gradebook's assignments."""
        return []

    def may_upload_unchanged(self, cell: str) -> bool:
        """Whether a row that was not filled in can go back without undoing a newer mark."""
        return not any(character.isdigit() for character in cell)

    def why_unknown(self, student: Student) -> str:
        """Why no gradebook could have a row for them, and the remedy."""
        return ""

    def feedback(self, name: str, reports: Reports) -> bytes | None:
        """A file that opens under this name, if there can be one."""
        return None
