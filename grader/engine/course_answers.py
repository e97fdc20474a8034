"""What the course's own answers to one exercise do. Each thing is found once, when first needed."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from grader.course import answers
from grader.course.course import PUBLIC_SEED, Course
from grader.course.exercise import Exercise, read_source
from grader.errors import GraderError
from grader.feedback import mistakes
from grader.feedback.evidence import evidence_of
from grader.feedback.shrinking import Shrinker
from grader.judge import guard
from grader.judge.calls.conversation import OPEN, Rules
from grader.judge.calls.workers import Remote
from grader.judge.marks.exhibits import run_manual
from grader.judge.outcome import Outcome, run_check
from grader.judge.pairs import Truth, truth_of
from grader.judge.suite.checks import Check
from grader.judge.work import Work
from grader.result import Evidence, Exhibit
from grader.sandbox.launcher import Launcher
from grader.submissions.notebook import from_source
from grader.submissions.submission import Submission


class CourseAnswers:
    def __init__(
        self,
        course: Course,
        exercise: Exercise,
        checks: Sequence[Check],
        seed: str,
        launcher: Launcher,
    ) -> None:
        self.exercise, self.checks, self.seed = exercise, checks, seed
        self.launcher, self.has_solutions = launcher, course.has_solutions
        self.packages = (*course.settings.packages, *exercise.packages)
        self.shrinker = Shrinker(exercise)

    def seed_of(self, check: Check, seed: str = "") -> str:
        return (seed or self.seed) if check.hidden else PUBLIC_SEED

    def run(
        self,
        source: str,
        seed: str = "",
        *,
        bans: bool = False,
        chance: str = "",
        rules: Rules = OPEN,
    ) -> Iterator[Outcome]:
        """Run the checks on an answer from the course's own files, for as long as is asked."""
        submission = from_source(self.exercise.name, source)
        with (
            guard.memory_limit(),
            self.launcher.staged(submission) as stage,
            Remote(self.launcher, Work(self.exercise, submission, stage, bans)) as remote,
        ):
            for check in self.checks:
                if not check.manual:
                    yield run_check(check, remote, self.seed_of(check, seed), rules, chance)

    @cached_property
    def reference(self) -> str:
        if not self.exercise.reference.exists():
            raise GraderError(f"{self.exercise.reference} is missing. Every exercise needs one.")
        return read_source(self.exercise.reference)

    @cached_property
    def baseline(self) -> list[Outcome]:
        """The reference's own run, through a real worker. A handout has none."""
        return list(self.run(self.reference)) if self.has_solutions else []

    @cached_property
    def truth(self) -> Truth:
        return truth_of(self.baseline)

    @cached_property
    def practice_truth(self) -> Truth:
        if not any(check.practice for check in self.checks if check.hidden):
            return self.truth
        return truth_of(list(self.run(self.reference, PUBLIC_SEED)))

    @cached_property
    def broken(self) -> dict[str, Evidence | None]:
        """The checks that the reference itself does not pass, and why. They mark nobody."""
        work = Work(self.exercise, Submission({}), Path())
        failed = [one for one in self.baseline if one.status != "passed"]
        return {one.check.name: evidence_of(one, work) for one in failed}

    @cached_property
    def plain_names(self) -> set[str]:
        """Those from which the reference gives nothing but data."""
        calls = [call for one in self.baseline for call in one.exchanges]
        return {one.function for one in calls} - {one.function for one in calls if not one.is_data}

    @cached_property
    def released(self) -> mistakes.Released:
        """What a handout was told, in place of the solutions."""
        path = self.exercise.released_mistakes
        if self.has_solutions or not path.exists():
            return mistakes.Released(1, [])
        return msgspec.json.decode(path.read_bytes(), type=mistakes.Released)

    @cached_property
    def traces(self) -> list[mistakes.MistakeTrace]:
        """What the known mistakes do."""
        if not self.has_solutions:
            return self.released.traces
        found = []
        for path in self.exercise.mistakes:
            run = list(self.run(answers.overlay(self.exercise, path)))
            about = (path.stem, answers.message(path), answers.defined(path))
            found += mistakes.traces_of(*about, run, self.truth)
        return found

    @property
    def has_manual(self) -> bool:
        return any(check.manual for check in self.checks)

    def model_answers(self) -> dict[str, Exhibit]:
        """The reference's, for the questions that a person marks."""
        submission = from_source(self.exercise.name, self.reference)
        with self.launcher.staged(submission) as stage:
            work = Work(self.exercise, submission, stage, enforces_bans=False, is_exhibited=True)
            with Remote(self.launcher, work) as remote:
                manual = (check for check in self.checks if check.manual)
                found = [run_manual(check, remote, self.seed_of(check)) for check in manual]
        return {one.check.name: one.exhibit for one in found if one.exhibit}

    def prepare(self) -> None:
        """Find now what each of several judges would otherwise find for itself."""
        for name in ("broken", "traces", "practice_truth"):
            getattr(self, name)
