"""One student's work, read into memory: what intake hands to the judge."""

import re
from bisect import bisect_right
from itertools import pairwise

from msgspec import Struct

from grader.result import Note, Place


class Cell(Struct, frozen=True, omit_defaults=True):
    """A notebook's cell, as far as it is needed to find it again in another copy."""

    labels: tuple[str, ...]  # such as "id:a1", "tag:check" and "text:<digest of its source>"
    prose: str | None = None  # None for code, which is in the file's content
    pictures: tuple[bytes, ...] = ()  # those that were pasted into it
    checks: str = ""  # the question whose checks it runs


class File(Struct, frozen=True, omit_defaults=True):
    content: bytes  # Python source is UTF-8 with \n line ends, whatever it was saved as
    origin: str  # its path in what the student handed in
    cells: tuple[tuple[int, int], ...] = ()  # from a notebook: (first line, cell number), sorted
    sheet: tuple[Cell, ...] = ()  # from a notebook: every cell, the first at index 0
    folder: str = ""  # of an exercise's file: where it lay among the student's other files
    others: tuple[str, ...] = ()  # what other exercises ask for, if it answers those too
    stamp: str = ""  # from a notebook: the exercise that it was handed out for
    former_name: str = ""  # from an imported notebook: the name of its master's file
    beside: tuple[str, ...] = ()  # the student's other files that are part of this answer

    @property
    def source(self) -> str:
        return self.content.decode(errors="replace")

    @property
    def cell_starts(self) -> tuple[int, ...]:
        return tuple(first for first, _ in self.cells)

    def code_of(self, index: int) -> str:
        """Of the notebook's cell with this index."""
        lines = self.source.split("\n")
        for (first, number), (end, _) in pairwise([*self.cells, (len(lines) + 1, 0)]):
            if number == index + 1:
                return "\n".join(lines[first - 1 : end - 1])
        return ""

    def start_of_cell(self, line: int) -> int:
        """In a script, the line itself."""
        return max((first for first in self.cell_starts if first <= line), default=line)

    def place(self, line: int) -> Place:
        """Where a line of `content` stands in what the student wrote."""
        lines = self.source.split("\n")
        source = lines[line - 1].strip()[:200] if 0 < line <= len(lines) else ""
        index = bisect_right(self.cell_starts, line)
        first, cell = self.cells[index - 1] if index else (1, 0)
        return Place(self.origin, line - first + 1 if cell else line, source, cell)


class Submission(Struct, frozen=True):
    files: dict[str, File]  # by safe relative path; an exercise's file is also "<name>.py"
    notes: dict[str, tuple[Note, ...]] = {}  # by exercise; under "" for the whole submission
    undecided: dict[str, str] = {}  # exercise -> why staff must choose its file
    problem: str = ""  # why nothing could be read
    candidates: dict[str, tuple[File, ...]] = {}  # exercise -> the files to choose among
    rivals: dict[str, tuple[File, ...]] = {}  # exercise -> other files that also have work for it
    unplaced: tuple[str, ...] = ()  # the files that may hold work, and answer no exercise
    unreadable: tuple[str, ...] = ()  # the same, where none at all could be read
    elsewhere: dict[str, tuple[str, ...]] = {}  # exercise -> others' files with some of its names
    scans: tuple[File, ...] = ()  # pictures and documents, which only a person can read


def definition(source: str, function: str) -> range:
    """The lines of a name's last definition. By pattern, as the code may not parse."""
    name = re.escape(function)
    pattern = rf"(?m)^(?:(?:def|class) +{name}\b|{name} *=(?!=)).*(?:\n(?:[ \t)#].*)?$)*"
    found = list(re.finditer(pattern, source))
    if not found:
        return range(0)
    first = source.count("\n", 0, found[-1].start()) + 1
    return range(first, first + found[-1][0].rstrip().count("\n") + 1)
