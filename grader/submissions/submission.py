"""One student's work, read into memory: what intake hands to the judge."""

import re
from bisect import bisect_right

from msgspec import Struct

from grader.result import Note, Place


class File(Struct, frozen=True):
    content: bytes  # Python source is UTF-8 with \n line ends, whatever it was saved as
    origin: str  # its path in what the student handed in
    cells: tuple[tuple[int, int], ...] = ()  # from a notebook: (first line, cell number), sorted

    def place(self, line: int) -> Place:
        """Where a line of `content` stands in what the student wrote."""
        lines = self.content.decode(errors="replace").split("\n")
        source = lines[line - 1].strip()[:200] if 0 < line <= len(lines) else ""
        index = bisect_right([first for first, _ in self.cells], line)
        first, cell = self.cells[index - 1] if index else (1, 0)
        return Place(self.origin, line - first + 1, source, cell)


class Submission(Struct, frozen=True):
    files: dict[str, File]  # by safe relative path; an exercise's file is "<name>.py"
    notes: dict[str, tuple[Note, ...]] = {}  # by exercise; under "" for the whole submission
    undecided: dict[str, str] = {}  # exercise -> why staff must choose its file
    problem: str = ""  # why nothing could be read


def from_source(exercise: str, source: str) -> Submission:
    """A submission of one exercise whose code is at hand."""
    name = f"{exercise}.py"
    return Submission({name: File(source.encode(), name)})


def definition(source: str, function: str) -> range:
    """The lines of a function's last definition. By pattern: only a worker parses their code."""
    pattern = rf"(?m)^def +{re.escape(function)}\b.*(?:\n(?:[ \t)#].*)?$)*"
    found = list(re.finditer(pattern, source))
    if not found:
        return range(0)
    first = source.count("\n", 0, found[-1].start()) + 1
    return range(first, first + found[-1][0].rstrip().count("\n") + 1)
