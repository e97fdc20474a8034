"""The given cells with which a notebook begins. They need be run only once for a whole class."""

from itertools import pairwise

from grader.course.exercise import Exercise
from grader.judge.marks.baseline import Baseline
from grader.submissions.questions import question_of
from grader.submissions.steps import course_steps
from grader.submissions.submission import File, Submission


def opening_of(exercise: Exercise, baseline: Baseline) -> int:
    """The line of the stub at which they end, or 0. The reference has run them without a fault."""
    stub, reference = exercise.file, baseline.work
    loadings = [outcome.loading for outcome in baseline.outcomes if not outcome.replaced]
    if not (reference and loadings) or exercise.dealt.values or exercise.reference_files:
        return 0
    furthest = max(loadings, key=lambda loading: loading.until)
    loaded = furthest.loaded
    faults = [*dict(loaded.problems), *loaded.refused, *furthest.skipped, *furthest.unrun]
    sound_above = min([furthest.until, *(place.line for place in faults)])
    proven = [step.text for step in reference.program.own_steps if step.line < sound_above]
    end = 0
    for (_, number), (next_start, _) in pairwise(stub.cells):
        so_far = [step.text for step in course_steps(stub) if step.line < next_start]
        if question_of(stub.sheet[number - 1]) or so_far != proven[: len(so_far)]:
            break
        end = next_start if so_far else 0
    return end


def is_untouched(exercise: Exercise, submission: Submission, end: int) -> bool:
    """Whether the work begins with those cells, and has no file of its own that they could meet."""
    stub, file = exercise.file, submission.files.get(f"{exercise.name}.py")
    if not (end and file) or file.folder:
        return False
    others = (name for name, one in submission.files.items() if not one.sheet)
    return _top(file, end) == _top(stub, end) and set(others) <= set(exercise.fixed_files)


def _top(file: File, end: int) -> tuple[list[str], list[int]]:
    """The lines above `end`, and where their cells and the next one begin."""
    starts = [start for start in file.cell_starts if start <= end]
    return file.source.split("\n")[: end - 1], starts
