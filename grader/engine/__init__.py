"""The one path by which every command turns a submission into a result."""

import copy
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import permutations
from pathlib import Path

from msgspec.structs import replace

from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.engine import variants
from grader.engine.course_answers import CourseAnswers, TraceCache, keep_nothing
from grader.engine.explaining import explain
from grader.errors import GraderError
from grader.feedback import disclosure
from grader.feedback.clues import Detail
from grader.feedback.evidence import describe
from grader.judge import guard
from grader.judge.calls.workers import Workers
from grader.judge.marks import pages, tripwires
from grader.judge.marks.marking import unrun
from grader.judge.suite.checks import Check, collect
from grader.judge.work import Work
from grader.result import ExerciseResult, Note, Result, Status, summed, with_checks
from grader.sandbox.interruptions import MachineFault, Stopped
from grader.sandbox.source import WorkerSource
from grader.submissions import listing
from grader.submissions.matching import several_files
from grader.submissions.program import END
from grader.submissions.submission import File, Submission
from grader.submissions.work_digest import work_digest
from grader.text import listed

__all__ = ["ATTEMPTS", "FINAL", "Detail", "Judge"]
ATTEMPTS = 3
MAX_CANDIDATES = 4
MAX_REMARKS = 5
UNDEALT = (
    "It is not known which variant this work is for: the course's record of handouts lacks the "
    "student, or their team has several. Staff will look."
)
RESUBMITTABLE, FINAL = Detail(), Detail(is_final=True)


