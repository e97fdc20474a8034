"""An instructor's notebook, whichever tool it was written for."""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from msgspec import Struct

from grader.errors import GraderError

SHORTEST_SEED = 10_000  # a smaller number may stand in a cell for any other reason
ANSWER_PROMPT = "_Type your answer here, replacing this text._"
READ_ONLY = {"editable": False, "deletable": False}  # as Jupyter is told it

# The cells as nbformat has them, each with its place in the master. Several may share one.
Numbered = Iterable[tuple[int, dict[str, Any]]]


class Cell(Struct):
    number: int  # its place in the master, from 1
    original: dict[str, Any]
    stub: str | None  # what a student gets; None if they do not get the cell
    solved: str | None
    question: str = ""
    is_answer: bool = False
    is_test: bool = False  # one that students keep, to run for themselves
    is_restored: bool = False  # a student's changes to it are undone when it is graded
    is_unmarked: bool = False  # it should hold a solution, and yet students get all of it
    protection: dict[str, bool] = {}

    @property
    def is_code(self) -> bool:
        return bool(self.original["cell_type"] == "code")


class Test(Struct):
    number: int  # of its cell
    question: str
    name: str
    source: str
    hidden: bool
    points: float = 0
    shows: str | None = None  # the output that it must have, if that is looked at
    advice: str = ""
    gives_credit: bool = False  # a number as its last value is the mark
    title: str = ""
    practice: bool = False


class Manual(Struct, frozen=True):
    number: int
    question: str
    points: float
    title: str = ""
    rubric: dict[str, float] = {}
    scheme: str = ""  # for the marker's eyes


class Mistake(NamedTuple):
    number: int
    name: str
    message: str
    source: str


class Remark(NamedTuple):
    """Something that did not carry over."""

    cell: int
    text: str
    is_fault: bool  # it changes what students get, or their marks
    lost: float = 0  # points


class Master(Struct):
    path: Path
    cells: list[Cell] = []
    tests: list[Test] = []
    helpers: list[Test] = []  # no tests themselves: the hidden ones can use what these define
    manual: list[Manual] = []
    mistakes: list[Mistake] = []
    hints: list[tuple[int, str, str]] = []  # a cell, its question, and its Markdown
    all_or_nothing: set[str] = set()  # of these questions
    unchecked: set[str] = set()  # these get no check cell
    checks_all: bool = False  # a last cell runs every public check
    tests_share_names: bool = False  # a test's names are the notebook's, and later tests see them
    files: list[Path] = []
    hidden_files: list[Path] = []
    student_files: list[Path] = []  # the instructor's copies of what students write
    made_files: dict[str, bytes] = {}  # for students, by name
    ignored: list[str] = []  # patterns for the names of files that are never handed out
    dropped_code: list[str] = []  # of the cells that are marked to be ignored
    settings_files: list[Path] = []
    requirements: list[str] = []
    seconds: int | None = None
    seed: int | None = None
    pinned: dict[str, int] = {}
    assignment: str = ""  # the folder of nbgrader's that it lies in
    siblings: list[Path] = []  # the other masters there
    due: datetime | None = None
    numbered: dict[str, str] = {}  # the questions that have no name of their own, by a cell's id
    made_ids: list[tuple[str, str]] = []  # for cells that have none: a digest of each, and its id
    remarks: list[Remark] = []

    def error(self, cell: int, text: str) -> GraderError:
        return GraderError(f"{self.path}, cell {cell}: {text}" if cell else f"{self.path}: {text}")

    def note(self, cell: int, text: str) -> None:
        self.remarks.append(Remark(cell, text, is_fault=False))

    def fault(self, cell: int, text: str, lost: float = 0) -> None:
        self.remarks.append(Remark(cell, text, is_fault=True, lost=lost))


def question_name(name: object) -> str:
    """One that can stand in a cell's tag, and between quotes."""
    return re.sub(r"[^\w.\- ]+", "_", str(name)).strip()


def is_points(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float) and 0 <= value < 1e9


def in_regions(text: str, begin: str, end: str) -> str:
    """The lines that `without_regions` takes out, but for the markers."""
    pattern = rf"{re.escape(begin)}.*\n((?:.*\n)*?).*{re.escape(end)}"
    return "".join(re.findall(pattern, text)).strip()


def without_regions(text: str, begin: str, end: str, replacement: str = "") -> str:
    """Each run of lines from `begin` to `end` is replaced. A stray one raises ValueError."""
    lines, is_inside = [], False
    for line in text.split("\n"):
        if begin in line:
            if is_inside:
                raise ValueError(f"`{begin}` stands twice with no `{end}` between. Add one.")
            indent = line.removesuffix(line.lstrip())
            lines += [indent + new for new in replacement.splitlines()]
            is_inside = True
        elif end in line:
            if not is_inside:
                raise ValueError(f"`{end}` has no `{begin}` above it. Add one.")
            is_inside = False
        elif not is_inside:
            lines.append(line)
    if is_inside:
        raise ValueError(f"`{begin}` has no `{end}` below it. Add one.")
    return "\n".join(lines)
