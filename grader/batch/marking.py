"""One student of a class: graded where anything has changed, then adjusted and stored."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.batch import fingerprint
from grader.batch.lateness import with_lateness
from grader.batch.overrides import Word, with_marks
from grader.batch.store import Store
from grader.engine import Judge
from grader.feedback.disclosure import FOR_STAFF
from grader.lms.download import Entry, read_entry
from grader.result import Note, Result, Student
from grader.submissions.submission import Submission


class Job(Struct, frozen=True):
    student: Student
    entry: Entry | None  # None stands for the work that is stored
    word: Word
    regrade: bool  # else the stored marks stay, and only the staff's word is applied anew


class Marking(Struct, frozen=True):
    store: Store
    stubs: dict[str, str]
    fingerprints: dict[str, str]
    deadline: datetime | None
    afresh: bool

    def __call__(self, judge: Judge, job: Job) -> bool:
        """Returns whether any exercise was graded, and not taken from the store."""
        who = job.student.id
        stored = self.store.result(who)
        kept = {one.name: one for one in stored.exercises} if stored else {}
        submission = None
        if job.regrade:
            submission = read_entry(job.entry, self.stubs) if job.entry else self.store.work(who)
        if submission is None:
            assert stored
            exercises = [
                kept.get(one.name) or judge.unmarked(one, "missing") for one in judge.exercises
            ]
            self._save(judge, job, replace(stored, exercises=tuple(exercises)))
            return False
        work = fingerprint.of_work(submission)
        now = {name: f"{one} {work}" for name, one in self.fingerprints.items()}
        kept = {
            name: one
            for name, one in kept.items()
            if one.fingerprint == now.get(name)
            and not self.afresh
            and all(check.status != "review" for check in one.checks)  # the machine may be well now
        }
        due = [exercise for exercise in judge.exercises if exercise.name not in kept]
        if due:
            self.store.keep_work(who, submission)
        for one in judge.grade_each(submission, due):
            kept[one.name] = replace(one, fingerprint=now[one.name])
        result = judge.result(submission, [kept[exercise.name] for exercise in judge.exercises])
        if stored and not due:
            result = replace(result, protections=stored.protections)
        self._save(judge, job, result)
        return bool(due)

    def is_stale(self, result: Result) -> bool:
        """Whether it was marked by other checks, or another grader, than today's."""
        marks = (one for one in result.exercises if one.fingerprint)
        return any(one.fingerprint.split()[0] != self.fingerprints[one.name] for one in marks)

    def prepare(self, judge: Judge, job: Job) -> None:
        """Learn once, for the exercises in this submission, what every judge would have to."""
        files = read_entry(job.entry, self.stubs).files if job.entry else {}
        for exercise in judge.exercises:
            if f"{exercise.name}.py" in files:
                judge.traces(exercise)

    def give_up(self, judge: Judge, job: Job, cause: str) -> None:
        note = Note(f"The grader failed on this submission ({cause}). {FOR_STAFF}")
        exercises = [judge.unmarked(exercise, "review", note) for exercise in judge.exercises]
        self._save(judge, job, judge.result(Submission({}), exercises))

    def _save(self, judge: Judge, job: Job, result: Result) -> None:
        result = with_marks(replace(result, student=job.student), job.word)
        self.store.save(with_lateness(result, judge.course.settings, self.deadline, job.word))