class Judge:
    def __init__(
        self, course: Course, exercises: Sequence[Exercise], launcher: WorkerSource
    ) -> None:
        """Work on an exercise with variants is graded only by a judge that is `as_dealt`."""
        self.course, self.exercises, self.launcher = course, exercises, launcher
        self.undealt = course
        self.seed = course.seed
        self.protections: tuple[str, ...] = ()
        self.trace_cache: TraceCache = keep_nothing
        self._known: dict[tuple[Path, str], CourseAnswers] = {}
        varied = [one for one in exercises if one.variants and course.has_solutions]
        self.pools = {one.name: variants.draw_pool(one, self.seed) for one in varied}
        self._variants: dict[tuple[str, int], tuple[Exercise, list[Check]]] = {}
        plain = [one for one in exercises if one not in varied]
        checks = collect(plain, self.seed, hidden=course.has_solutions)
        checks |= {one.name: self._variant(one.name, 1)[1] for one in varied}
        self.checks = {one.name: checks[one.name] for one in exercises}

    def reseeded(self, seed: str) -> "Judge":
        """The same checks, as a course with another seed would run them."""
        other = copy.copy(self)
        other.seed, other._known, other.trace_cache = seed, {}, keep_nothing
        return other

    def only(self, names: Collection[str]) -> "Judge":
        """The same judge, of these exercises alone."""
        other = copy.copy(self)
        other.exercises = [one for one in self.exercises if one.name in names]
        return other

    def as_dealt(self, numbers: Mapping[str, int]) -> "Judge":
        """The judge of a student who has these variants, by exercise."""
        dealt = {name: self._variant(name, numbers[name]) for name in self.pools.keys() & numbers}
        if not dealt:
            return self

        def swapped(exercises: Sequence[Exercise]) -> tuple[Exercise, ...]:
            return tuple(dealt[one.name][0] if one.name in dealt else one for one in exercises)

        other = copy.copy(self)
        other.course = replace(self.course, exercises=swapped(self.course.exercises))
        other.exercises = swapped(self.exercises)
        other.checks = self.checks | {name: checks for name, (_, checks) in dealt.items()}
        return other

    def _variant(self, name: str, number: int) -> tuple[Exercise, list[Check]]:
        if (name, number) not in self._variants:
            root = Path(tempfile.mkdtemp(dir=self.launcher.base))  # closed to other users
            exercise = self.undealt.one(name)
            made = variants.lay_out(exercise, self.pools[name][number - 1], root)
            try:
                checks = collect([made], self.undealt.seed, hidden=True)[name]
            except GraderError as error:
                raise GraderError(str(error).replace(str(root), str(exercise.root))) from None
            first = self._variant(name, 1)[1] if number > 1 else checks
            if [(one.name, one.points) for one in checks] != [(o.name, o.points) for o in first]:
                raise GraderError(f"The variants of {name} have other checks. Make them alike.")
            self._variants[name, number] = made, checks
        return self._variants[name, number]

    def grade(self, submission: Submission, detail: Detail = RESUBMITTABLE) -> Result:
        return self.result(submission, list(self.grade_each(submission, self.exercises, detail)))

    def grade_each(
        self, submission: Submission, exercises: Sequence[Exercise], detail: Detail = RESUBMITTABLE
    ) -> Iterator[ExerciseResult]:
        with self.launcher.staged(submission) as stage:
            for done, exercise in enumerate(exercises):
                now = time.monotonic()
                fair_share = now + (self.launcher.deadline - now) / (len(exercises) - done)
                if exercise.variants and exercise.name in self.pools:
                    yield self._undealt(exercise, submission)
                    continue
                known = self.known(exercise)
                is_exhibited = detail.is_final and known.has_manual
                work = Work(exercise, submission, stage, is_exhibited=is_exhibited)
                yield self._grade(work, fair_share, detail)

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
        checks = [unrun(check, status) for check in self.checks[exercise.name]]
        blank = ExerciseResult(exercise.name, exercise.title, 0, 0, (), notes=notes)
        return with_checks(replace(blank, variant=variants.of(exercise)), checks)

    def known(self, exercise: Exercise) -> CourseAnswers:
        """Of an exercise whose variant is not dealt, those of the first."""
        if exercise.variants and exercise.name in self.pools:
            exercise = self._variant(exercise.name, 1)[0]
        key = (exercise.root, exercise.name)
        if key not in self._known:
            checks = self.checks[exercise.name]
            self._known[key] = CourseAnswers(
                self.course, exercise, checks, self.seed, self.launcher, self.trace_cache
            )
        return self._known[key]

    def _undealt(self, exercise: Exercise, submission: Submission) -> ExerciseResult:
        if not work_digest(exercise.name, self.course.stubs, submission):
            return self.unmarked(exercise, "missing")
        return self.unmarked(exercise, "review", Note(UNDEALT))

    def _grade(self, work: Work, fair_share: float, detail: Detail) -> ExerciseResult:
        exercise, submission = work.exercise, work.submission
        notes = submission.notes.get(exercise.name, ())
        if reason := submission.undecided.get(exercise.name):
            files = submission.candidates.get(exercise.name, ())
            return replace(self._among_equals(files, reason, work, detail), has_rivals=bool(files))
        if work.program_file not in submission.files:
            absent = (
                () if submission.problem else (Note(f"No {exercise.stub.name} was handed in."),)
            )
            result = self.unmarked(exercise, "missing", *absent)
        else:
            result = self._grade_file(work, fair_share, detail)
            result = replace(result, notes=notes + result.notes)
        if rivals := submission.rivals.get(exercise.name):
            return replace(self._beside_rivals(result, rivals, work, detail), has_rivals=True)
        return replace(result, review=tripwires.overlooked(work, result.checks))

    def _grade_file(self, work: Work, fair_share: float, detail: Detail) -> ExerciseResult:
        for _ in range(ATTEMPTS):
            try:
                opening = self.known(work.exercise).opening_in(work.submission)
                with (
                    guard.memory_limit(),
                    Workers(self.launcher, work, fair_share=fair_share, opening=opening) as workers,
                ):
                    result = self._run(workers, detail)
                break
            except MachineFault as fault:
                note = Note(f"{fault.message} {disclosure.FOR_STAFF}")
                result = self.unmarked(work.exercise, "review", note)
        helpers = tuple(listing.helpers(work.program)) if detail.is_final else ()
        file = work.file
        result = replace(
            result, file=file.origin, code=file.source, cells=file.cells, helpers=helpers
        )
        if detail.is_final and work.exercise.name in self.pools:
            pool = self.pools[work.exercise.name]
            result = variants.for_staff(result, file, pool, self.known(work.exercise))
        is_read = work.is_exhibited or work.exercise.scanned
        return self._with_scans(result, work) if is_read and work.submission.scans else result

    def _with_scans(self, result: ExerciseResult, work: Work) -> ExerciseResult:
        try:
            scans = pages.of_scans(work, self.launcher)
        except MachineFault as fault:
            return self.unmarked(work.exercise, "review", Note(fault.message))
        remarks = [
            f"`{name}`: {one.text}" for name, some in scans.items() for one in some if one.text
        ]
        is_asked = bool(work.exercise.scanned)
        notes = [Note(text, costs_marks=True) for text in remarks[:MAX_REMARKS] if is_asked]
        return replace(result, scans=scans, notes=(*result.notes, *notes))

    def _run(self, workers: Workers, detail: Detail) -> ExerciseResult:
        exercise, known = workers.work.exercise, self.known(workers.work.exercise)
        obstacle = _obstacle(known, workers)
        self.protections = workers.protections
        if not obstacle:
            marks, blame = known.marker.mark(known.checks, workers)
            return explain(self.unmarked(exercise, "review"), marks, blame, workers, known, detail)
        # What a person marks can be read, though the file cannot be run.
        marks, blame = known.marker.mark([one for one in known.checks if one.manual], workers)
        manual = {
            mark.result.name: disclosure.explained(mark, None, workers.work, blame, detail.is_final)
            for mark in marks
        }
        result = self.unmarked(exercise, *obstacle)
        return with_checks(result, (manual.get(check.name, check) for check in result.checks))

    def _among_equals(
        self, files: Sequence[File], reason: str, work: Work, detail: Detail
    ) -> ExerciseResult:
        """No file has a better claim than the rest. That matters only if their marks differ."""
        results = tuple(self._as_answer(file, work, detail) for file in files[:MAX_CANDIDATES])
        pairs = permutations(results, 2)
        if 1 < len(files) <= MAX_CANDIDATES and not any(tripwires.outdoes(*two) for two in pairs):
            note = Note(f"{listed([file.origin for file in files])} earn the same marks.")
            return replace(results[0], notes=(note, *results[0].notes))
        in_review = self.unmarked(work.exercise, "review", Note(reason))
        return replace(in_review, candidates=results if detail.is_final else ())

    def _beside_rivals(
        self, result: ExerciseResult, rivals: Sequence[File], work: Work, detail: Detail
    ) -> ExerciseResult:
        """The file with the best claim is the answer, unless another could earn more."""
        if not all(check.status == "passed" for check in result.checks):
            others = [self._as_answer(file, work, detail) for file in rivals[:MAX_CANDIDATES]]
            is_outdone = any(tripwires.outdoes(other, result) for other in others)
            if is_outdone or len(rivals) > MAX_CANDIDATES:
                reason = Note(several_files([work.file, *rivals]))
                candidates = (result, *others) if detail.is_final else ()
                return replace(
                    self.unmarked(work.exercise, "review", reason), candidates=candidates
                )
        origins = listed([file.origin for file in rivals])
        note = Note(f"{work.file.origin} was marked rather than {origins}.")
        return replace(result, notes=(note, *result.notes))

    def _as_answer(self, file: File, work: Work, detail: Detail) -> ExerciseResult:
        """Marked as if it were the only one, so that staff need only choose."""
        files = work.submission.files | {work.program_file: file}
        alone = Submission(files, scans=work.submission.scans)
        [result] = self.grade_each(alone, [work.exercise], detail)
        return result


def _obstacle(known: CourseAnswers, workers: Workers) -> tuple[Status, Note] | None:
    """Why no check can be run, if that is so."""
    scopes = [check.scope for check in known.checks if not check.manual]
    try:
        workers.public(workers.work.end_of(scopes[0]) if scopes else END)
    except MachineFault:
        raise
    except Stopped as stop:
        return stop.status, Note(stop.message)
    if fatal := workers.loading.loaded.fatal:
        text, trace, _ = describe(fatal, workers.work)
        return "error", Note(f"Python cannot read this file. {text}", trace[-1] if trace else None)
    return None
