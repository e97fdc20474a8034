"""Grading a class: a download goes into the gradebook, is judged, and comes out as views."""

import time
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from grader.batch import fingerprint, marking, remarks
from grader.batch.pool import Lost, in_parallel
from grader.batch.recording import Request, record
from grader.batch.views import Views
from grader.engine import Judge
from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import is_dropped
from grader.gradebook.folder import Memory, Shown
from grader.gradebook.grade import grade
from grader.gradebook.records import Person, Policy
from grader.reports.classroom import Summary

MANY = 10  # students to judge, among whom most exercises will meet a wrong answer
COMMIT_SECONDS = 1  # the most judging that a kill can waste


class Graded(Struct, frozen=True):
    summary: Summary
    notes: list[str]
    anew: int
    moved: dict[str, tuple[float, float]]


def grade_class(
    judge: Judge, gradebook: Gradebook, request: Request, advance: Callable[[int], None]
) -> Graded:
    """`advance` hears the number of students to judge, as each one is done."""
    selected = tuple(one.name for one in judge.exercises)
    fingerprints = fingerprint.of_marking(judge.course, judge.course.exercises)
    last = gradebook.state(Shown)
    # After a run that was cut short, any view may be half-way between two states.
    views = Views(request.results, last.digests if gradebook.state(Memory).finished else {})
    policy, intake = record(judge, gradebook, request, fingerprints)
    gradebook.commit()

    people = [one.person for one in intake.histories.values() if not is_dropped(one)]
    for who in last.totals.keys() - {person.student.id for person in people}:
        views.remove(who)
    due = [one for one in people if not request.only or one.student.id in intake.named]
    graded = {name: fingerprints[name] for name in selected}
    anew = _judge(judge, gradebook, due, graded, policy, views, request, advance)

    policy = gradebook.policy()  # a marker may have changed a rubric meanwhile
    summary, about_class = Summary(), remarks.AboutClass(policy, selected)
    moved = {}
    # A second assignment adds to every total, which is no mark that moved.
    before = [name for name in last.exercises if name in policy.exercises]
    for person in people:
        history, who = gradebook.history(person), person.student.id
        result = grade(history, policy)
        views.show(result, history, policy)
        summary.add(result)
        about_class.add(history)
        now = (
            result.score
            if before == list(policy.exercises)
            else grade(history, policy, before).score
        )
        if last.totals.get(who, now) != now:
            moved[who] = (last.totals[who], now)
    notes = intake.notes + about_class.notes(summary, fingerprints)
    gradebook.keep_state(views.show_class(summary, notes))
    gradebook.keep_state(replace(gradebook.state(Memory), finished=True))
    gradebook.commit()
    return Graded(summary, notes, anew, moved)


def _judge(
    judge: Judge,
    gradebook: Gradebook,
    people: list[Person],
    fingerprints: dict[str, str],
    policy: Policy,
    views: Views,
    request: Request,
    advance: Callable[[int], None],
) -> int:
    """Find the verdicts that these students lack. Returns how many lacked any."""

    def job(person: Person) -> marking.Job:
        return marking.job_for(gradebook.history(person), fingerprints, afresh=bool(request.only))

    def loaded(person: Person) -> marking.Job:
        plain = job(person)
        own = [one for one in plain.history.attempts if fingerprints.keys() & set(one.exercises)]
        return replace(plain, uploads={one.number: gradebook.upload(one.upload) for one in own})

    due = [person for person in people if (one := job(person)).unread or one.unjudged]
    if judge.launcher.forks and len(due) >= MANY:
        marking.prepare(judge, loaded(due[-1]))
    waiting: list[tuple[Person, marking.Verdicts]] = []
    committed = time.monotonic()
    for person, verdicts in in_parallel(judge, marking.mark, due, request.jobs, loaded):
        if isinstance(verdicts, Lost):
            verdicts = marking.give_up(judge, job(person), verdicts.cause)
        waiting.append((person, verdicts))
        if time.monotonic() - committed > COMMIT_SECONDS:
            _keep(waiting, gradebook)
            committed = time.monotonic()
        history = gradebook.history(person)
        history.verdicts.update(verdicts)
        views.show(grade(history, policy), history, policy)
        advance(len(due))
    _keep(waiting, gradebook)
    return len(due)


def _keep(waiting: list[tuple[Person, marking.Verdicts]], gradebook: Gradebook) -> None:
    """In one short transaction, so that a marker's save never waits for a slow submission."""
    for person, verdicts in waiting:
        gradebook.keep_verdicts(person, verdicts)
    gradebook.commit()
    waiting.clear()
