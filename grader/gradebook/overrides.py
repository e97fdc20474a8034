"""Reading an overrides file: a CSV of marks and extensions, which the grader never writes."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import GraderError, nearest
from grader.gradebook.records import EVERYONE, Extension, Policy, Score, Waiver
from grader.result import total
from grader.spreadsheet import parse_number, parse_time, read_table
from grader.text import folded

_NAMES = "student assignment exercise check score extension comment team extra by"
_COLUMNS = {
    **{name: name for name in _NAMES.split()},
    **{"id": "student", "student id": "student", "comments": "comment"},
    **{"extra credit": "extra", "marker": "by"},
    **dict.fromkeys(("mark", "points", "grade"), "score"),
}
_EXPECTED = f"Its columns are among {', '.join(_NAMES.split())}."
_YES = ("yes", "y", "true", "1", "x")
_WAIVERS = {"full": False, "full marks": False, "drop": True, "leave out": True, "left out": True}
_NO = ("no", "n", "false", "0")


class Override(Struct, frozen=True, kw_only=True):
    """A row's score or its extension."""

    line: int
    student: str  # their id
    ruling: Score | Waiver | Extension
    exercises: tuple[str, ...] = ()  # empty where the row does not say which it is about
    assignment: str = ""  # as the row names it
    beside: str = ""  # the exercise of the score in the same row
    comment: str = ""
    by: str = ""
    for_team: bool = True
    extra_credit: bool = False


def read_overrides(path: Path, students: Mapping[str, set[str]], policy: Policy) -> list[Override]:
    """`students` has the ids that each name can mean, with the names folded."""

    def is_header(cells: list[str]) -> bool:
        names = {_COLUMNS.get(cell) for cell in cells}
        return "student" in names and bool(names & {"score", "extension"})

    table = read_table(path, is_header, _EXPECTED)
    meant = [_COLUMNS.get(name) for name in table.header]
    absent = [
        name for name, column in _COLUMNS.items() if column not in (*meant, "team", "extra", "by")
    ]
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
    overrides, for_every_assignment = [], set()
    for line, record in table.records():
        row = dict.fromkeys(_COLUMNS.values(), "")
        row |= {_COLUMNS[name]: cell for name, cell in record.items() if name in _COLUMNS}
        if row["assignment"] == "*":
            for_every_assignment.add(line)
        try:
            for student in _students(row["student"], students):
                for assignment in _assignments(row, policy):
                    overrides += _overrides(line, student, row | {"assignment": assignment}, policy)
        except ValueError as error:
            raise GraderError(f"{path}, row {line}: {error}") from None
    # A row for one assignment goes before the student's row for all of them.
    extensions = [one for one in overrides if isinstance(one.ruling, Extension)]
    own = {
        (one.student, one.assignment) for one in extensions if one.line not in for_every_assignment
    }
    return [
        one
        for one in overrides
        if one.line not in for_every_assignment or (one.student, one.assignment) not in own
    ]


def _students(typed: str, known: Mapping[str, set[str]]) -> list[str]:
    """One cell may name several, or everyone."""
    if typed == EVERYONE.student.id:
        return [typed]
    if typed in known or folded(typed) in known:
        return [_student(typed, known)]
    separator = r"\s*[;,\n]\s*" if re.search(r"[;,\n]", typed) else r"\s+"
    parts = list(filter(None, re.split(separator, typed)))
    if not any(part in known or folded(part) in known for part in parts):
        parts = [typed]  # one name, mistyped
    return list(dict.fromkeys(_student(part, known) for part in parts))


def _assignments(row: dict[str, str], policy: Policy) -> list[str]:
    if row["assignment"] != "*":
        return [row["assignment"]]
    if row["score"] or (row["extension"] and read_extension(row["extension"]).until):
        raise ValueError("only an extension by days or hours can be for every assignment.")
    return [name for name, rules in policy.rules.items() if rules.due and name in policy.groups]


