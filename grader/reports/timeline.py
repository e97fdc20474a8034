"""A student's attempts and the decisions about them, as their staff page lists them."""

from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from grader.gradebook import attempts, rubrics, waivers
from grader.gradebook.deadlines import in_course_time
from grader.gradebook.decisions import in_force
from grader.gradebook.grade import grade, is_marking_of, work_changed
from grader.gradebook.lateness import in_words
from grader.gradebook.records import (
    Attempt,
    Choice,
    Deal,
    Decision,
    Drop,
    FileChoice,
    History,
    Marking,
    Penalty,
    Policy,
    Publication,
    Query,
    Reply,
    Score,
    Waiver,
)
from grader.gradebook.term import reckoned
from grader.gradebook.worth import change_since
from grader.reports import plain
from grader.text import listed

SITTING = timedelta(minutes=10)


class Event(NamedTuple):
    when: str
    what: str
    detail: str
    standing: str  # what it counts for now


class Timeline(NamedTuple):
    attempts: list[Event]
    decisions: list[Event]


def timeline(history: History, policy: Policy) -> Timeline:
    history = reckoned(history, policy)
    counted_for: dict[int, list[str]] = {}
    for name in policy.exercises:
        attempt = attempts.counting(history, name)
        if attempt and attempts.answer_in(history, attempt, name):
            counted_for.setdefault(attempt.number, []).append(name)
    current = set(map(id, in_force(history.decisions)))  # one that was added again has a twin
    return Timeline(
        [
            _attempt(one, counted_for.get(one.number, []), history, policy)
            for one in attempts.in_order(history.attempts)
        ],
        [
            _decision(one, _standing(history, one, policy) if id(one) in current else "", policy)
            for one in _without_steps(history.decisions)
        ]
        + [_decision(one, "in force", policy) for one in waivers.of_class(history, policy)],
    )


def _without_steps(decisions: list[Decision]) -> list[Decision]:
    """The desk saves at every key. Of one marker's saves in one sitting, only the last is news."""

    def leads_to(one: Decision, later: Decision) -> bool:
        are_markings = isinstance(one.ruling, Marking) and isinstance(later.ruling, Marking)
        is_same = (one.subject, one.by, one.last_attempt) == (
            later.subject,
            later.by,
            later.last_attempt,
        )
        keeps_the_words = one.comment in later.comment
        return are_markings and is_same and keeps_the_words and later.made - one.made < SITTING

    return [one for one, later in pairwise(decisions) if not leads_to(one, later)] + decisions[-1:]


def _marking_in_words(marking: Marking, policy: Policy) -> str:
    exercise = policy.exercises.get(marking.exercise)
    question = exercise.manual.get(marking.check) if exercise else None
    if not (exercise and question):
        return f"a mark for {marking.check} of {marking.exercise}"
    [check] = [one for one in exercise.blank.checks if one.name == marking.check]
    known = (*rubrics.standard_items(check.max_score), *question.rubric)
    parts = [
        f"{plain.signed(item.points)} {item.text}{' (since removed)' if item.removed else ''}"
        for item in known
        if item.id in marking.items
    ]
    if marking.points is not None:
        parts.append(f"{plain.signed(marking.points)} further")
    given = rubrics.given(marking, question.rubric, check.max_score)
    mark = f"{given[0]:g} of {check.max_score:g}" if given else "no mark"
    return f"{mark} for {marking.check} of {marking.exercise}: {'; '.join(parts)}".rstrip(": ")


def ruling_in_words(decision: Decision) -> str:
    about = listed(decision.exercises)
    match decision.ruling:
        case Score(points=points, exercise=""):
            return f"a total of {points:g} for {about}"
        case Score(points=points, check=""):
            return f"{points:g} for {about}"
        case Score(points=points, check=check):
            return f"{points:g} for {check} of {about}"
        case Marking(check=check):
            return f"a mark by rubric for {check} of {about}"
        case Waiver(check=check, is_left_out=is_left_out):
            what = f"{check} of {about}" if check else about
            return f"leaving {what} out of the total" if is_left_out else f"full marks for {what}"
        case Query(check=check):
            return f"a request for a second look at {check} of {about}"
        case Reply(check=check):
            return f"an answer about {check} of {about}"
        case Publication():
            return f"the marks for {about} are published"
        case Deal(variant=variant):
            return f"variant {variant.number} of {about}"
        case FileChoice(file=file):
            return f"{file} is the answer to {about}"
        case Choice(attempt=number):
            return f"attempt {number} counts for {about}"
        case Penalty(share=share):
            return f"a late penalty of {share:.0%} for {about}"
        case Drop():
            return "taken out of the class"
    return f"{in_words(decision.ruling)} for {about}"


def _standing(history: History, decision: Decision, policy: Policy) -> str:
    if change := change_since(decision, policy):
        return change
    changed = False
    if isinstance(decision.ruling, Score | FileChoice):
        changed = any(work_changed(history, policy, decision, name) for name in decision.exercises)
    elif isinstance(marking := decision.ruling, Marking) and marking.exercise in policy.exercises:
        [exercise] = grade(history, policy, [marking.exercise]).exercises
        changed = not any(is_marking_of(one, history, policy, decision) for one in exercise.checks)
    return "the work has changed since" if changed else "in force"


def _attempt(attempt: Attempt, counted_for: list[str], history: History, policy: Policy) -> Event:
    submitter = attempt.submitter
    when = f"first seen {in_course_time(attempt.seen, policy)}"
    if submitter.submitted:
        when = f"handed in {in_course_time(submitter.submitted, policy)}"
    if submitter.late:
        when += ", flagged late"
    if any(number == attempt.number for number, _ in history.too_late):
        when += ", after the close"
    return Event(
        when,
        f"Attempt {attempt.number}",
        listed(attempt.files, 20) or "no files",
        f"counts for {listed(counted_for)}" if counted_for else "",
    )


def _decision(decision: Decision, standing: str, policy: Policy) -> Event:
    origin = [f"by {decision.by}"]
    if decision.source:
        origin.append(f"in {decision.source}")
    if decision.is_for_everyone:
        origin.append("for everyone")
    elif decision.through:
        origin.append(f"through their teammate {decision.through}")
    ruling = decision.ruling
    what = (
        _marking_in_words(ruling, policy)
        if isinstance(ruling, Marking)
        else ruling_in_words(decision)
    )
    return Event(
        f"{in_course_time(decision.made, policy)}, {', '.join(origin)}",
        f"Withdrawn: {what}" if decision.withdrawn else what[0].upper() + what[1:],
        decision.comment,
        standing,
    )
