"""Builders of the gradebook's records, for the tests of its pure functions."""

from datetime import datetime

from grader.course.settings import LatePolicy
from grader.gradebook.records import (
    Attempt,
    Decision,
    History,
    Person,
    Policy,
    SetExercise,
    Verdict,
)
from grader.result import CheckResult, ExerciseResult, Student

NOW = datetime(2027, 1, 1)


def marked(name, score=None):
    """Out of 20, of which test_a is worth 4. Without a score it is not started."""
    parts = (("test_a", min(score or 0, 4), 4), ("test_b", max((score or 0) - 4, 0), 16))
    checks = tuple(
        CheckResult(
            check,
            check,
            "missing" if score is None else "passed" if got == most else "failed",
            got,
            most,
        )
        for check, got, most in parts
    )
    return ExerciseResult(name, name, score or 0, 20, checks)


def policy(due="2027-01-15T17:00:00", names=("threshold",)):
    exercises = {
        name: SetExercise(
            blank=marked(name),
            fingerprint="now",
            graded_with=names,
            assignment="hw1",
            deadline=datetime.fromisoformat(due),
        )
        for name in names
    }
    return Policy(
        exercises=exercises,
        groups={"hw1": names},
        timezone="Europe/London",
        late=LatePolicy(10, 30, 5),
    )


def history(*attempts, rulings=(), names=("threshold",)):
    """Each attempt is a time or "flag", and a dict of scores. Rulings are made after the first."""
    records = History(Person(1, Student("ada")))
    for number, (when, scores) in enumerate(attempts, 1):
        time = None if when == "flag" else datetime.fromisoformat(when)
        submitter = Student("ada", submitted=time, late=when == "flag")
        records.attempts.append(
            Attempt(
                number=number, upload="", files=(), exercises=names, submitter=submitter, seen=NOW
            )
        )
        for name in names:
            answer = (str(scores[name]),) if name in scores else ()
            records.verdicts[number, name] = Verdict(
                fingerprint="now", answer=answer, result=marked(name, scores.get(name))
            )
    for ruling in rulings:
        about = (ruling.exercise,) if getattr(ruling, "exercise", "") else names
        records.decisions.append(
            Decision(ruling=ruling, exercises=about, last_attempt=1, by="staff", made=NOW)
        )
    return records
