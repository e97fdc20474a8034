"""One submission, checked once or at every save."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.course.answers import blank_functions
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import GraderError
from grader.result import Note, Result
from grader.submissions.claims import Stubs
from grader.submissions.matching import read_submission
from grader.submissions.submission import Submission

if TYPE_CHECKING:
    from grader.engine import Judge


def read(course: Course, path: Path | None) -> Submission:
    """The work at `path`, or without one the course holder's own."""
    if path:
        return read_submission(path, course.stubs)
    # A self-learner writes in the stubs themselves, so there is nothing to compare them with.
    blank = Stubs(dict.fromkeys(course.stubs.sources, ""))
    stubs = blank if course.has_solutions else course.stubs
    submission = read_submission(course.own_work, stubs)
    return replace(submission, notes=submission.notes | {"": ()}, unplaced=())


def chosen(
    course: Course, names: Sequence[str], submission: Submission, path: Path | None
) -> Sequence[Exercise]:
    """A lone file is checked against the exercises that it answers, and no others."""
    exercises = course.select(names)
    if names or not path or path.suffix.lower() not in (".py", ".ipynb"):
        return exercises
    return [one for one in exercises if f"{one.name}.py" in submission.files] or exercises


def is_begun(exercise: Exercise, submission: Submission) -> bool:
    """Errs towards yes: it only spares the trouble of grading a blank stub."""
    file = submission.files.get(f"{exercise.name}.py")
    if exercise.is_notebook or exercise.variables:
        return True
    blank = blank_functions(file.source) if file else set()
    return not blank or blank != exercise.parameters.keys()


def step_by_step(judge: "Judge", submission: Submission) -> Iterator[Result]:
    """The result so far, after each exercise. What is yet to be graded stands as `review`."""
    pending = Note("Grading was cut short before this exercise. Please tell staff.")
    marks = [judge.unmarked(exercise, "review", pending) for exercise in judge.exercises]
    yield judge.result(submission, marks)
    for index, mark in enumerate(judge.grade_each(submission, judge.exercises)):
        marks[index] = mark
        yield judge.result(submission, marks)


def watch(judge: "Judge", path: Path | None) -> Iterator[Result]:
    """A result for everything, then for what each save has changed."""
    import watchfiles

    course = judge.course
    watched = path or course.own_work
    # An editor may save by replacing the file. The timeout catches a save made before the watch.
    saves = watchfiles.watch(
        watched if watched.is_dir() else watched.parent,
        step=15,
        rust_timeout=1000,
        yield_on_timeout=True,
        recursive=watched.is_dir(),
        ignore_permission_denied=True,
    )
    last = None
    for _ in chain([None], saves):
        try:
            submission = read(course, path)
        except GraderError:  # it is being replaced at this moment
            continue
        if submission != last:
            # When none of their files has changed, one that they import may have.
            changed = [one for one in judge.exercises if last and _differs(one, submission, last)]
            last = submission
            yield from verdict_then_clues(judge, submission, changed or judge.exercises)


def verdict_then_clues(
    judge: "Judge", submission: Submission, exercises: Sequence[Exercise]
) -> Iterator[Result]:
    """The search for a line takes a moment, for which the verdict does not wait."""
    from grader.engine import Detail

    marks = list(judge.grade_each(submission, exercises, Detail(has_lines=False)))
    yield judge.result(submission, marks)
    failing = [
        one for one, mark in zip(exercises, marks, strict=True) if mark.started and not mark.is_done
    ]
    fuller = {mark.name: mark for mark in judge.grade_each(submission, failing)} if failing else {}
    if any(fuller.get(mark.name, mark).clues != mark.clues for mark in marks):
        yield judge.result(submission, [fuller.get(mark.name, mark) for mark in marks])


def _differs(exercise: Exercise, submission: Submission, last: Submission) -> bool:
    name = f"{exercise.name}.py"
    return submission.files.get(name) != last.files.get(name)