def _student(typed: str, known: Mapping[str, set[str]]) -> str:
    found = sorted(known.get(typed) or known.get(folded(typed), set()))
    if len(found) > 1:
        raise ValueError(f"{typed!r} could be {' or '.join(found)}. Write one of those.")
    if not found:
        padded = [key for key in known if typed and key.lstrip("0") == typed]
        advice = f" Has a spreadsheet dropped the zeros of {padded[0]!r}?" if padded else ""
        advice = advice or nearest(typed.casefold(), list(known))
        raise ValueError(f"there is no student {typed!r}.{advice}")
    return found[0]


def _overrides(line: int, student: str, row: dict[str, str], policy: Policy) -> list[Override]:
    assignment = _assignment(row["assignment"], policy)
    if row["assignment"] and not assignment:  # the row waits until that one is graded
        return []
    typed = row["exercise"].removesuffix(".py")
    exercise = _named("exercise", typed, [*policy.exercises, *policy.former_names])
    exercise = policy.former_names.get(exercise, exercise)
    if row["check"] and not exercise:
        raise ValueError("a check needs its exercise beside it.")
    checks: dict[str, str] = {}  # each name that a row may use, with the present one
    if exercise:
        checks |= policy.exercises[exercise].former_checks
        checks |= {one.name: one.name for one in policy.exercises[exercise].blank.checks}
    is_left_out = _WAIVERS.get(" ".join(row["score"].casefold().split()))
    if exercise and is_left_out is not None:
        questions = policy.exercises[exercise].blank.questions
        checks = {one.name: one.name for one in questions} | checks
    if is_left_out is not None and not exercise:
        raise ValueError(f"{row['score']!r} needs an exercise beside it.")
    check = checks.get(_named("check", row["check"], list(checks)), "")
    if exercise and assignment and exercise not in assignment:
        raise ValueError(f"{exercise} is no part of {row['assignment']}.")
    if not row["score"] and not row["extension"]:
        raise ValueError("it has neither a score nor an extension.")
    if exercise and not row["score"]:
        raise ValueError("an extension holds for a whole assignment. Leave the exercise empty.")

    named = _named("assignment", row["assignment"], [*policy.groups, row["assignment"]])

    def override(
        ruling: Score | Waiver | Extension, exercises: tuple[str, ...], comment: str
    ) -> Override:
        return Override(
            line=line,
            student=student,
            ruling=ruling,
            exercises=exercises,
            assignment=named,
            beside=exercise,
            comment=comment,
            by=row["by"],
            for_team=_yes_or_no("team", row["team"] or "yes"),
            extra_credit=_yes_or_no("extra", row["extra"] or "no"),
        )

    overrides = []
    if is_left_out is not None:
        overrides.append(
            override(Waiver(exercise, check, is_left_out), (exercise,), row["comment"])
        )
    elif row["score"]:
        score = Score(total([parse_number(row["score"])]), exercise, check)
        overrides.append(override(score, (exercise,) if exercise else assignment, row["comment"]))
    if row["extension"]:
        comment = "" if row["score"] else row["comment"]
        extension = replace(read_extension(row["extension"]), assignment=named)
        overrides.append(override(extension, assignment, comment))
    return overrides


def _assignment(typed: str, policy: Policy) -> tuple[str, ...]:
    groups = {name: (name,) for name in policy.exercises} | policy.groups
    groups = {old: (new,) for old, new in policy.former_names.items()} | groups
    parts = groups.get(_named("assignment", typed, list(groups)), ())
    return tuple(name for name in policy.exercises if name in parts)


def _named(kind: str, typed: str, names: list[str]) -> str:
    found = next((name for name in ("", *names) if name.casefold() == typed.casefold()), None)
    if found is None:
        raise ValueError(f"there is no {kind} {typed!r} in these results.{nearest(typed, names)}")
    return found


def _yes_or_no(column: str, text: str) -> bool:
    if text.casefold() not in _YES + _NO:
        raise ValueError(f"write yes or no under {column}, not {text!r}.")
    return text.casefold() in _YES


def read_extension(text: str) -> Extension:
    found = re.fullmatch(r"\+?(\d{1,3}(?:[.,]\d+)?) *(days?|d|hours?|h)?", text.casefold())
    if not found:
        return Extension(until=parse_time(text))
    count = parse_number(found[1])
    return Extension(hours=count) if (found[2] or "").startswith("h") else Extension(days=count)
