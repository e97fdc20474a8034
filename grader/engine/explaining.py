"""From the marks of one exercise to its result: reruns to show, known mistakes, and clues.

None of it can change a mark.
"""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from grader.course.course import PUBLIC_SEED
from grader.engine.course_answers import CourseAnswers
from grader.feedback import disclosure, mistakes, notes, signatures
from grader.feedback.clues import ClueFinder, Detail, Runs
from grader.feedback.disclosure import Rerun
from grader.judge.calls.channel import Rules
from grader.judge.calls.workers import Workers
from grader.judge.marks.blame import Blame
from grader.judge.marks.marking import Mark, as_run
from grader.judge.outcome import Outcome, PublicOutcome
from grader.judge.running import run_check
from grader.result import Clue, ExerciseResult, Mistake, Note, with_checks

SECONDS_TO_EXPLAIN = 4  # with less left of a platform's limit, the marks go out as they are


def explain(
    blank: ExerciseResult,
    marks: Sequence[Mark],
    blame: Blame,
    workers: Workers,
    known: CourseAnswers,
    detail: Detail,
) -> ExerciseResult:
    work, outcomes = workers.work, [mark.outcome for mark in marks]
    reruns = _reruns(marks, workers, known)
    named = _mistakes(blame, known, detail) if _has_time(workers) else []
    clues = _clues(blame, reruns, named, workers, known, detail)
    results = {
        mark.result.name: disclosure.explained(
            mark, reruns.get(mark.result.name), work, blame, detail.is_final
        )
        for mark in marks
    }
    for outcome in (one for one in outcomes if one.check.name in blame.entangled):
        name = outcome.check.name
        plain = disclosure.explained(as_run(outcome), reruns.get(name), work, Blame(), False)
        results[name] = replace(results[name], as_run=plain)
    if work.exercise.pinned and known.has_solutions:
        pinned = work.exercise.pinned
        results = {name: disclosure.without_seeds(one, pinned) for name, one in results.items()}
    results |= known.broken
    shown = [
        reruns[run.check.name].outcome if run.check.name in reruns else run for run in outcomes
    ]
    public = [run for run in shown if isinstance(run, PublicOutcome) and not run.check.hidden]
    accounted_for = {mistake.function for mistake in named} | blame.not_at_fault
    return replace(
        with_checks(blank, (results[check.name] for check in blank.checks)),
        notes=tuple(_notes(outcomes, workers, known)),
        mistakes=mistakes.each_once(named),
        clues=tuple(clues),
        figures=tuple(figure for run in public for figure in run.figures),
        unrecognised=disclosure.unrecognised(outcomes, results, accounted_for),
        wrong_answers=signatures.of_wrong_answers(outcomes, accounted_for)
        if detail.is_final
        else {},
    )


def _reruns(marks: Sequence[Mark], workers: Workers, known: CourseAnswers) -> dict[str, Rerun]:
    """On the public seed, and stopping short of any input that only hidden checks have."""
    plain = (mark if mark.outcome.check.hidden else as_run(mark.outcome) for mark in marks)
    due = [mark.outcome for mark in plain if disclosure.needs_rerun(mark)]
    if not due:
        return {}
    every = [*(mark.outcome for mark in marks), *known.baseline.outcomes]
    hidden = {given for run in every if run.check.hidden for given in run.inputs}
    public = {given for run in every if not run.check.hidden for given in run.inputs}
    reruns = {}
    for graded in (graded for graded in due if _has_time(workers)):
        rules = Rules("public", graded.until, hidden - public, known.baseline.plain_names)
        again = run_check(graded.check, workers, PUBLIC_SEED, rules)
        if isinstance(again, PublicOutcome):  # it is not if the check has replaced the data
            may_shrink = graded.check.hidden and not disclosure.gives_away(graded, again)
            smaller = known.shrinker.shrunk(again, workers, rules) if may_shrink else None
            reruns[graded.check.name] = Rerun(again, smaller)
    return reruns


def _mistakes(blame: Blame, known: CourseAnswers, detail: Detail) -> list[Mistake]:
    if not any(outcome.status in ("failed", "error") for outcome in blame.outcomes):
        return []
    runs = (*blame.outcomes, *blame.retried.values())
    traces = known.traces_for([run for run in runs if run.status not in ("passed", "missing")])
    named = mistakes.diagnose(blame.own_runs, traces, known.baseline.truth)
    # To name the mistake in a choice would tell which option to drop.
    choices = {outcome.check.name for outcome in blame.outcomes if outcome.is_wrong_choice}
    named = [replace(mistake, is_final=mistake.check in choices) for mistake in named]
    return [mistake for mistake in named if detail.is_final or not mistake.is_final]


def _clues(
    blame: Blame,
    reruns: dict[str, Rerun],
    named: Sequence[Mistake],
    workers: Workers,
    known: CourseAnswers,
    detail: Detail,
) -> list[Clue]:
    explained = {mistake.function for mistake in named}
    if all(answer.name in explained for answer in blame.at_fault) or not _has_time(workers):
        return []
    graded = Runs(blame.outcomes, known.baseline.truth)
    practice = Runs(
        [run.outcome for run in reruns.values()], known.practice_truth if reruns else {}
    )
    finder = ClueFinder(workers, blame, graded, practice, detail, known.marker.run)
    # A clue must not take the time of a later exercise's marks.
    return finder.clues(
        explained, lambda: _has_time(workers) and time.monotonic() < workers.fair_share
    )


def _notes(outcomes: Sequence[Outcome], workers: Workers, known: CourseAnswers) -> list[Note]:
    work = workers.work
    found = notes.on_loading(workers.public_loading, work)
    found += notes.on_imports(work, found)
    if not known.has_solutions:
        seen = {name for run in outcomes if workers.source.runs_the_file for name in run.names}
        found += notes.on_unseen_bans(work, seen)
        found += notes.on_what_is_to_come(work, outcomes, known.released)
    return found


def _has_time(workers: Workers) -> bool:
    return time.monotonic() + SECONDS_TO_EXPLAIN < workers.source.deadline
