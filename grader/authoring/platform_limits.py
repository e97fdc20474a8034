"""What to say at a release that may not fit within its platform's limits."""

from collections.abc import Iterator, Sequence

from grader.authoring.contents import Files, zipped
from grader.course.exercise import Exercise

GRADESCOPE_MB = 768
JUDGE_MB = 250  # what the grader itself takes, beside a student's code
CLASSROOM_BYTES = 10 * 10**6


def of_gradescope(exercises: Sequence[Exercise]) -> Iterator[str]:
    needed = JUDGE_MB + max(exercise.memory_mb for exercise in exercises)
    if needed > GRADESCOPE_MB:
        yield (
            f"Raise the autograder's memory to at least {needed} MB in its settings. Gradescope's "
            f"default of {GRADESCOPE_MB} MB would stop work that keeps within your `memory_mb`."
        )


def of_classroom(files: Files) -> Iterator[str]:
    size = len(zipped(files))
    if size > CLASSROOM_BYTES:
        largest = max(files, key=lambda name: len(files[name]))
        yield (
            f"Classroom 50 takes a bundle of at most {CLASSROOM_BYTES // 10**6} MB, and this one "
            f"packs to {size / 10**6:.1f} MB. Its largest file is {largest}."
        )
