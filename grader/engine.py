"""The one path by which every command turns a submission into a result."""

import copy
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.course import answers
from grader.course.course import PUBLIC_SEED, Course
from grader.course.exercise import Exercise, read_source
from grader.errors import GraderError
from grader.feedback import disclosure, mistakes
from grader.feedback.evidence import describe, evidence_of
from grader.judge import guard
from grader.judge.checks import Check, collect
from grader.judge.conversation import Rules
from grader.judge.excuses import excuse
from grader.judge.outcome import Outcome, run_check
from grader.judge.remote import Remote
from grader.judge.work import Work
from grader.result import (
    CheckResult,
    Evidence,
    ExerciseResult,
    Note,
    Result,
    Status,
    summed,
    with_checks,
)
from grader.sandbox.interruptions import MachineFault, OutOfTime, Stopped
from grader.sandbox.launcher import Launcher
from grader.submissions.notebook import from_source
from grader.submissions.questions import END
from grader.submissions.submission import Submission

ATTEMPTS = 3
SECONDS_TO_EXPLAIN = 4  # with less left of a platform's limit, the marks go out as they are


class Judge:
    def __init__(self, course: Course, exercises: Sequence[Exercise], launcher: Launcher) -> None:
        self.course, self.exercises, self.launcher = course, exercises, launcher
        self.seed = course.seed
        self.checks = collect(exercises, self.seed, hidden=course.has_solutions)
        self.protections: tuple[str, ...] = ()
        self._baselines: dict[str, list[Outcome]] = {}
        self._traces: dict[str, list[mistakes.MistakeTrace]] = {}

    def reseeded(self, seed: str) -> "Judge":
        """The same checks, as a course with another seed would run them."""
        other = copy.copy(self)
        other.seed, other._baselines, other._traces = seed, {}, {}
        return other

    def grade(self, submission: Submission) -> Result:
        return self.result(submission, list(self.grade_each(submission, self.exercises)))

    def grade_each(
        self, submission: Submission, exercises: Sequence[Exercise]
    ) -> Iterator[ExerciseResult]:
        with self.launcher.staged(submission) as stage:
            for done, exercise in enumerate(exercises):
                now = time.monotonic()
                fair_share = now + (self.launcher.deadline - now) / (len(exercises) - done)
                yield self._grade(Work(exercise, submission, stage), fair_share)

    def result(self, submission: Submission, exercises: Sequence[ExerciseResult]) -> Result:
        return summed(
            Result(
                score=0,
                max_score=0,
                exercises=tuple(exercises),
                course=self.course.title,
                problem=submission.problem,
                notes=submission.notes.get("", ()),
                public_only=not self.course.has_solutions,
                protections=self.protections,
            )
        )

    def unmarked(self, exercise: Exercise, status: Status, *notes: Note) -> ExerciseResult:
        """The same status for every check, none of which was run."""
        checks = [disclosure.bare_result(check, status) for check in self.checks[exercise.name]]
        return with_checks(
            ExerciseResult(exercise.name, exercise.title, 0, 0, (), notes=notes), checks
        )

    def run_source(
        self,
        exercise: Exercise,
        source: str,
        seed: str = "",
        *,
        bans: bool = False,
        chance: str = "",
    ) -> Iterator[Outcome]:
        """Run the checks on an answer from the course's own files, for as long as is asked."""
        submission = from_source(exercise.name, source)
        with (
            guard.memory_limit(),
            self.launcher.staged(submission) as stage,
            Remote(self.launcher, Work(exercise, submission, stage, bans)) as remote,
        ):
            for check in self.checks[exercise.name]:
                if not check.manual:
                    yield run_check(check, remote, self._seed_of(check, seed), chance=chance)

    def baseline(self, exercise: Exercise) -> list[Outcome]:
        """The reference's own run, through a real worker. A handout has none."""
        if exercise.name not in self._baselines and self.course.has_solutions:
            if not exercise.reference.exists():
                raise GraderError(f"{exercise.reference} is missing. Every exercise needs one.")
            source = read_source(exercise.reference)
            self._baselines[exercise.name] = list(self.run_source(exercise, source))
        return self._baselines.get(exercise.name, [])

    def broken(self, exercise: Exercise) -> dict[str, Evidence | None]:
        """The checks that the reference itself does not pass, and why. They mark nobody."""
        work = Work(exercise, Submission({}), Path())
        failed = [one for one in self.baseline(exercise) if one.status != "passed"]
        return {one.check.name: evidence_of(one, work) for one in failed}

    def traces(self, exercise: Exercise) -> list[mistakes.MistakeTrace]:
        """What the known mistakes do, found out when a student first gets something wrong."""
        if exercise.name not in self._traces:
            found = []
            for path in exercise.mistakes if self.course.has_solutions else ():
                run = list(self.run_source(exercise, answers.overlay(exercise, path)))
                about = (path.stem, answers.message(path), answers.defined(path))
                found += mistakes.traces_of(*about, run, self.baseline(exercise))
            if not self.course.has_solutions and exercise.released_mistakes.exists():
                data = exercise.released_mistakes.read_bytes()
                found = msgspec.json.decode(data, type=mistakes.Released).traces
            self._traces[exercise.name] = found
        return self._traces[exercise.name]

    def _seed_of(self, check: Check, seed: str = "") -> str:
        return (seed or self.seed) if check.hidden else PUBLIC_SEED

    def _grade(self, work: Work, fair_share: float) -> ExerciseResult:
        exercise, submission = work.exercise, work.submission
        notes = submission.notes.get(exercise.name, ())
        if reason := submission.undecided.get(exercise.name):
            return self.unmarked(exercise, "review", Note(reason), *notes)
        if (file := submission.files.get(f"{exercise.name}.py")) is None:
            absent = (
                () if submission.problem else (Note(f"No {exercise.stub.name} was handed in."),)
            )
            return self.unmarked(exercise, "missing", *absent, *notes)
        for _ in range(ATTEMPTS):
            try:
                with guard.memory_limit(), Remote(self.launcher, work) as remote:
                    remote.fair_share = fair_share
                    result = self.mark(remote)
                break
            except MachineFault as fault:
                result = self.unmarked(
                    exercise, "review", Note(f"{fault.message} {disclosure.FOR_STAFF}")
                )
        return replace(result, notes=notes + result.notes, file=file.origin, code=file.source)

    def mark(self, remote: Remote) -> ExerciseResult:
        work, exercise = remote.work, remote.work.exercise
        broken = self.broken(exercise)
        sound = [check for check in self.checks[exercise.name] if check.name not in broken]
        first = next((check for check in sound if not check.manual), None)
        remote.until = work.end_of(first.question, first.names) if first else END
        try:
            remote.connect()
        except MachineFault:
            raise
        except Stopped as stop:
            return self.unmarked(exercise, stop.status, Note(stop.message))
        self.protections = remote.protections
        if remote.loaded.fatal:
            text, trace, _ = describe(remote.loaded.fatal, work)
            note = Note(f"Python cannot read this file. {text}", trace[-1] if trace else None)
            return self.unmarked(exercise, "error", note)

        plain = self._plain_names(exercise)
        outcomes, notes = [], disclosure.load_notes(remote)
        for check in sound:
            outcomes.append(self._run(check, remote, Rules(secret=check.hidden, plain=plain)))
            if exercise.is_notebook and not remote.saw_secret:
                notes = disclosure.load_notes(remote)
        reruns = self._reruns(remote, outcomes, plain)
        if exercise.is_notebook and reruns:
            notes += [note for note in disclosure.load_notes(remote) if note not in notes]
        notes += disclosure.source_notes(work, self.course.settings.packages, notes)

        marked = [
            disclosure.check_result(one, reruns.get(one.check.name), work) for one in outcomes
        ]
        wrong = any(outcome.status == "failed" for outcome in outcomes)
        named = (
            mistakes.diagnose(outcomes, self.traces(exercise)) if wrong and self._has_time() else []
        )
        by_name = {result.name: result for result in marked}
        blank = self.unmarked(exercise, "review", *notes)
        checks: list[CheckResult] = [
            by_name.get(check.name) or disclosure.broken_check(check, broken[check.name])
            for check in blank.checks
        ]
        shown = [reruns.get(one.check.name, one) for one in outcomes if not one.check.hidden]
        return replace(
            with_checks(blank, checks),
            mistakes=mistakes.each_once(named),
            figures=tuple(figure for one in shown if not one.tainted for figure in one.figures),
            unrecognised=disclosure.unrecognised(outcomes, marked, {one.function for one in named}),
        )

    def _run(self, check: Check, remote: Remote, rules: Rules) -> Outcome:
        outcome = run_check(check, remote, self._seed_of(check), rules)
        if isinstance(outcome.error, OutOfTime) and +remote.timeouts:  # their code took the time
            return replace(outcome, status="timeout")
        reason = excuse(outcome, remote)
        return replace(outcome, status="review", excuse=reason) if reason else outcome

    def _reruns(
        self, remote: Remote, outcomes: Sequence[Outcome], plain: set[str]
    ) -> dict[str, Outcome]:
        """What a student may be shown comes from a fresh worker, which is given no secret."""
        due = list(filter(disclosure.needs_rerun, outcomes))
        if remote.saw_secret or any(one.check.hidden for one in due):
            remote.close()
        every = [*outcomes, *self.baseline(remote.work.exercise)]
        hidden = set[str]().union(*(one.inputs for one in every if one.check.hidden))
        secret = hidden.difference(*(one.inputs for one in every if not one.check.hidden))
        rules = Rules(withheld=secret, plain=plain)
        return {
            one.check.name: run_check(one.check, remote, PUBLIC_SEED, rules)
            for one in due
            if self._has_time()
        }

    def _plain_names(self, exercise: Exercise) -> set[str]:
        exchanges = [exchange for one in self.baseline(exercise) for exchange in one.exchanges]
        return {one.function for one in exchanges} - {
            one.function for one in exchanges if not one.is_data
        }

    def _has_time(self) -> bool:
        return time.monotonic() + SECONDS_TO_EXPLAIN < self.launcher.deadline
