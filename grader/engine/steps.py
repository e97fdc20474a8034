"""From a worker to the result of one exercise: run the checks, lay the blame, and explain."""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from grader.course.course import PUBLIC_SEED
from grader.engine.course_answers import CourseAnswers
from grader.feedback import disclosure, mistakes, notes
from grader.feedback.clues import ClueFinder, Detail, Runs
from grader.feedback.evidence import describe
from grader.judge.calls.conversation import Rules
from grader.judge.calls.workers import Remote
from grader.judge.marks.blame import Blame
from grader.judge.marks.excuses import excuse
from grader.judge.marks.exhibits import run_manual
from grader.judge.marks.lending import Lender
from grader.judge.outcome import Outcome, run_check
from grader.judge.suite.checks import Check
from grader.result import Clue, ExerciseResult, Mistake, Note, Status, with_checks
from grader.sandbox.interruptions import MachineFault, OutOfTime, Stopped
from grader.submissions.questions import END

SECONDS_TO_EXPLAIN = 4  # with less left of a platform's limit, the marks go out as they are


class Steps:
    def __init__(self, remote: Remote, known: CourseAnswers, detail: Detail) -> None:
        self._remote, self._work, self._known, self._detail = remote, remote.work, known, detail
        self._checks = [check for check in known.checks if check.name not in known.broken]
        self._notes: list[Note] = []

    def load(self) -> tuple[Status, Note] | None:
        """Why no check can be run, if that is so."""
        remote = self._remote
        first = next((check for check in self._checks if not check.manual), None)
        remote.until = self._work.end_of(first.question, first.names) if first else END
        try:
            remote.connect()
        except MachineFault:
            raise
        except Stopped as stop:
            return stop.status, Note(stop.message)
        if remote.loaded.fatal:
            text, trace, _ = describe(remote.loaded.fatal, self._work)
            return "error", Note(
                f"Python cannot read this file. {text}", trace[-1] if trace else None
            )
        return None

    def with_manual_only(self, unrun: ExerciseResult) -> ExerciseResult:
        """What a person marks can be read, though the file cannot be run."""
        outcomes = [self._run(one, self._remote, Rules()) for one in self._checks if one.manual]
        blame = Blame(self._work, [], [], None)
        manual = {
            one.check.name: disclosure.check_result(
                one, None, self._work, blame, self._detail.is_final
            )
            for one in outcomes
        }
        return with_checks(unrun, (manual.get(check.name, check) for check in unrun.checks))

    def result(self, blank: ExerciseResult) -> ExerciseResult:
        outcomes = self._graded_runs()
        blame = self._inquire(outcomes)
        own = [one for one in outcomes if one.check.name not in blame.follows]
        reruns = self._reruns(own)
        named = self._mistakes(blame, outcomes)
        clues = self._clues(blame, outcomes, list(reruns.values()), named)
        marked = {
            one.check.name: disclosure.check_result(
                one, reruns.get(one.check.name), self._work, blame, self._detail.is_final
            )
            for one in outcomes
        }
        checks = [
            marked.get(check.name) or disclosure.broken_check(check, self._known.broken[check.name])
            for check in blank.checks
        ]
        shown = [reruns.get(one.check.name, one) for one in outcomes if not one.check.hidden]
        self._notes += notes.on_source(self._work, self._known.packages, self._notes)
        if not self._known.has_solutions:
            self._notes += notes.on_what_is_to_come(self._work, outcomes, self._known.released)
        explained = {one.function for one in named} | blame.not_at_fault
        return replace(
            with_checks(blank, checks),
            notes=tuple(self._notes),
            mistakes=mistakes.each_once(named),
            clues=tuple(clues),
            figures=tuple(figure for one in shown if not one.tainted for figure in one.figures),
            unrecognised=disclosure.unrecognised(own, marked, explained),
        )

    def _graded_runs(self) -> list[Outcome]:
        remote, outcomes = self._remote, []
        self._notes = notes.on_loading(remote)
        for check in self._checks:
            outcomes.append(self._run(check, remote, Rules(secret=check.hidden)))
            if self._work.exercise.is_notebook and not remote.saw_secret:
                self._notes = notes.on_loading(remote)
        return outcomes

    def _run(self, check: Check, remote: Remote, rules: Rules) -> Outcome:
        if check.manual:
            return run_manual(check, remote, self._known.seed_of(check))
        rules = rules._replace(plain=self._known.plain_names)
        outcome = run_check(check, remote, self._known.seed_of(check), rules)
        if isinstance(outcome.error, OutOfTime) and +remote.timeouts:  # their code took the time
            return replace(outcome, status="timeout")
        reason = excuse(outcome, remote)
        return replace(outcome, status="review", excuse=reason) if reason else outcome

    def _inquire(self, outcomes: Sequence[Outcome]) -> Blame:
        baseline = self._known.baseline
        with Lender(self._remote, baseline, self._run) as lender:
            return Blame(self._work, outcomes, baseline, lender if baseline else None)

    def _reruns(self, outcomes: Sequence[Outcome]) -> dict[str, Outcome]:
        """What a student may be shown comes from a fresh worker, which is given no secret."""
        remote, due = self._remote, list(filter(disclosure.needs_rerun, outcomes))
        if not due:
            return {}
        if remote.saw_secret or any(one.check.hidden for one in due):
            remote.close()
        every = [*outcomes, *self._known.baseline]
        hidden = set[str]().union(*(one.inputs for one in every if one.check.hidden))
        secret = hidden.difference(*(one.inputs for one in every if not one.check.hidden))
        rules = Rules(withheld=secret, plain=self._known.plain_names)
        reruns = {}
        for graded in due:
            if self._has_time():
                reruns[graded.check.name] = self._rerun(graded, rules)
        if self._work.exercise.is_notebook:
            self._notes += [note for note in notes.on_loading(remote) if note not in self._notes]
        return reruns

    def _rerun(self, graded: Outcome, rules: Rules) -> Outcome:
        again = run_check(graded.check, self._remote, PUBLIC_SEED, rules)
        if not graded.check.hidden or disclosure.gives_away(graded, again):
            return again
        return replace(again, smaller=self._known.shrinker.shrunk(again, self._remote, rules))

    def _mistakes(self, blame: Blame, outcomes: Sequence[Outcome]) -> list[Mistake]:
        if not (any(one.status in ("failed", "error") for one in outcomes) and self._has_time()):
            return []
        named = mistakes.diagnose(blame.own_runs, self._known.traces, self._known.truth)
        # To name the mistake in a choice would tell which option to drop.
        choices = {one.check.name for one in outcomes if one.is_wrong_choice}
        return [one for one in named if self._detail.is_final or one.check not in choices]

    def _clues(
        self,
        blame: Blame,
        outcomes: Sequence[Outcome],
        reruns: Sequence[Outcome],
        named: Sequence[Mistake],
    ) -> list[Clue]:
        explained = {one.function for one in named}
        if all(one.name in explained for one in blame.at_fault) or not self._has_time():
            return []
        finder = ClueFinder(
            self._remote,
            blame,
            Runs(outcomes, self._known.truth),
            Runs(reruns, self._known.practice_truth if reruns else {}),
            self._detail,
            lambda check, rules: self._run(check, self._remote, rules),
        )
        return finder.clues(explained, self._has_spare_time)

    def _has_time(self) -> bool:
        return time.monotonic() + SECONDS_TO_EXPLAIN < self._remote.launcher.deadline

    def _has_spare_time(self) -> bool:
        """A clue must not take the time of a later exercise's marks."""
        return self._has_time() and time.monotonic() < self._remote.fair_share
