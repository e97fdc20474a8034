"""The one path by which every command turns a submission into a result."""

import copy
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.engine.course_answers import CourseAnswers
from grader.engine.steps import Steps
from grader.feedback import disclosure
from grader.feedback.clues import Detail
from grader.judge import guard
from grader.judge.calls.workers import Remote
from grader.judge.suite.checks import collect
from grader.judge.work import Work
from grader.result import ExerciseResult, Note, Result, Status, summed, with_checks
from grader.sandbox.interruptions import MachineFault
from grader.sandbox.launcher import Launcher
from grader.submissions import listing
from grader.submissions.submission import Submission

__all__ = ["ATTEMPTS", "FINAL", "Detail", "Judge"]
ATTEMPTS = 3
MAX_CANDIDATES = 4
RESUBMITTABLE, FINAL = Detail(), Detail(is_final=True)


class Judge:
    def __init__(self, course: Course, exercises: Sequence[Exercise], launcher: Launcher) -> None:
        self.course, self.exercises, self.launcher = course, exercises, launcher
        self.seed = course.seed
        self.checks = collect(exercises, self.seed, hidden=course.has_solutions)
        self.protections: tuple[str, ...] = ()
        self._known: dict[str, CourseAnswers] = {}

    def reseeded(self, seed: str) -> "Judge":
        """The same checks, as a course with another seed would run them."""
        other = copy.copy(self)
        other.seed, other._known = seed, {}
        return other

    def grade(self, submission: Submission, detail: Detail = RESUBMITTABLE) -> Result:
        return self.result(submission, list(self.grade_each(submission, self.exercises, detail)))

    def grade_each(
        self, submission: Submission, exercises: Sequence[Exercise], detail: Detail = RESUBMITTABLE
    ) -> Iterator[ExerciseResult]:
        with self.launcher.staged(submission) as stage:
            for done, exercise in enumerate(exercises):
                now = time.monotonic()
                fair_share = now + (self.launcher.deadline - now) / (len(exercises) - done)
                yield self._grade(
                    self._work(exercise, submission, stage, detail), fair_share, detail
                )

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

    def known(self, exercise: Exercise) -> CourseAnswers:
        if exercise.name not in self._known:
            checks = self.checks[exercise.name]
            self._known[exercise.name] = CourseAnswers(
                self.course, exercise, checks, self.seed, self.launcher
            )
        return self._known[exercise.name]

    def _grade(self, work: Work, fair_share: float, detail: Detail) -> ExerciseResult:
        exercise, submission = work.exercise, work.submission
        notes = submission.notes.get(exercise.name, ())
        if reason := submission.undecided.get(exercise.name):
            undecided = self.unmarked(exercise, "review", Note(reason), *notes)
            return replace(undecided, candidates=self._candidates(work) if detail.is_final else ())
        if (file := submission.files.get(f"{exercise.name}.py")) is None:
            absent = (
                () if submission.problem else (Note(f"No {exercise.stub.name} was handed in."),)
            )
            return self.unmarked(exercise, "missing", *absent, *notes)
        for _ in range(ATTEMPTS):
            try:
                with guard.memory_limit(), Remote(self.launcher, work) as remote:
                    remote.fair_share = fair_share
                    result = self.mark(remote, detail)
                break
            except MachineFault as fault:
                result = self.unmarked(
                    exercise, "review", Note(f"{fault.message} {disclosure.FOR_STAFF}")
                )
        return replace(
            result,
            notes=notes + result.notes,
            file=file.origin,
            code=file.source,
            cells=file.cells,
            helpers=tuple(listing.helpers(work.program)) if detail.is_final else (),
        )

    def _work(
        self, exercise: Exercise, submission: Submission, stage: Path, detail: Detail
    ) -> Work:
        is_exhibited = detail.is_final and self.known(exercise).has_manual
        return Work(exercise, submission, stage, is_exhibited=is_exhibited)

    def _candidates(self, work: Work) -> tuple[ExerciseResult, ...]:
        """Each file is marked as if it were the only one, so that staff need only choose."""
        name, submission = work.exercise.name, work.submission
        results: list[ExerciseResult] = []
        for file in submission.candidates.get(name, ())[:MAX_CANDIDATES]:
            alone = Submission(submission.files | {f"{name}.py": file})
            results += self.grade_each(alone, [work.exercise], FINAL)
        return tuple(results)

    def mark(self, remote: Remote, detail: Detail) -> ExerciseResult:
        exercise = remote.work.exercise
        steps = Steps(remote, self.known(exercise), detail)
        stop = steps.load()
        self.protections = remote.protections
        if stop:
            return steps.with_manual_only(self.unmarked(exercise, *stop))
        return steps.result(self.unmarked(exercise, "review"))
