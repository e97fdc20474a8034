"""The one path by which every command turns a submission into a result."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from grader.course import answers
from grader.course.course import PUBLIC_SEED, Course
from grader.course.exercise import Exercise, read_source
from grader.errors import GraderError
from grader.feedback import disclosure, mistakes
from grader.feedback.evidence import describe, evidence_of
from grader.judge import guard
from grader.judge.checks import Check, collect
from grader.judge.excuses import excuse
from grader.judge.outcome import Outcome, run_check
from grader.judge.remote import Remote, Work
from grader.result import CheckResult, Evidence, ExerciseResult, Note, Result, Status, summed, total
from grader.sandbox.interruptions import MachineFault, Stopped
from grader.sandbox.launcher import Launcher
from grader.submissions.submission import Submission, from_source
from grader.wire.protocol import Loaded

ATTEMPTS = 3


class Judge:
    def __init__(self, course: Course, exercises: Sequence[Exercise], launcher: Launcher) -> None:
        self.course, self.exercises, self.launcher = course, exercises, launcher
        self.seed = course.seed
        self.checks = collect(exercises, self.seed)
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
            for exercise in exercises:
                yield self._grade(Work(exercise, submission, stage))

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
        checks = [
            CheckResult(check.name, check.title, status, 0, check.points, check.hidden)
            for check in self.checks[exercise.name]
        ]
        maximum = total(check.max_score for check in checks)
        return ExerciseResult(exercise.name, exercise.title, 0, maximum, tuple(checks), notes=notes)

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
                yield self._run(check, remote, seed, chance)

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
            for path in exercise.mistakes:
                run = list(self.run_source(exercise, answers.overlay(exercise, path)))
                about = (path.stem, answers.message(path), answers.defined(path))
                found += mistakes.traces_of(*about, run, self.baseline(exercise))
            if not self.course.has_solutions and exercise.released_mistakes.exists():
                data = exercise.released_mistakes.read_bytes()
                found = msgspec.json.decode(data, type=mistakes.Released).traces
            self._traces[exercise.name] = found
        return self._traces[exercise.name]

    def _run(self, check: Check, remote: Remote, seed: str = "", chance: str = "") -> Outcome:
        return run_check(
            check, remote, (seed or self.seed) if check.hidden else PUBLIC_SEED, chance=chance
        )

    def _secret_inputs(self, exercise: Exercise, outcomes: Sequence[Outcome]) -> set[str]:
        """Those of the hidden checks, as far as the student's run or the reference's went."""
        every = [*outcomes, *self.baseline(exercise)]
        hidden = set[str]().union(*(one.inputs for one in every if one.check.hidden))
        return hidden.difference(*(one.inputs for one in every if not one.check.hidden))

    def _grade(self, work: Work) -> ExerciseResult:
        exercise, submission = work.exercise, work.submission
        notes = submission.notes.get(exercise.name, ())
        if reason := submission.undecided.get(exercise.name):
            return self.unmarked(exercise, "review", Note(reason), *notes)
        if (file := submission.files.get(f"{exercise.name}.py")) is None:
            absent = () if submission.problem else (Note(f"No {exercise.name}.py was handed in."),)
            return self.unmarked(exercise, "missing", *absent, *notes)
        for _ in range(ATTEMPTS):
            try:
                with guard.memory_limit(), Remote(self.launcher, work) as remote:
                    result = self._mark(remote)
                break
            except MachineFault as fault:
                result = self.unmarked(
                    exercise, "review", Note(f"{fault.message} {disclosure.FOR_STAFF}")
                )
        code = file.source
        return msgspec.structs.replace(
            result, notes=notes + result.notes, file=file.origin, code=code
        )

    def _mark(self, remote: Remote) -> ExerciseResult:
        work, exercise = remote.work, remote.work.exercise
        broken = self.broken(exercise)
        try:
            _, loaded = remote.connect()
        except MachineFault:
            raise
        except Stopped as stop:
            return self.unmarked(exercise, stop.status, Note(stop.message))
        self.protections = remote.protections
        if loaded.fatal:
            text, trace, _ = describe(loaded.fatal, work)
            note = Note(f"Python cannot read this file. {text}", trace[-1] if trace else None)
            return self.unmarked(exercise, "error", note)
        notes = disclosure.load_notes(remote, loaded)
        notes += disclosure.source_notes(work, self.course.settings.packages, notes)

        sound = [check for check in self.checks[exercise.name] if check.name not in broken]
        outcomes = [_excused(self._run(check, remote), remote, loaded) for check in sound]
        remote.close()  # this worker has seen secret inputs, so the practice runs get another
        secret = self._secret_inputs(exercise, outcomes)
        practice = {
            outcome.check.name: run_check(outcome.check, remote, PUBLIC_SEED, secret)
            for outcome in filter(disclosure.needs_practice, outcomes)
        }
        remote.close()

        marked = [
            disclosure.check_result(one, practice.get(one.check.name), work) for one in outcomes
        ]
        wrong = any(outcome.status == "failed" for outcome in outcomes)
        named = mistakes.diagnose(outcomes, self.traces(exercise)) if wrong else []
        by_name = {result.name: result for result in marked}
        blank = self.unmarked(exercise, "review", *notes)
        return msgspec.structs.replace(
            blank,
            score=total(result.score for result in marked),
            checks=tuple(
                by_name.get(check.name) or disclosure.broken_check(check, broken[check.name])
                for check in blank.checks
            ),
            mistakes=mistakes.each_once(named),
            figures=tuple(f for one in outcomes if not one.check.hidden for f in one.figures),
            unrecognised=disclosure.unrecognised(outcomes, marked, {one.function for one in named}),
        )


def _excused(outcome: Outcome, remote: Remote, loaded: Loaded) -> Outcome:
    reason = excuse(outcome, remote, loaded)
    return msgspec.structs.replace(outcome, status="review", excuse=reason) if reason else outcome
