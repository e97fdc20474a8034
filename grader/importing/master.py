"""An instructor's notebook, whichever tool it was written for."""

import re
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from msgspec import Struct

from grader.errors import GraderError

ANSWER_PROMPT = "_Type your answer here, replacing this text._"


class Cell(Struct):
    number: int  # its place in the master, from 1
    original: dict[str, Any]
    stub: str | None  # what a student gets; None if they do not get the cell
    solved: str | None
    question: str = ""
    is_answer: bool = False
    is_test: bool = False  # one that students keep, to run for themselves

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


class Manual(NamedTuple):
    question: str
    points: float


class Remark(NamedTuple):
    """Something that did not carry over."""

    cell: int
    text: str
    lost: float = 0  # points


class Master(Struct):
    path: Path
    cells: list[Cell] = []
    tests: list[Test] = []
    manual: list[Manual] = []
    all_or_nothing: set[str] = set()  # of these questions
    tests_share_names: bool = False  # a test sees what the tests above it have defined
    files: list[Path] = []
    hidden_files: list[Path] = []
    requirements: list[str] = []
    seed: int | None = None
    pinned: dict[str, int] = {}
    remarks: list[Remark] = []

    def error(self, cell: int, text: str) -> GraderError:
        return GraderError(f"{self.path}, cell {cell}: {text}")


def question_name(name: object) -> str:
    """One that can stand in a cell's tag, and between quotes."""
    return re.sub(r"[^\w.\- ]+", "_", str(name)).strip()


def is_points(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float) and 0 <= value < 1e9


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
