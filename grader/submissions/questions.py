"""Which cells of a student's notebook belong to which question. Each lasts until the next begins.

The stub's cells are tagged `question:NAME`. Those that check it are also tagged `check`.
"""

import re
from functools import cached_property

from grader.submissions.alignment import aligned, quoted
from grader.submissions.notebook import EMPTY_CELL, checked_by
from grader.submissions.program import END
from grader.submissions.submission import Cell, File

_QUESTION = "tag:question:"
_DRAWS = re.compile(
    r"\b(?:plt|sns|px|axe?s?)\b[^=\n]*\(|\.(?:hist|barh?|pie)\b"
    r"|(?:plot|scatter|[a-z]Display|draw(?!s)|heatmap|dendrogram|imshow)[\w.]*\("
)
_BLANK = re.compile(r"\.\.\.|NotImplementedError|(?i:your code)")
_SENTENCE = re.compile(r"""[#"'].{0,80}?\w \w+ \w+ \w""")


def question_of(cell: Cell) -> str:
    return next(
        (label.removeprefix(_QUESTION) for label in cell.labels if label.startswith(_QUESTION)), ""
    )


class QuestionMap:
    """A position is the index of a notebook's cell, or a line of one exported as a script."""

    def __init__(self, stub: File, file: File) -> None:
        self._stub, self._file = stub, file
        self._given = {cell.labels[0] for cell in stub.sheet}
        self._asked = _questions_with_prompts(stub.sheet)
        # The position of each cell of the stub that was found, by its index.
        self._found = aligned(stub.sheet, file.sheet) if file.sheet else quoted(stub, file)
        self._present_names = self._renumbering()
        if self._present_names:  # the same check cell is now another question's
            found = self._found.items()
            self._found = {index: place for index, place in found if not stub.sheet[index].checks}

    def has(self, question: str) -> bool:
        return bool(question) and question in self._asked

    def is_found(self, question: str) -> bool:
        return question in self._owners.values()

    def has_start(self, question: str) -> bool:
        """Whether its first cell is found, so that the one before is known to end there."""
        return self._asked.index(question) in self._found

    def lines(self, question: str) -> range:
        """Of all the code in it."""
        span = self._span(question)
        return range(self._line_at(span.start), self._line_at(span.stop))

    def next_withdrawn(self, question: str) -> int:
        """The first line below it of a question that the course has since deleted."""
        end, lines = self.lines(question).stop, map(self._line_at, self._withdrawn)
        return min((line for line in lines if line >= end), default=END)

    def check_line(self, question: str) -> int | None:
        """Where its first check cell stands."""
        positions = [position for position, owner in self._checks.items() if owner == question]
        return self._line_at(min(positions)) if positions else None

    def answer_cells(self, question: str) -> list[int]:
        """The indices of the student's copies of the cells that the stub has for the answer."""
        sheet = self._stub.sheet
        found = self._found.items()
        return sorted(place for index, place in found if question_of(sheet[index]) == question)

    def written(self, question: str) -> list[int]:
        """The indices of the cells that the student added to a question, or changed in it."""
        moved = [position for position, owner in self._owners.items() if owner == question]
        span = self._span(question)
        inside = {*range(span.start, min(span.stop, len(self._file.sheet))), *moved}
        others = {position for position, owner in self._owners.items() if owner != question}
        return sorted(filter(self._is_written, inside - others))

    def strays(self, question: str) -> list[int]:
        """The student's cells elsewhere that could answer it: their prose, or their plots."""
        asks_for_code = self._asks_for_code(question)
        found = []
        for index in filter(self._is_written, range(len(self._file.sheet))):
            cell = self._file.sheet[index]
            if cell.prose is None:
                could_answer = asks_for_code and bool(_DRAWS.search(self._file.code_of(index)))
            else:
                is_anothers = index in self._owners and question_of(cell)
                could_answer = not is_anothers and (bool(cell.pictures) or not asks_for_code)
            if could_answer:
                found.append(index)
        return found

    def near_misses(self, question: str) -> list[int]:
        """The student's cell just above it, their prose just below, and their loose cells below.

        Each holds a sentence, or is a new cell of code where the question asks for code.
        """
        span, count = self._span(question), len(self._file.sheet)
        above = list(filter(self._is_written, range(min(span.start, count))))
        below = list(filter(self._is_written, range(span.stop, count)))
        prose_below = [index for index in below[:1] if self._file.sheet[index].prose]
        near = dict.fromkeys([*above[-1:], *prose_below, *self._loose(span.start)])
        added = near.keys() - self._owners.keys() if self._asks_for_code(question) else set()
        return [index for index in near if index in added or self._has_a_sentence(index)]

    def _asks_for_code(self, question: str) -> bool:
        own = (cell for cell in self._stub.sheet if question_of(cell) == question)
        return any(cell.prose is None for cell in own)

    def _has_a_sentence(self, index: int) -> bool:
        """In prose, a comment or a string."""
        lines = self._file.code_of(index).split("\n")
        own = (line for line in lines if line.strip() not in self._stub.source)
        return bool(self._file.sheet[index].prose) or any(map(_SENTENCE.search, own))

    def _loose(self, start: int) -> list[int]:
        """The student's cells from here on that lie in no question."""
        cells = range(start, len(self._file.sheet))
        return [index for index in cells if self._is_written(index) and index not in self._placed]

    @cached_property
    def _placed(self) -> set[int]:
        return {index for one in filter(None, set(self._asked)) for index in self.written(one)}

    def afterthoughts(self, question: str) -> list[int]:
        """The student's words and plots in no question: below this one, or prose just above it."""
        sheet, start = self._file.sheet, self._span(question).start
        while start and sheet[start - 1].prose and start - 1 not in {*self._owners, *self._placed}:
            start -= 1
        strays = self.strays(question)
        return [one for one in self._loose(start) if one in strays or self._has_new_words(one)]

    def _has_new_words(self, index: int) -> bool:
        """Prose, or a comment in a cell of their own."""
        is_commented = index not in self._owners and "#" in self._file.code_of(index)
        return bool(self._file.sheet[index].prose) or is_commented

    def lines_of_cell(self, index: int) -> range:
        return range(self._line_at(index), self._line_at(index + 1))

    def is_given(self, cell: int) -> bool:
        """Whether the cell of this number is just as the stub has it."""
        sheet = self._file.sheet
        return 0 < cell <= len(sheet) and sheet[cell - 1].labels[0] in self._given

    def _renumbering(self) -> dict[str, str]:
        """If the course has renamed any question since this was handed out, each one's name now."""
        names = {
            question_of(self._file.sheet[place]): question_of(self._stub.sheet[index])
            for index, place in (self._found.items() if self._file.sheet else ())
            if not self._stub.sheet[index].checks
        }
        names.pop("", None)
        return names if any(old != new for old, new in names.items() if new) else {}

    @cached_property
    def _checks(self) -> dict[int, str]:
        """The question of each check cell, by its position."""
        if self._file.sheet:
            named = [cell.checks for cell in self._file.sheet]
            if self._present_names:
                named = [self._present_names.get(name, "") for name in named]
        else:
            named = ["", *map(checked_by, self._file.source.split("\n"))]
        checks = {position: name for position, name in enumerate(named) if self.has(name)}
        for index, position in self._found.items():
            if "tag:check" in self._stub.sheet[index].labels:
                checks[position] = self._asked[index]
        return checks

    @cached_property
    def _owners(self) -> dict[int, str]:
        """The question of each position that is known. It is empty for the course's own cells."""
        return dict.fromkeys(self._withdrawn, "") | self._recognised

    @cached_property
    def _recognised(self) -> dict[int, str]:
        first_checks = {owner: position for position, owner in sorted(self._checks.items())[::-1]}
        owners = {position: owner for owner, position in first_checks.items()}
        return owners | {position: self._asked[index] for index, position in self._found.items()}

    @cached_property
    def _withdrawn(self) -> list[int]:
        """Where a question stands that the course has deleted since this was handed out."""
        sheet, found = self._file.sheet, []
        known = {label for place in self._found.values() if sheet for label in sheet[place].labels}
        for position, cell in enumerate(sheet):
            if position in self._recognised or position in self._checks:
                continue
            if cell.checks:  # otter's own handout has no other sign
                above = max((place for place in self._recognised if place < position), default=-1)
                found += [above + 1] if above in self._checks else []
                continue
            names = {one for one in cell.labels if one.startswith((_QUESTION, "answer:"))}
            if names and names.isdisjoint(known):
                found.append(position)
        return [position for position in found if not self._may_be_missed(position, known)]

    def _may_be_missed(self, position: int, known: set[str]) -> bool:
        """Whether the stub has a question about here, which no `known` label has placed."""
        found, sheet = self._found.items(), self._stub.sheet
        start = max((index + 1 for index, place in found if place < position), default=0)
        stop = min((index for index, place in found if place > position), default=len(sheet))
        unfound = (cell for cell in sheet[start:stop] if "tag:check" not in cell.labels)
        return any(name and _QUESTION + name not in known for name in map(question_of, unfound))

    def _span(self, question: str) -> range:
        own = [position for position, owner in self._owners.items() if owner == question]
        if not self.has(question):
            return range(0, END)
        first = self._asked.index(question)
        above = [self._found[index] for index in sorted(self._found) if index < first]
        # Where its first cell is not found, any new cell below the one before may be that cell.
        start = above[-1] + 1 if above else 0
        if own:
            earlier = [position + 1 for position in self._owners if position < min(own)]
            start = min(own) if first in self._found else max(earlier, default=0)
        # A check cell that has been moved further down does not take the question with it.
        last = max(set(own) - self._checks.keys() or own, default=start - 1)
        later = (position for position in self._owners if position > last and position not in own)
        return range(start, min(later, default=END))

    def _is_written(self, index: int) -> bool:
        cell = self._file.sheet[index]
        if cell.labels[0] == EMPTY_CELL or cell.checks:
            return False
        return cell.labels[0] not in self._given or index in self._copies

    @cached_property
    def _copies(self) -> set[int]:
        """Given code may be pasted as an answer, say to draw the same plot of other data."""
        stub, originals = self._stub.sheet, {place: index for index, place in self._found.items()}
        unfound = {cell.labels[0] for index, cell in enumerate(stub) if index not in self._found}
        codes = map(self._stub.code_of, range(len(stub)))
        blanks = {
            cell.labels[0] for cell, code in zip(stub, codes, strict=True) if _BLANK.search(code)
        }
        return {
            place
            for place, cell in enumerate(self._file.sheet)
            if cell.prose is None and cell.labels[0] not in unfound | blanks
            if place not in originals or stub[originals[place]].labels[0] != cell.labels[0]
        }

    def _line_at(self, position: int) -> int:
        """Of the first code at or below this position."""
        if not self._file.sheet:
            return position
        return next((first for first, number in self._file.cells if number > position), END)


def _questions_with_prompts(sheet: tuple[Cell, ...]) -> list[str]:
    """The question of each cell. Prose that stands just above a question is its prompt."""
    asked = [*map(question_of, sheet), ""]
    return [
        asked[index] or (asked[index + 1] if cell.prose is not None else "")
        for index, cell in enumerate(sheet)
    ]
