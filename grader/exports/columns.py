"""The assignment columns of each platform's gradebook."""

import re

from msgspec import Struct

from grader.errors import GraderError, nearest
from grader.intake.sheets import Sheet
from grader.intake.tables import Table, normalise

_BLACKBOARD = re.compile(r"(.*)\[total pts: (?!up to)([\d.,]+) ?([^\]]*)\] ?\|\d+", re.IGNORECASE)
_BRIGHTSPACE = re.compile(r"(.*) points grade(?: <.*maxpoints:([\d.,]+).*| <.*)?", re.IGNORECASE)
_BLACKBOARD_TOTALS = ("total", "weighted total", "overall grade")


class Column(Struct, frozen=True):
    index: int
    name: str  # the assignment's, without what the platform adds to it
    maximum: str  # as written; empty where the column does not take points


def pick_column(sheet: Sheet, wanted: str | None) -> Column:
    """The column that is named, or the only one."""
    table = sheet.table
    finders = {"canvas": _canvas, "moodle": _moodle, "blackboard": _blackboard}
    columns = finders.get(sheet.platform, _brightspace)(table)
    if not columns:
        raise GraderError(
            f"{table.path} has no assignment column. Create the assignment with a maximum in "
            "points, and download the gradebook again."
        )
    picked = [
        column
        for column in columns
        if wanted is None
        or normalise(wanted) in (normalise(column.name), table.header[column.index])
    ]
    if len(picked) == 1:
        return picked[0]
    names = [column.name for column in columns]
    listed = "".join(
        f"\n  {column.name if names.count(column.name) == 1 else table.titles[column.index]}"
        for column in picked or columns
    )
    if picked:
        raise GraderError(f"{table.path} has several assignments. Name one with --column:{listed}")
    close = nearest(wanted or "", names)
    raise GraderError(f"{table.path} has no assignment {wanted!r}.{close} It has:{listed}")


def _canvas(table: Table) -> list[Column]:
    rows = (row.cells for row in table.rows if "points possible" in map(normalise, row.cells))
    maxima = next(rows, [""] * len(table.titles))
    columns = []
    for index, title in enumerate(table.titles):
        name, has_id = re.subn(r" ?\(\d+\)$", "", title)
        if (has_id and not maxima[index]) or maxima[index][:1].isdecimal():
            columns.append(Column(index, name, maxima[index]))
    return columns


def _moodle(table: Table) -> list[Column]:
    maximum = ""
    if "maximum grade" in table.header and table.rows:
        maximum = table.rows[0].cells[table.header.index("maximum grade")]
    return [Column(table.header.index("grade"), "Grade", maximum)]


def _blackboard(table: Table) -> list[Column]:
    # A column that shows letters or percentages would read an uploaded number as one of those.
    return [
        Column(index, match[1].strip(), match[2] if normalise(match[3]) in ("score", "") else "")
        for index, match in enumerate(map(_BLACKBOARD.fullmatch, table.titles))
        if match and normalise(match[1]) not in _BLACKBOARD_TOTALS
    ]


def _brightspace(table: Table) -> list[Column]:
    return [
        Column(index, match[1], match[2] or "")
        for index, match in enumerate(map(_BRIGHTSPACE.fullmatch, table.titles))
        if match
    ]
