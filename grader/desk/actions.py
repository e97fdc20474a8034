"""What a marker does, as decisions. Each is made under the gradebook's lock, or not at all."""

import secrets
from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.desk.register import Entry, Group, Question, Register
from grader.digest import digest
from grader.errors import GraderError
from grader.gradebook import bounds
from grader.gradebook.database import Gradebook
from grader.gradebook.deciding import new_decision, teammates
from grader.gradebook.decisions import in_force
from grader.gradebook.overrides import read_extension
from grader.gradebook.records import (
    Decision,
    Extension,
    FileChoice,
    History,
    Marking,
    RubricChange,
    Score,
)
from grader.result import Points, RubricItem, total
from grader.spreadsheet import parse_number

Text = Annotated[str, Meta(max_length=10_000)]


class Clash(GraderError):
    """Someone else has changed what the marker was looking at."""


class Form(Struct, frozen=True, kw_only=True):
    """What the page sends. Each action reads the fields that it needs."""

    by: Annotated[str, Meta(max_length=100)]
    seen: str  # the version of what the marker had before them
    items: tuple[str, ...] = ()
    points: Text = ""
    comment: Text = ""
    id: str = ""  # of a rubric item
    text: Text = ""
    exercise: str = ""
    check: str = ""
    exercises: str = ""  # with spaces between
    extra: bool = False
    alone: bool = False  # not for their team
    remove: bool = False


def mark(
    gradebook: Gradebook, register: Register, question: Question, group: Group, form: Form
) -> None:
    if form.seen != group.version:
        who = group.latest.by if group.latest else "Someone"
        raise Clash(f"{who} has marked this answer meanwhile. Yours was not saved: this is theirs.")
    items = tuple(item.id for item in question.items if item.id in form.items)
    if len(items) < len(set(form.items)):
        raise Clash("A rubric item has been removed meanwhile. Your mark was not saved.")
    points = _points(form.points, question.check.max_score) if form.points.strip() else None
    marking = Marking(question.exercise, question.check.name, group.digest, items, points)
    made = []
    for entry, answer in group.members:
        history = gradebook.history_without_verdicts(entry.person)
        new = new_decision(
            marking, [question.exercise], history, _marker(form), form.comment.strip()
        )
        gradebook.add_decision(history, new)
        made.append((answer, new))
    register.commit_markings(gradebook, made)


def change_rubric(gradebook: Gradebook, question: Question, form: Form) -> None:
    old = next((item for item in question.asked.rubric if item.id == form.id), None)
    if form.id and (old is None or form.seen != digest(old)):
        raise Clash("This item has been changed meanwhile. Yours was not saved: this is theirs.")
    text = " ".join(form.text.split())
    if old and form.remove:
        item = replace(old, removed=True)
    elif not text:
        raise GraderError("Say what the item is for.")
    else:
        points = _points(form.points, question.check.max_score)
        item = RubricItem(form.id or secrets.token_hex(6), text, points)
    gradebook.add_rubric_change(
        RubricChange(
            exercise=question.exercise,
            check=question.check.name,
            item=item,
            by=_marker(form),
            made=datetime.now(timezone.utc),
        )
    )
    gradebook.commit()


def version_of(history: History) -> str:
    return f"{len(history.attempts)}.{len(history.decisions)}"


def decide(gradebook: Gradebook, register: Register, entry: Entry, kind: str, form: Form) -> None:
    """Set a score, grant an extension or choose a file, or withdraw such a decision."""
    history = gradebook.history(entry.person)
    if form.seen != version_of(history):
        raise Clash("This student's record has changed meanwhile. Look again, and then save.")
    names = form.exercises.split() or [form.exercise]
    if not set(names) <= register.policy.exercises.keys():
        raise GraderError("The results hold no such exercise.")
    try:
        ruling = _ruling(register, names, kind, form)
    except ValueError as error:
        raise GraderError(str(error)[0].upper() + str(error)[1:]) from None
    comment = "" if form.remove else form.comment.strip()
    made = new_decision(ruling, names, history, _marker(form), comment)
    made = replace(made, withdrawn=form.remove)
    in_teams = (other.person for other in register.entries.values() if other.teams)
    everyone = map(gradebook.history_without_verdicts, in_teams)
    mates = [] if form.alone else teammates(history, made, everyone)
    if not _add(gradebook, history, made):
        raise GraderError("That stands in an overrides file. Remove its row there.")
    for mate in mates:
        through = entry.person.student.id
        _add(gradebook, mate, replace(made, last_attempt=len(mate.attempts), through=through))
    gradebook.commit()


def _add(gradebook: Gradebook, history: History, new: Decision) -> bool:
    """False for a withdrawal where the desk has decided nothing to withdraw."""
    if new.withdrawn:
        own = [old for old in in_force(history.decisions) if not old.source]
        earlier = [old for old in own if old.subject == new.subject]
        if not earlier:
            return False
        new = replace(new, ruling=earlier[0].ruling)
    gradebook.add_decision(history, new)
    return True


def _ruling(
    register: Register, names: Sequence[str], kind: str, form: Form
) -> Score | Extension | FileChoice:
    policy = register.policy
    if kind == "file":
        return FileChoice(form.text)
    if kind == "extension":
        extension = Extension() if form.remove else read_extension(form.text.strip())
        bounds.check_extension(extension, names, policy)
        return extension
    points = 0 if form.remove else total([parse_number(form.points)])
    score = Score(points, form.exercise, form.check)
    bounds.check_score(score, names, policy, extra=form.extra)
    return score


def _points(text: str, most: Points) -> Points:
    try:
        points = total([parse_number(text)])
    except ValueError as error:
        raise GraderError(str(error)) from None
    if abs(points) > most:
        raise GraderError(f"The points must lie between {-most:g} and {most:g}.")
    return points


def _marker(form: Form) -> str:
    if not form.by.strip():
        raise GraderError("Write your name at the top of the page first.")
    return " ".join(form.by.split())
