"""What a marker does, as decisions. Each is made under the gradebook's lock, or not at all."""

import secrets
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.desk.entries import Entry, Review
from grader.desk.holds import Move
from grader.desk.questions import Group, Member, Question, Saved
from grader.desk.register import Register
from grader.digest import digest
from grader.errors import GraderError
from grader.gradebook import bounds, rubrics
from grader.gradebook.attempts import first_handed_in, team, worked_for
from grader.gradebook.database import Gradebook
from grader.gradebook.deadlines import due_under
from grader.gradebook.deciding import new_decision, teammates
from grader.gradebook.decisions import in_force, standing
from grader.gradebook.grade import grade
from grader.gradebook.overrides import read_extension
from grader.gradebook.records import (
    Decision,
    Extension,
    FileChoice,
    History,
    Marking,
    Policy,
    Reply,
    RubricChange,
    Score,
)
from grader.reports.plain import signed
from grader.result import ExerciseResult, Points, RubricItem, total
from grader.spreadsheet import parse_number

Text = Annotated[str, Meta(max_length=10_000)]


class Clash(GraderError):
    """Someone else has changed what the marker was looking at."""

    def __init__(self, message: str, theirs: Saved | None = None) -> None:
        super().__init__(message)
        self.theirs = theirs


class Form(Struct, frozen=True, kw_only=True):
    """What the page sends. Each action reads the fields that it needs."""

    by: Annotated[str, Meta(max_length=100)]
    seen: str = ""  # the version of what the marker had before them
    items: tuple[str, ...] = ()
    restored: tuple[str, ...] = ()  # removed items that an undo gives back to the answer
    points: Text = ""
    is_apart: bool = False  # they are a mark that staff set, as an undo may bring back
    comment: Text = ""
    id: str = ""  # of a rubric item
    text: Text = ""
    exercise: str = ""
    check: str = ""
    out_of: Text = ""  # what the page said that either is worth
    exercises: str = ""  # with spaces between, and after a slash any assignment that is meant
    extra: bool = False
    alone: bool = False  # not for their team
    remove: bool = False
    students: tuple[str, ...] = ()  # each an id and the version of their record, with a space
    page: Annotated[str, Meta(max_length=100)] = ""  # tells one open page from another
    move: Move = "to"
    answer: str = ""  # the digest of the one that the move starts from

    @property
    def names(self) -> list[str]:
        return self.exercises.partition("/")[0].split()

    @property
    def assignment(self) -> str:
        return self.exercises.partition("/")[2]

    @property
    def marker(self) -> str:
        return " ".join(self.by.split())


def mark(
    gradebook: Gradebook, register: Register, question: Question, group: Group, form: Form
) -> None:
    if form.seen != group.version:
        raise Clash(_news(group, form), question.saved(group))
    items = tuple(item.id for item in question.items if item.id in form.items)
    if len(items) < len(set(form.items)):
        raise GraderError("A rubric item has been removed meanwhile. Give the mark again.")
    saved = question.saved(group)
    if saved.apart and not (items or form.points.strip()):
        raise GraderError("That would leave no mark in place of the one that staff set. Give one.")
    new_items = set(items) - set(group.marking.items if group.marking else ())
    is_marked_again = bool(new_items) or form.points != saved.given.points
    # The marker cannot see a removed item, which counts again if its removal is undone.
    unseen = form.restored if is_marked_again or form.restored else saved.given.removed
    items += question.unseen_in(unseen)
    points = _points(form.points, question.check.max_score) if form.points.strip() else None
    marking = Marking(question.exercise, question.check.name, group.digest, items, points)
    is_as_set = form.is_apart or (saved.given.is_apart and form.points == saved.given.points)
    is_only_a_comment = is_as_set and not items
    form = replace(form, comment=group.for_all(form.comment))
    made = []
    for entry, answer in group.members:
        history = gradebook.history_without_verdicts(entry.person)
        own, comment = group.comment_for(answer, form.comment)
        ruling: Score | Marking = replace(marking, own_comment=own, place=answer.place)
        if is_only_a_comment and points is not None:  # the mark stays one that an item replaces
            ruling = Score(points, question.exercise, question.check.name)
        new = new_decision(ruling, [question.exercise], history, marker_of(form), comment)
        gradebook.add_decision(history, new)
        made.append((answer, new))
    left_out = group.overruled if len(made) < len(group.everyone) else []
    for member in left_out:
        _keep_in_step(gradebook, member, marking, form)
    if left_out or is_only_a_comment:
        gradebook.commit()
        register.catch_up(gradebook)
    else:
        register.commit_markings(gradebook, made)


