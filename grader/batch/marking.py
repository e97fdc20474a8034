"""The verdicts that one student lacks, found by a judge."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from grader.engine import FINAL, Judge
from grader.feedback.disclosure import FOR_STAFF
from grader.gradebook.attempts import counting
from grader.gradebook.records import History, Verdict
from grader.result import Note
from grader.submissions.answer import answer_to
from grader.submissions.collect import Upload
from grader.submissions.matching import match

Verdicts = dict[tuple[int, str], Verdict]


class Job(Struct, frozen=True):
    history: History  # with only the verdicts that still hold
    fingerprints: dict[str, str]  # of the exercises to grade
    uploads: dict[int, Upload] = {}  # by attempt

    @property
    def unread(self) -> list[tuple[int, str]]:
        """The attempts and exercises of which it is not known whether there is work."""
        return [
            (attempt.number, name)
            for attempt in self.history.attempts
            for name in attempt.exercises
            if name in self.fingerprints and (attempt.number, name) not in self.history.verdicts
        ]

    @property
    def unjudged(self) -> list[tuple[int, str]]:
        """The attempts and exercises that decide a mark, and whose checks have not been run."""
        attempts = {name: counting(self.history, name) for name in self.fingerprints}
        keys = [(attempt.number, name) for name, attempt in attempts.items() if attempt]
        verdicts = self.history.verdicts
        return [key for key in keys if key not in verdicts or verdicts[key].result is None]


def job_for(history: History, fingerprints: Mapping[str, str], *, afresh: bool) -> Job:
    def holds(name: str, verdict: Verdict) -> bool:
        checks = verdict.result.checks if verdict.result else ()
        if any(
            one.status == "review" and not one.manual for one in checks
        ):  # the machine may be well now
            return False
        return verdict.fingerprint == fingerprints.get(name) and not afresh

    kept = {key: verdict for key, verdict in history.verdicts.items() if holds(key[1], verdict)}
    return Job(replace(history, verdicts=kept), dict(fingerprints))


def mark(judge: Judge, job: Job) -> Verdicts:
    """Every attempt is read, but the checks are run only on those that count."""
    stubs, verdicts = judge.course.stubs, job.history.verdicts
    submissions = {number: match(upload, stubs) for number, upload in job.uploads.items()}
    for number, name in job.unread:
        submission = submissions[number]
        verdicts[number, name] = Verdict(
            fingerprint=job.fingerprints[name],
            answer=answer_to(name, stubs[name], submission, job.uploads[number]),
            problem=submission.problem,
            notes=submission.notes.get("", ()),
        )
    # Where an attempt turns out to have nothing started, the one before it is next.
    while unjudged := job.unjudged:
        number = unjudged[0][0]
        exercises = [one for one in judge.exercises if (number, one.name) in unjudged]
        for result in judge.grade_each(submissions[number], exercises, FINAL):
            protections = judge.protections if result.file else ()
            key = (number, result.name)
            verdicts[key] = replace(verdicts[key], result=result, protections=protections)
    return verdicts


def prepare(judge: Judge, job: Job) -> None:
    """Learn once, for the exercises in this student's work, what every judge would have to."""
    files = {name for one in job.uploads.values() for name in match(one, judge.course.stubs).files}
    for exercise in judge.exercises:
        if f"{exercise.name}.py" in files:
            judge.known(exercise).prepare()


def give_up(judge: Judge, job: Job, cause: str) -> Verdicts:
    note = Note(f"The grader failed on this submission ({cause}). {FOR_STAFF}")
    exercises = {one.name: one for one in judge.exercises}
    return {
        (number, name): Verdict(
            fingerprint=job.fingerprints[name],
            answer=("unknown",),
            result=judge.unmarked(exercises[name], "review", note),
        )
        for number, name in job.unread + job.unjudged
    }
