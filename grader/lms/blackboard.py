"""Blackboard: its download, with a receipt for each attempt, and its Grade Center."""

import re
from collections.abc import Collection
from datetime import datetime

from grader.errors import GraderError
from grader.lms.layouts import (
    NO_FILE,
    Files,
    Groups,
    Handin,
    Layout,
    Parsed,
    Parts,
    as_id,
    by_student,
    by_time,
    parts_of,
)
from grader.lms.platform import Column, Lms
from grader.result import Student
from grader.spreadsheet import Table, normalise
from grader.submissions.tree import Node, Unreadable
from grader.text import decode, printable

_ATTEMPT = re.compile(r"_attempt_(\d{4}(?:-\d\d){5})(?:_|\.txt$)")
_COLUMN = re.compile(r"(.*)\[total pts: (?!up to)([\d.,]+) ?([^\]]*)\] ?\|\d+", re.IGNORECASE)
_TOTALS = ("total", "weighted total", "overall grade")


class Blackboard(Lms):
    name = "blackboard"
    hides_teams = True
    student_columns = ("last name", "first name", "username", "student id")
    usual_key = "username"

    def recognise(self, nodes: list[Node], known: Collection[str]) -> Layout | None:
        return by_student(self.name, nodes, parse_name, _handins)

    def is_gradebook(self, header: set[str]) -> bool:
        return "username" in header and any("total pts:" in cell for cell in header)

    def columns(self, table: Table) -> list[Column]:
        # A column that shows letters or percentages would read an uploaded number as one of those.
        return [
            Column(
                index, match[1].strip(), match[2] if normalise(match[3]) in ("score", "") else ""
            )
            for index, match in enumerate(map(_COLUMN.fullmatch, table.titles))
            if match and normalise(match[1]) not in _TOTALS
        ]


def parse_name(text: str) -> Parsed | None:
    """`name` holds the title and the username together: either may contain `_`."""
    match = _ATTEMPT.search(text)
    if not match or "_" not in text[: match.start()]:
        return None
    file = text[match.end() :] if match[0].endswith("_") else None
    return Parsed(text[: match.start()], "", file, match[1])


def _longest_title(heads: list[str]) -> int:
    """The place of the last `_` up to which they are all alike, or -1."""
    place = -1
    for at, letters in enumerate(zip(*heads, strict=False)):
        if len(set(letters)) > 1:
            break
        if letters[0] == "_":
            place = at
    return place


def _handins(groups: Groups, notes: list[str]) -> list[Handin]:
    longest_title = _longest_title([head for head, _ in groups])
    handins = []
    for (head, _), every in groups.items():
        try:
            *earlier, (submitted, files) = by_time(every, _time)
        except ValueError:
            raise GraderError(
                f"{every[0][0].name} has an impossible date. Download it again."
            ) from None
        receipt = "".join(_receipt(node) for node, parsed in every if parsed.file is None)
        who = re.match(r"\s*Name: (.{0,200}) \((.{1,100})\)\r?$", receipt, re.MULTILINE)
        if who and head.endswith(f"_{who[2]}"):
            usernames = [who[2]]
        else:
            cuts = [at for at in range(longest_title + 1) if head[at] == "_"]
            usernames = [head[at + 1 :] for at in cuts or [head.index("_")]]
        keys = {"username": usernames[0]}
        if len(usernames) > 1:
            keys = {"possible_usernames": "/".join(usernames)}
            notes.append(
                f"The username in {head} was taken as {usernames[-1]}; --roster settles it."
            )
        name = printable(who[1]) if who else ""
        student = Student(as_id(usernames[-1]), name, "blackboard", keys, submitted=submitted)
        parts = _parts(files, receipt)
        attempts = [(time, _parts(some, receipt)) for time, some in earlier]
        handins.append(Handin(student, parts, problem="" if parts else NO_FILE, earlier=attempts))
    return handins


def _parts(files: Files, receipt: str) -> Parts:
    """Blackboard mangles names that have unusual characters; the receipt has the real ones."""
    pairs = re.findall(r"\tOriginal filename: (.{1,255}?)\r?\n\tFilename: (.*?)\r?\n", receipt)
    real = {stored: re.split(r"[/\\]", original)[-1] for original, stored in pairs}
    return [(stored, real.get(stored) or file) for stored, file in parts_of(files)]


def _time(stamp: str) -> datetime:
    return datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")


def _receipt(node: Node) -> str:
    try:
        return decode(node.read(100_000)).text + "\n" if node.kind == "file" else ""
    except Unreadable:
        return ""
