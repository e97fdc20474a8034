"""Grading a class: a download goes into the gradebook, is judged, and comes out as views."""

import time
from collections.abc import Callable, Generator
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from grader.batch import dealing, fingerprint, marking, remarks
from grader.batch.pool import Lost
from grader.batch.recording import Request, record
from grader.batch.trace_folder import TraceFolder
from grader.batch.views import Views
from grader.engine import Judge
from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import is_dropped
from grader.gradebook.grade import grade
from grader.gradebook.records import History, Person
from grader.gradebook.state import LastRun, Shown
from grader.reports.classroom import Summary

COMMIT_SECONDS = 1  # the most judging that a kill can waste


class Graded(Struct, frozen=True):
    summary: Summary
    notes: list[str]
    anew: int
    moved: dict[str, tuple[float, float]]


def grade_class(
    judge: Judge,
    gradebook: Gradebook,
    request: Request,
    spread: marking.Spread,
    advance: Callable[[int], None],
) -> Graded:
    """`advance` hears the number of students to judge, as each one is done."""
    selected = tuple(one.name for one in judge.exercises)
    fingerprints = fingerprint.of_marking(judge.course, judge.course.exercises)
    judge.trace_cache = TraceFolder(request.results, fingerprints)
    was_finished = gradebook.state(LastRun).finished
    policy, intake = record(judge, gradebook, request, fingerprints)
    gradebook.commit()
    last = gradebook.state(Shown)
    # After a run that was cut short, any view may be half-way between two states.
    views = Views(request.results, last.digests if was_finished else {})

    people = [one.person for one in intake.histories.values() if not is_dropped(one)]
    for who in last.totals.keys() - {person.student.id for person in people}:
        views.remove(who)
    asked = [one for one in people if not request.only or one.student.id in intake.named]
    graded = {name: fingerprints[name] for name in selected}
    mixed = dealing.mixed_teams(list(intake.histories.values()), selected)
    jobs = marking.Jobs(gradebook, graded, bool(request.only), policy, mixed)
    due = list(filter(jobs.is_due, asked))
    with closing(_judge(judge, jobs, due, spread)) as histories:
        for history in histories:
            views.show(grade(history, policy), history, policy)
            advance(len(due))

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
    gradebook.keep_state(replace(gradebook.state(LastRun), finished=True))
    gradebook.commit()
    return Graded(summary, notes, len(due), moved)


def _judge(
    judge: Judge, jobs: marking.Jobs, due: list[Person], spread: marking.Spread
) -> Generator[History, None, None]:
    """Find and keep the verdicts that these students lack. Yields each one's, as they come."""
    gradebook = jobs.gradebook
    waiting: list[tuple[Person, marking.Verdicts]] = []
    committed = time.monotonic()
    try:
        for person, verdicts in spread(judge, due, jobs.with_files):
            if isinstance(verdicts, Lost):
                verdicts = marking.give_up(judge, jobs.of(person), verdicts.cause)
            waiting.append((person, verdicts))
            if time.monotonic() - committed > COMMIT_SECONDS:
                _keep(waiting, gradebook)
                committed = time.monotonic()
            history = gradebook.history(person)
            history.verdicts.update(verdicts)
            yield history
    finally:
        _keep(waiting, gradebook)


def _keep(waiting: list[tuple[Person, marking.Verdicts]], gradebook: Gradebook) -> None:
    """In one short transaction, so that a marker's save never waits for a slow submission."""
    for person, verdicts in waiting:
        gradebook.keep_verdicts(person, verdicts)
    gradebook.commit()
    waiting.clear()
