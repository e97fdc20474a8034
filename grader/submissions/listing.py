"""A student's work as staff read it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from grader.result import Piece
from grader.submissions.program import Program
from grader.submissions.submission import File


def by_cell(source: str, cells: Sequence[tuple[int, int]], name: str) -> list[Piece]:
    """Lines are numbered as a report numbers them: from the top of each cell of a notebook."""
    if not any(number for _, number in cells):
        return [Piece("code", source.rstrip(), label=name)]
    lines = source.split("\n")
    return [
        Piece("code", "\n".join(lines[first - 1 : end - 1]).rstrip(), label=f"cell {number}")
        for (first, number), (end, _) in pairwise([*cells, (len(lines) + 1, 0)])
    ]


def cell(file: File, index: int) -> list[Piece]:
    own = file.sheet[index]
    if own.prose is not None:
        return [Piece("text", own.prose), *(Piece("picture", picture=one) for one in own.pictures)]
    code = file.code_of(index).rstrip()
    return [Piece("code", code, label=f"cell {index + 1}")] if code else []


def whole(file: File) -> list[Piece]:
    if not file.sheet:
        return by_cell(file.source, file.cells, file.origin)
    code = {one.label: one for one in by_cell(file.source, file.cells, "")}
    pieces = []
    for index, own in enumerate(file.sheet):
        if own.prose:
            pieces += cell(file, index)
        elif found := code.get(f"cell {index + 1}"):
            pieces.append(found)
    return pieces


def helpers(program: Program) -> Iterator[Piece]:
    """The student's other modules that it imports."""
    for name in sorted(program.used_files[1:]):
        file = program.files[name]
        yield Piece("code", file.source.rstrip(), label=file.origin)
