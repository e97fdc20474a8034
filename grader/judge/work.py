"""One exercise of one submission, and what can be read from its source."""

from functools import cached_property
from pathlib import Path

from msgspec import Struct

from grader.course.exercise import Exercise, read_source
from grader.submissions.endings import Ending, Scope, endings
from grader.submissions.notebook import own_file
from grader.submissions.program import Program
from grader.submissions.questions import QuestionMap
from grader.submissions.steps import Step, course_steps
from grader.submissions.submission import File, Submission


class Work(Struct, frozen=True, dict=True):
    """An exercise of a submission that is staged on disk."""

    exercise: Exercise
    submission: Submission
    stage: Path
    enforces_bans: bool = True  # not on a reference, whose run must say whether the checks work
    is_exhibited: bool = False  # a person is to see its plots

    @property
    def program_file(self) -> str:
        """The name under which its file is staged."""
        return f"{self.exercise.name}.py"

    @property
    def file(self) -> File:
        return self.submission.files[self.program_file]

    @cached_property
    def program(self) -> Program:
        return Program(self.submission, self.program_file)

    @cached_property
    def questions(self) -> QuestionMap:
        return QuestionMap(self.exercise.file, self.file)

    def endings(self, scope: Scope) -> list[Ending]:
        if scope not in self._endings:
            stub = self.exercise.file
            self._endings[scope] = endings(stub, self.model, self.program, self.questions, scope)
        return self._endings[scope]

    def end_of(self, scope: Scope) -> int:
        """The line above which a check usually sees the file."""
        return self.endings(scope)[0].line

    def is_written(self, step: Step) -> bool:
        """By the student, and not given in the stub."""
        return step.text not in self._given_texts

    @cached_property
    def former_names(self) -> dict[str, str]:
        """For each name that the course has changed since this was written, the one it has here."""
        if not self.exercise.renamed:
            return {}
        steps = list(filter(self.is_written, self.program.steps))
        written = {name for step in steps for name in step.binds}
        defined = {name for step in steps if step.gives_a_function for name in step.binds}
        present = {self.exercise.present_name(old) for old in self.exercise.renamed}
        return {
            name: old
            for name in present - defined - {""}
            for old in self.exercise.former_names(name)
            if old in defined or (old in written and name not in written)
        }

    @cached_property
    def globals_read(self) -> frozenset[str]:
        """By the student's own functions."""
        written = filter(self.is_written, self.program.steps)
        return frozenset(name for step in written for name in step.reads.later)

    def own_name(self, name: str) -> str:
        return self.former_names.get(name, name)

    @cached_property
    def model(self) -> File:
        """The reference notebook, or else the stub."""
        exercise = self.exercise
        has_reference = exercise.is_notebook and exercise.reference.exists()
        return own_file(read_source(exercise.reference)) if has_reference else exercise.file

    @cached_property
    def _endings(self) -> dict[Scope, list[Ending]]:
        return {}

    @cached_property
    def _given_texts(self) -> set[str]:
        exercise = self.exercise
        given = {step.text for step in course_steps(exercise.file)}
        # A self-learner writes in the stub itself, and so only the reference tells what was given.
        if self.file.source == exercise.file.source and exercise.reference.exists():
            given &= {step.text for step in course_steps(own_file(read_source(exercise.reference)))}
        return given
