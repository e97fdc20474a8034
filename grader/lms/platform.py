"""What a platform's module tells the rest of the grader."""

from msgspec import Struct

from grader.lms.layouts import Layout
from grader.result import Platform
from grader.spreadsheet import Row, Table
from grader.submissions.tree import Node


class Person(Struct, frozen=True):
    """A row of a roster or a gradebook."""

    row: Row
    name: str
    keys: dict[str, str]


class Column(Struct, frozen=True):
    index: int
    name: str  # the assignment's, without what the platform adds to it
    maximum: str  # as written; empty where the column does not take points


class Lms:
    """The defaults are those of a plain folder and a simple roster."""

    name: Platform = "folder"
    own_key = ""  # the kind of identifier that means something only on this platform
    usual_key = "id"  # the kind of identifier by which its downloads name students
    feedback_format = ""

    # Work comes in.

    def recognise(self, nodes: list[Node]) -> Layout | None:
        """Who handed in what, if these are named as this platform names things."""
        return None

    def id_of(self, person: Person) -> str:
        """The id that someone on a roster would have in a download."""
        kinds = [self.usual_key, "id", "username", "student_number", "email", *person.keys]
        return next(person.keys[kind] for kind in kinds if kind in person.keys)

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
