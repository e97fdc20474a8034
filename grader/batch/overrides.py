"""The instructor's word: a CSV of marks and extensions, which the grader only ever reads."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import GraderError, nearest
from grader.reports.plain import points
from grader.result import CheckResult, ExerciseResult, Result, Student, summed, total
from grader.spreadsheet import parse_number, parse_time, read_table

Extension = datetime | timedelta
Maxima = Mapping[str, Mapping[str, float]]  # exercise -> check -> points
Marked = TypeVar("Marked", Result, ExerciseResult, CheckResult)

_COLUMNS = {
    **{name: name for name in ("student", "exercise", "check", "score", "extension", "comment")},
    **{"id": "student", "student id": "student", "comments": "comment"},
    **dict.fromkeys(("mark", "points", "grade"), "score"),
}
_EXPECTED = "Its columns are student, exercise, check, score, extension and comment."


class Word(Struct):
    """What staff have said about one student."""

    marks: dict[tuple[str, str], tuple[float, str]] = {}  # (exercise, check) -> (score, comment)
    extension: Extension | None = None
    extension_comment: str = ""


def read_overrides(path: Path, students: Sequence[Student], maxima: Maxima) -> dict[str, Word]:
    def is_header(cells: list[str]) -> bool:
        names = {_COLUMNS.get(cell) for cell in cells}
        return "student" in names and bool(names & {"score", "extension"})

    table = read_table(path, is_header, _EXPECTED)
    meant = [_COLUMNS.get(name) for name in table.header]
    absent = [name for name, column in _COLUMNS.items() if column not in meant]
    for title, name, column in zip(table.titles, table.header, meant, strict=True):
        if column and meant.count(column) > 1:
            raise GraderError(f"{path} has two columns for the {column}. Remove one.")
        # A mistyped `exercise` would turn each of its marks into a total.
        if not column and (advice := nearest(name, absent)):
            raise GraderError(f"{path} has a column called {title!r}.{advice}")
        if name and not column and "score" in meant and "exercise" not in meant:
            raise GraderError(
                f"{path} has a column {title!r}, but none for the exercise. {_EXPECTED}"
            )
    known = _by_any_id(students)
    words: dict[str, Word] = {}
    for line, record in table.records():
        row = dict.fromkeys(_COLUMNS.values(), "")
        row |= {_COLUMNS[name]: cell for name, cell in record.items() if name in _COLUMNS}
        try:
            _add(words.setdefault(_student(row["student"], known), Word()), row, maxima)
        except ValueError as error:
            raise GraderError(f"{path}, row {line}: {error}") from None
    return words


def with_marks(result: Result, word: Word) -> Result:
    """The result as the judge left it, with these marks and no earlier ones laid over it."""

    def overruled(marked: Marked, exercise: str, check: str, score: float) -> Marked:
        score, comment = word.marks.get((exercise, check), (score, None))
        return replace(marked, score=score, comment=comment)

    exercises = []
    for one in result.exercises:
        checks = tuple(
            overruled(
                check, one.name, check.name, check.max_score if check.status == "passed" else 0
            )
            for check in one.checks
        )
        score = total(check.score for check in checks)
        exercises.append(overruled(replace(one, checks=checks), one.name, "", score))
    result = summed(replace(result, exercises=tuple(exercises), lateness=None))
    result = overruled(result, "", "", result.score)
    return replace(result, provisional=result.provisional and result.comment is None)


def _by_any_id(students: Sequence[Student]) -> dict[str, set[str]]:
    known: dict[str, set[str]] = {}
    for student in students:
        for key in student.keys.values():
            known.setdefault(key.casefold(), set()).add(student.id)
    return known | {student.id.casefold(): {student.id} for student in students}


def _student(typed: str, known: dict[str, set[str]]) -> str:
    found = sorted(known.get(typed.casefold(), ()))
    if len(found) > 1:
        raise ValueError(f"{typed!r} could be {' or '.join(found)}. Write one of those.")
    if not found:
        padded = [key for key in known if typed and key.lstrip("0") == typed]
        advice = f" Has a spreadsheet dropped the zeros of {padded[0]!r}?" if padded else ""
        advice = advice or nearest(typed.casefold(), list(known))
        raise ValueError(f"there is no student {typed!r}.{advice}")
    return found[0]


def _add(word: Word, row: dict[str, str], maxima: Maxima) -> None:
    exercise = _named("exercise", row["exercise"].removesuffix(".py"), list(maxima))
    if row["check"] and not exercise:
        raise ValueError("a check needs its exercise beside it.")
    check = _named("check", row["check"], list(maxima.get(exercise, ())))
    if not row["score"] and not row["extension"]:
        raise ValueError("it has neither a score nor an extension.")
    if row["score"]:
        score = total([parse_number(row["score"])])
        most = total(
            worth
            for name, checks in maxima.items()
            for one, worth in checks.items()
            if exercise in ("", name) and check in ("", one)
        )
        if not 0 <= score <= most:
            raise ValueError(f"the score must lie between 0 and {points(most)}.")
        mark = (score, row["comment"])
        if word.marks.setdefault((exercise, check), mark) != mark:
            raise ValueError("an earlier row sets the same mark. Keep one of them.")
    if row["extension"]:
        extension = _extension(row["extension"])
        if word.extension not in (None, extension):
            raise ValueError("an earlier row gives this student another extension. Keep one.")
        if exercise and not row["score"]:
            raise ValueError(
                "an extension holds for the whole submission. Leave the exercise empty."
            )
        word.extension, word.extension_comment = extension, "" if row["score"] else row["comment"]


def _named(kind: str, typed: str, names: list[str]) -> str:
    found = next((name for name in ("", *names) if name.casefold() == typed.casefold()), None)
    if found is None:
        raise ValueError(f"there is no {kind} {typed!r} in this run.{nearest(typed, names)}")
    return found


def _extension(text: str) -> Extension:
    if found := re.fullmatch(r"\+?(\d{1,3}(?:[.,]\d+)?) *(days?|d|hours?|h)?", text.casefold()):
        hours = 1 if (found[2] or "d").startswith("h") else 24
        return timedelta(hours=parse_number(found[1]) * hours)
    return parse_time(text)
