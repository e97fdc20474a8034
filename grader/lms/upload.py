"""The instructor's own gradebook with one column filled in, and every other byte as it was."""

import io
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from grader.errors import GraderError
from grader.lms.columns import pick_column
from grader.lms.platform import Column
from grader.lms.sheets import Match, join, read_sheet
from grader.result import Platform, Result
from grader.spreadsheet import Row, Table, parse_number

UNDER_REVIEW = "under review, until the overrides file settles it"

_EXPECTED = (
    "Give the gradebook as downloaded from Canvas, Blackboard or Brightspace, or Moodle's "
    "grading worksheet, with the site's language set to English."
)
_KEPT_CELLS = {"ex": "excused", "exempt": "excused", "n/a": "not assigned this work"}


class Filled(Struct, frozen=True):
    content: bytes
    platform: Platform
    column: str
    filled: int
    left_out: list[str]  # a line for each student, with the reason
    notes: list[str]  # what to know before uploading


def fill_gradebook(sheet: Path, results: Sequence[Result], column: str | None = None) -> Filled:
    book = read_sheet(sheet, _EXPECTED)
    if book.lms.name == "folder":
        raise GraderError(f"{sheet} is not the gradebook of a known platform. {_EXPECTED}")
    table, target = book.table, pick_column(book, column)
    maximum, mark = _maximum(table, target), _decimal_mark(table, target)
    graded = [(result.student, result) for result in results if result.student]
    matches = join([student for student, _ in graded], book)

    lines = io.StringIO(table.source.text, newline="").readlines()
    left_out, by_name, replaced = [], 0, 0
    for (student, result), match in zip(graded, matches, strict=True):
        if reason := _reason_to_leave_out(result, match, table, target):
            left_out.append(f"{student.id}: {reason}")
            continue
        row = match.candidates[0].row
        points = min(round(result.score / result.max_score * maximum, 2), maximum)
        value = f"{points:.6f}".rstrip("0").rstrip(".").replace(".", mark)
        height = len(io.StringIO(row.raw, newline="").readlines())
        changed = _with_cell(row, target.index, value, table.delimiter)
        lines[row.line - 1 : row.line - 1 + height] = [changed] + [""] * (height - 1)
        by_name += match.by_name
        replaced += _differs(row.cells[target.index], points)

    seen = {person.row.line for match in matches for person in match.candidates}
    counts = {
        "Matched by a name that is unique on both sides, as they share no id": by_name,
        "Marks that replace a different one in the sheet": replaced,
        "Rows that have no result, left as they were": len(book.people) - len(seen),
    }
    notes = [f"{text}: {count}." for text, count in counts.items() if count]
    content = "".join(lines).encode(table.source.encoding, errors="replace")
    title = table.titles[target.index]
    return Filled(content, book.lms.name, title, len(graded) - len(left_out), left_out, notes)


def _reason_to_leave_out(result: Result, match: Match, table: Table, target: Column) -> str:
    # Without work there is no mark to vouch for, unless staff have given one.
    if result.problem and result.comment is None and not result.score:
        return f"no work was marked. {result.problem}"
    if match.doubt:
        return f"{'ambiguous' if match.candidates else 'not in the gradebook'} ({match.doubt})"
    if result.provisional:
        return UNDER_REVIEW
    if not result.max_score:
        return "the exercises are worth no points"
    cells = match.candidates[0].row.cells
    if kept := _KEPT_CELLS.get(cells[target.index].casefold()):
        return f"{kept} (the gradebook says {cells[target.index]})"
    if dict(zip(table.header, cells, strict=True)).get("grade can be changed", "").lower() == "no":
        return "the grade is locked in Moodle"
    return ""


def _maximum(table: Table, column: Column) -> float:
    where = f"{table.path}, column {column.name!r}"
    try:
        maximum = parse_number(column.maximum or "0")
    except ValueError as error:
        raise GraderError(f"{where}, maximum: {error}") from None
    if maximum <= 0:
        raise GraderError(
            f"{where}, has no maximum in points to scale to. Set the assignment to be graded "
            "in points, and download the gradebook again."
        )
    return maximum


def _decimal_mark(table: Table, column: Column) -> str:
    """The mark of the nearest decimal number; where there is none, semicolons imply commas."""
    numbers = [column.maximum, *(row.cells[column.index] for row in table.rows)]
    numbers += [cell for row in table.rows for cell in row.cells]
    marks = (re.fullmatch(r"\d+([.,])\d\d?", number) for number in numbers)
    return next((mark[1] for mark in marks if mark), "," if table.delimiter == ";" else ".")


def _differs(cell: str, points: float) -> bool:
    try:
        return parse_number(cell) != points
    except ValueError:
        return False


def _with_cell(row: Row, index: int, value: str, delimiter: str) -> str:
    """The row's own text with one cell replaced: csv.writer would requote the others."""
    body = row.raw.rstrip("\r\n")
    plain = f"[^{re.escape(delimiter)}]*"
    cell = f'( *"[^"]*(?:""[^"]*)*"{plain}|{plain}){re.escape(delimiter)}'
    cells: list[str] = re.findall(cell, body + delimiter)
    cells += [""] * (index + 1 - len(cells))
    cells[index] = f'"{value}"' if delimiter in value or cells[index].startswith('"') else value
    return delimiter.join(cells) + row.raw[len(body) :]
