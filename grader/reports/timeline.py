"""A student's attempts and the decisions about them, as their staff page lists them."""

from datetime import datetime
from typing import NamedTuple

from grader.gradebook import attempts
from grader.gradebook.decisions import in_force
from grader.gradebook.grade import grade, work_changed
from grader.gradebook.lateness import in_words, on_course_clock
from grader.gradebook.records import (
    Attempt,
    Choice,
    Decision,
    Drop,
    FileChoice,
    History,
    Marking,
    Penalty,
    Policy,
    Score,
)
from grader.gradebook.worth import change_since
from grader.text import counted, listed


class Event(NamedTuple):
    when: str
    what: str
    detail: str
    standing: str  # what it counts for now


class Timeline(NamedTuple):
    attempts: list[Event]
    decisions: list[Event]


def timeline(history: History, policy: Policy) -> Timeline:
    counted_for: dict[int, list[str]] = {}
    for name in policy.exercises:
        attempt = attempts.counting(history, name)
        if attempt and attempts.answer_in(history, attempt, name):
            counted_for.setdefault(attempt.number, []).append(name)
    current = set(map(id, in_force(history.decisions)))  # one that was added again has a twin
    return Timeline(
        [
            _attempt(one, counted_for.get(one.number, []), policy)
            for one in attempts.in_order(history.attempts)
        ],
        [
            _decision(one, _standing(history, one, policy) if id(one) in current else "", policy)
            for one in history.decisions
        ],
    )


def ruling_in_words(decision: Decision) -> str:
    about = listed(decision.exercises)
    match decision.ruling:
        case Score(points=points, exercise=""):
            return f"a total of {points:g} for {about}"
        case Score(points=points, check=""):
            return f"{points:g} for {about}"
        case Score(points=points, check=check):
            return f"{points:g} for {check} of {about}"
        case Marking(check=check, items=items, points=points):
            extra = "" if points is None else f" and {counted(points, 'point')}"
            return f"{counted(len(items), 'rubric item')}{extra} for {check} of {about}"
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
        changed = any(work_changed(history, decision, name) for name in decision.exercises)
    elif isinstance(marking := decision.ruling, Marking) and marking.exercise in policy.exercises:
        [exercise] = grade(history, policy, [marking.exercise]).exercises
        changed = all(
            not one.exhibit or one.exhibit.digest != marking.answer for one in exercise.checks
        )
    return "the work has changed since" if changed else "in force"


def _attempt(attempt: Attempt, counted_for: list[str], policy: Policy) -> Event:
    submitter = attempt.submitter
    when = f"first seen {_time(attempt.seen, policy)}"
    if submitter.submitted:
        when = f"handed in {_time(submitter.submitted, policy)}"
    if submitter.late:
        when += ", flagged late"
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
    if decision.through:
        origin.append(f"through their teammate {decision.through}")
    what = ruling_in_words(decision)
    return Event(
        f"{_time(decision.made, policy)}, {', '.join(origin)}",
        f"Withdrawn: {what}" if decision.withdrawn else what[0].upper() + what[1:],
        decision.comment,
        standing,
    )


def _time(time: datetime, policy: Policy) -> str:
    if time.tzinfo is None and not policy.timezone:
        return f"{time:%Y-%m-%d %H:%M}"
    return f"{on_course_clock(time, policy):%Y-%m-%d %H:%M %Z}"