def _news(group: Group, form: Form) -> str:
    each_alone = (group._replace(everyone=[one]).version for one in group.everyone)
    if not group.is_alone and form.seen in each_alone:
        return (
            "Another student has given the same answer meanwhile, and would get this comment too."
        )
    if not any(answer.decisions for _, answer in group.everyone):
        return f"The course or this answer has changed meanwhile. It is out of {group.most:g}."
    return f"{group.latest.by if group.latest else 'Someone'} has marked this answer meanwhile."


def _keep_in_step(gradebook: Gradebook, member: Member, marking: Marking, form: Form) -> None:
    """Under a mark that staff set, the group's old one must not wait to come back."""
    entry, answer = member
    history = gradebook.history_without_verdicts(entry.person)
    marking = replace(marking, place=answer.place)
    new = new_decision(marking, [marking.exercise], history, marker_of(form), form.comment)
    for old in standing(history.decisions):
        is_same = old.ruling == marking and old.comment == new.comment
        if isinstance(old.ruling, Marking) and old.subject == new.subject and not is_same:
            # A new marking would replace a mark for this very check, so then it is only withdrawn.
            gradebook.add_decision(history, replace(new, withdrawn=answer.set_score is not None))


def change_rubric(gradebook: Gradebook, question: Question, form: Form) -> Form:
    """Returns the form that would undo it."""
    old = next((item for item in question.asked.rubric if item.id == form.id), None)
    if form.id and old is None:
        raise GraderError("The course no longer has this item.")
    if old and form.seen != digest(old):
        now = "removed" if old.removed else f"changed to “{signed(old.points)} {old.text}”"
        raise Clash(f"This item has been {now} meanwhile. To replace that, save again.")
    text = " ".join(form.text.split())
    if old and form.remove:
        item = replace(old, removed=True)
    elif not text:
        raise GraderError("Say what the item is for.")
    else:
        points = _points(form.points, question.check.max_score)
        if old and round(old.points, 4) == points:  # as the form has shown them
            points = old.points
        # If the reply is lost and the marker adds it again, it is still one item.
        twins = (one for one in question.asked.rubric if one == RubricItem(one.id, text, points))
        old = old or next(twins, None)
        item = RubricItem(old.id if old else secrets.token_hex(6), text, points)
    gradebook.add_rubric_change(
        RubricChange(
            exercise=question.exercise,
            check=question.check.name,
            item=item,
            of_course=rubrics.item_of(gradebook.state(Policy), *question.key, item.id),
            by=marker_of(form),
            made=datetime.now(timezone.utc),
        )
    )
    gradebook.commit()
    before = old or replace(item, removed=True)
    return replace(
        form,
        id=item.id,
        seen=digest(item),
        text=before.text,
        points=f"{before.points:g}",
        remove=before.removed,
    )


def version_of(history: History) -> str:
    return f"{len(history.attempts)}.{len(history.decisions)}"


def decide(gradebook: Gradebook, register: Register, entry: Entry, kind: str, form: Form) -> None:
    """Set a score, extend, choose a file or answer a student, or withdraw such a decision."""
    history = gradebook.history(entry.person)
    if form.seen != version_of(history):
        raise Clash("This student's record has changed meanwhile. Look again, and then save.")
    names = form.names or [form.exercise]
    if not set(names) <= register.policy.exercises.keys():
        raise GraderError("The results hold no such exercise.")
    if form.out_of and not form.remove:
        _require_same_worth(history, register.policy, form)
    try:
        ruling = _ruling(register, names, kind, form)
    except ValueError as error:
        raise GraderError(str(error)[0].upper() + str(error)[1:]) from None
    comment = "" if form.remove else form.comment.strip()
    made = new_decision(ruling, names, history, marker_of(form), comment)
    assignment = register.policy.assignment_of(names, form.assignment or worked_for(history, names))
    made = replace(made, withdrawn=form.remove, assignment=assignment, is_for_one=form.alone)
    in_teams = (other.person for other in register.entries.values() if other.teams)
    everyone = map(gradebook.history_without_verdicts, in_teams)
    is_shared = not (form.alone or kind == "reply")
    mates = shared_with(history, made, everyone, register.policy) if is_shared else []
    if not add(gradebook, history, made):
        is_a_row = any(old.overlaps(made) and old.source for old in in_force(history.decisions))
        remedy = " It stands in an overrides file: remove its row there." if is_a_row else ""
        raise GraderError(f"The desk has no such decision to withdraw.{remedy}")
    for mate in mates:
        through = entry.person.student.id
        add(gradebook, mate, replace(made, last_attempt=len(mate.attempts), through=through))
    gradebook.commit()


