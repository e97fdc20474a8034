"""Where each question of a notebook lies in a student's copy of it.

The stub's cells are tagged `question:NAME`. Those that check it are also tagged `check`.
"""

import sys
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection

from grader.digest import digest
from grader.submissions import program
from grader.submissions.submission import Cell, File

END = sys.maxsize
_EMPTY = f"text:{digest([])}"
_QUESTION = "tag:question:"


def question_of(cell: Cell) -> str:
    return next(
        (label.removeprefix(_QUESTION) for label in cell.labels if label.startswith(_QUESTION)), ""
    )


class QuestionMap:
    def __init__(self, stub: File, file: File) -> None:
        self._stub, self._file = stub, file
        self._found = _aligned(stub.sheet, file.sheet)

    def end(self, question: str, names: Collection[str]) -> int:
        """The line above which the question is answered. `names` are those that its checks use."""
        if not self._stub.sheet:
            return END
        own = self._own(question)
        checks = [
            self._found[index]
            for index in own
            if index in self._found and "tag:check" in self._stub.sheet[index].labels
        ]
        checks = checks or [
            n for n, cell in enumerate(self._file.sheet) if f"check:{question}" in cell.labels
        ]
        if checks:
            return self._line_at(checks[0])
        # Without its check cell, it ends with the last cell that defines one of its names.
        matched = [self._found[index] for index in own if index in self._found]
        least = self._line_at(max(matched) + 1) if matched else 0
        bound = self._line_at(self._next_found(own)) if own else END
        names = self._bound_in(self._stub, own) or set(names)
        lines = [
            one.lineno
            for one in program.parse(self._file)
            if program.bound_by(one) & names and one.lineno < bound
        ]
        if not lines:
            return bound
        starts = [first for first, _ in self._file.cells]
        following = starts[bisect_right(starts, max(lines)) :]
        return max(least, following[0] if following else END)

    def has(self, question: str) -> bool:
        return bool(self._own(question))

    def written(self, question: str) -> list[int]:
        """The indices of the cells that the student added to a question, or changed in it."""
        given = {cell.labels[0] for cell in self._stub.sheet}
        cells = [(index, self._file.sheet[index]) for index in self._inside(question)]
        return [
            index for index, cell in cells if cell.labels[0] not in given and not _is_idle(cell)
        ]

    def lines(self, question: str) -> range:
        """Those of all the code in a question."""
        inside = self._inside(question)
        return (
            range(self._line_at(inside[0]), self._line_at(inside[-1] + 1)) if inside else range(0)
        )

    def _inside(self, question: str) -> list[int]:
        """Its own cells, wherever they have been moved, and any new ones beside them."""
        own = set(self._own(question))
        origins = {found: index for index, found in self._found.items()}
        inside: list[int] = []
        new: list[int] = []
        above = -1
        for place in range(len(self._file.sheet) + 1):
            if place < len(self._file.sheet) and place not in origins:
                new.append(place)
                continue
            # New cells may stand for any of the stub's that are missing below the one above them.
            following = min(
                (one for one in self._found if one > above), default=len(self._stub.sheet)
            )
            if own & {*range(above, following), origins.get(place)}:
                inside += new
            new, above = [], origins.get(place, -1)
            if above in own:
                inside.append(place)
        return inside

    def is_given(self, cell: int) -> bool:
        """Whether the cell of this number is just as the stub has it."""
        texts = {one.labels[0] for one in self._stub.sheet}
        return 0 < cell <= len(self._file.sheet) and self._file.sheet[cell - 1].labels[0] in texts

    def _own(self, question: str) -> list[int]:
        return [
            index for index, cell in enumerate(self._stub.sheet) if question_of(cell) == question
        ]

    def _next_found(self, own: list[int]) -> int:
        later = (found for index, found in self._found.items() if own and index > own[-1])
        return min(later, default=END)

    def _line_at(self, index: int) -> int:
        """Of the first code at or below the cell with this index."""
        return next((first for first, number in self._file.cells if number > index), END)

    @staticmethod
    def _bound_in(file: File, indices: list[int]) -> set[str]:
        statements = [
            one for one in program.parse(file) if file.place(one.lineno).cell - 1 in indices
        ]
        return set().union(*map(program.bound_by, statements))


def _aligned(stub: tuple[Cell, ...], sheet: tuple[Cell, ...]) -> dict[int, int]:
    """The student's cell for each of the stub's that can be told by a label that only it has."""
    uses = Counter(label for cell in stub for label in set(cell.labels))
    places: dict[str, int] = {}
    for index, cell in enumerate(sheet):
        for label in cell.labels:
            places.setdefault(label, index)
    found = {}
    for index, cell in enumerate(stub):
        labels = sorted(
            (one for one in cell.labels if uses[one] == 1 and one in places), key=_is_weak
        )
        if labels and labels[0] != "tag:check":
            found[index] = places[labels[0]]
    return found


def _is_idle(cell: Cell) -> bool:
    """Empty, or another tool's own cell."""
    return cell.labels[0] == _EMPTY or any(label.startswith("check:") for label in cell.labels)


def _is_weak(label: str) -> bool:
    return not label.startswith("id:")
