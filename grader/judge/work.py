"""One exercise of one submission, and what can be read from its source."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from grader.course.exercise import Exercise
from grader.sandbox.interruptions import Stopped
from grader.submissions.forbidden import Use, forbidden_uses
from grader.submissions.program import Program
from grader.submissions.questions import END, QuestionMap
from grader.submissions.submission import File, Submission


class Work(Struct, frozen=True, dict=True):
    """An exercise of a submission that is staged on disk."""

    exercise: Exercise
    submission: Submission
    stage: Path
    enforces_bans: bool = True  # not on a reference, whose run must say whether the checks work
    is_exhibited: bool = False  # a person is to see its plots

    @property
    def file(self) -> File:
        return self.submission.files[f"{self.exercise.name}.py"]

    @cached_property
    def program(self) -> Program:
        return Program(self.submission, f"{self.exercise.name}.py")

    @cached_property
    def layout(self) -> QuestionMap:
        return QuestionMap(self.exercise.file, self.file)

    def end_of(self, question: str, names: Collection[str]) -> int:
        """Every check of a question sees the file as far as the same line."""
        if not (question and self.exercise.is_notebook):
            return END
        if question not in self._ends:
            self._ends[question] = self.layout.end(question, names)
        return self._ends[question]

    @cached_property
    def _ends(self) -> dict[str, int]:
        return {}

    @cached_property
    def forbidden(self) -> dict[str, Use]:
        bans = self.exercise.forbid if self.enforces_bans else ()
        return forbidden_uses(self.program, bans) if bans else {}


class Forbidden(Stopped):
    def __init__(self, name: str, use: Use, work: Work) -> None:
        super().__init__(
            "failed",
            f"`{name}` uses `{use.ban}`, which this exercise forbids, so it earns nothing.",
        )
        self.place = work.submission.files[use.file].place(use.line)