def _require_same_worth(history: History, policy: Policy, form: Form) -> None:
    [exercise] = grade(history, policy, [form.exercise]).exercises
    checks = {check.name: check.max_score for check in exercise.checks}
    most = checks.get(form.check, exercise.max_score)
    if form.out_of != str(float(most)):
        raise Clash(f"It is out of {most:g} now. Look again, and then save.")


def shared_with(
    history: History, made: Decision, everyone: Iterable[History], policy: Policy
) -> list[History]:
    """The teammates whom it reaches. They hand in together, so none may be left with less time."""
    if made.withdrawn or not isinstance(made.ruling, Extension):
        return teammates(history, made, everyone)
    others = [other for other in everyone if other.person != history.person]
    reached = teammates(history, made, others)
    exercise = first_handed_in(history, made.exercises)
    own_team = team(history, exercise)
    for other in (other for other in others if own_team and other not in reached):
        own = [
            old for old in in_force(other.decisions) if old.overlaps(made) and not old.is_for_one
        ]
        is_shorter = any(due_under(old, policy) < due_under(made, policy) for old in own)
        if is_shorter and team(other, exercise) == own_team:
            raise GraderError(
                f"Their teammate {other.person.student.id} has a shorter extension of their own, "
                "and would be late. Grant this one to that student, or withdraw theirs first."
            )
    return reached


def settle(gradebook: Gradebook, register: Register, review: Review, form: Form) -> None:
    """For all the students named, or for none. `points` is the per cent that each check earns."""
    if not form.students:
        raise GraderError("Tick at least one student.")
    for id, _, seen in (one.rpartition(" ") for one in form.students):
        entry = register.with_id(id)
        history = gradebook.history(entry.person) if entry and review in entry.reviews else None
        if history is None or seen != version_of(history):
            raise Clash(f"The record of {id} has changed meanwhile. Look again, and then save.")
        [exercise] = grade(history, register.policy, [review.exercise]).exercises
        for score in _settled(exercise, review, form, id):
            made = new_decision(
                score, [review.exercise], history, marker_of(form), form.comment.strip()
            )
            gradebook.add_decision(history, made)
    gradebook.commit()


def _settled(exercise: ExerciseResult, review: Review, form: Form, id: str) -> list[Score]:
    if not review.checks:
        if any(check.is_open for check in exercise.checks):  # they would count as 0
            raise GraderError(f"{id} has checks that are yet to be marked. Mark those first.")
        return [Score(exercise.score, exercise.name)]
    share = _points(form.points.strip().removesuffix("%"), 100) / 100
    if share < 0:
        raise GraderError("The share must lie between 0 and 100 per cent.")
    checks = (check for check in exercise.checks if check.name in review.checks)
    return [Score(total([share * one.max_score]), exercise.name, one.name) for one in checks]


def add(gradebook: Gradebook, history: History, new: Decision) -> bool:
    """False for a withdrawal where the desk has decided nothing to withdraw."""
    if not new.withdrawn:
        gradebook.add_decision(history, new)
        return True
    # A mark by rubric has the same subject as a score, and is not withdrawn with it.
    alike = [old for old in standing(history.decisions) if type(old.ruling) is type(new.ruling)]
    earlier = [old for old in alike if old.overlaps(new) and not old.source]
    if not any(old in earlier for old in in_force(history.decisions)):
        return False
    for old in earlier:
        gradebook.add_decision(history, replace(new, ruling=old.ruling))
    return True


def _ruling(
    register: Register, names: Sequence[str], kind: str, form: Form
) -> Score | Extension | FileChoice | Reply:
    policy = register.policy
    if kind == "file":
        return FileChoice(form.text)
    if kind == "reply":
        if not form.comment.strip():
            raise GraderError("Write your answer to the student.")
        return Reply(form.exercise, form.check)
    if kind == "extension":
        return extension_of(form, policy)
    points = 0 if form.remove else total([parse_number(form.points)])
    score = Score(points, form.exercise, form.check)
    bounds.check_score(score, names, policy, extra=form.extra)
    return score


def extension_of(form: Form, policy: Policy) -> Extension:
    """Raises ValueError."""
    extension = Extension() if form.remove else read_extension(form.text.strip())
    bounds.check_extension(extension, form.names, policy)
    return replace(extension, assignment=policy.assignment_of(form.names, form.assignment))


def _points(text: str, most: Points) -> Points:
    try:
        points = total([parse_number(text)])
    except ValueError as error:
        raise GraderError(str(error)) from None
    if abs(points) > most:
        raise GraderError(f"The points must lie between {-most:g} and {most:g}.")
    return points


def marker_of(form: Form) -> str:
    if not form.marker:
        raise GraderError("Write your name at the top of the page first.")
    return form.marker
