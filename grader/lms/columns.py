"""Choosing the column of a gradebook that is to be filled in."""

from grader.errors import GraderError, nearest
from grader.lms.platform import Column
from grader.lms.sheets import Sheet
from grader.spreadsheet import normalise


class WhichColumn(GraderError):
    def __init__(self, message: str, choices: list[str]) -> None:
        super().__init__("\n  ".join([message, *choices]))
        self.choices = choices


def pick_column(sheet: Sheet, wanted: str | None) -> Column:
    """The column that is named, or the only one."""
    table = sheet.table
    columns = sheet.lms.columns(table)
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
    choices = [
        column.name if names.count(column.name) == 1 else table.titles[column.index]
        for column in picked or columns
    ]
    if picked:
        raise WhichColumn(f"{table.path} has several assignments. Name one with --column:", choices)
    close = nearest(wanted or "", names)
    raise WhichColumn(f"{table.path} has no assignment {wanted!r}.{close} It has:", choices)
