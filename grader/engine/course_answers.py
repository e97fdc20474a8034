"""What the course's own answers to one exercise do. Each thing is found once, when first needed."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import msgspec

from grader.course import answers
from grader.course.course import PUBLIC_SEED, Course
from grader.course.exercise import Exercise, read_source
from grader.errors import GraderError
from grader.feedback import mistakes, signatures
from grader.feedback.disclosure import broken_check
from grader.feedback.shrinking import Shrinker
from grader.judge import guard
from grader.judge.calls.channel import OPEN, Rules
from grader.judge.calls.workers import Workers
from grader.judge.marks.baseline import Baseline
from grader.judge.marks.exhibits import run_manual
from grader.judge.marks.marking import Marker
from grader.judge.marks.opening import is_untouched, opening_of
from grader.judge.outcome import Outcome
from grader.judge.pairs import Truth, truth_of
from grader.judge.running import run_check
from grader.judge.suite.checks import Check
from grader.judge.work import Work
from grader.result import CheckResult, Exhibit
from grader.sandbox.source import WorkerSource
from grader.submissions.submission import Submission

Traces = list[mistakes.MistakeTrace]
# Given an exercise, a mistake's id and the way to find its traces, it gives those that it has kept.
TraceCache = Callable[[Exercise, str, Callable[[], Traces]], Traces]


def keep_nothing(exercise: Exercise, mistake: str, find: Callable[[], Traces]) -> Traces:
    return find()


class CourseAnswers:
    def __init__(
        self,
        course: Course,
        exercise: Exercise,
        checks: Sequence[Check],
        seed: str,
        launcher: WorkerSource,
        cache: TraceCache = keep_nothing,
    ) -> None:
        self.exercise, self.checks, self.seed = exercise, checks, seed
        self.launcher, self.has_solutions = launcher, course.has_solutions
        self.shrinker = Shrinker(exercise)
        self._cache = cache
        self._traces: dict[Path, Traces] = {}

    def run(
        self,
        source: str,
        seed: str = "",
        *,
        bans: bool = False,
        chance: str = "",
        rules: Rules = OPEN,
        from_the_top: bool = False,
    ) -> Iterator[Outcome]:
        """Run the checks on an answer from the course's own files, for as long as is asked."""
        submission = self.exercise.submission(source)
        opening = 0 if from_the_top else self.opening_in(submission)
        with (
            guard.memory_limit(),
            self._workers(submission, opening, enforces_bans=bans) as workers,
        ):
            for check in self.checks:
                if not check.manual:
                    yield run_check(check, workers, seed or self.seed, rules, chance)

    def work_of(self, source: str) -> Work:
        """For reading an answer from the course's own files."""
        return Work(self.exercise, self.exercise.submission(source), Path())

    @contextlib.contextmanager
    def _workers(
        self, submission: Submission, opening: int = 0, **options: bool
    ) -> Iterator[Workers]:
        with self.launcher.staged(submission) as stage:
            work = Work(self.exercise, submission, stage, **options)
            with Workers(self.launcher, work, opening=opening) as workers:
                yield workers

    @cached_property
    def reference(self) -> str:
        if not self.exercise.reference.exists():
            raise GraderError(f"{self.exercise.reference} is missing. Every exercise needs one.")
        return read_source(self.exercise.reference)

    @cached_property
    def baseline(self) -> Baseline:
        """The reference's own run, through a real worker."""
        if not self.has_solutions:
            return Baseline()
        outcomes = list(self.run(self.reference, from_the_top=True))
        return Baseline(outcomes, self.work_of(self.reference))

    def opening_in(self, submission: Submission) -> int:
        """The line at which the course's opening cells end, if this work has them untouched."""
        end = self._opening if self.exercise.is_notebook else 0
        return end if is_untouched(self.exercise, submission, end) else 0

    @cached_property
    def _opening(self) -> int:
        return opening_of(self.exercise, self.baseline)

    @property
    def marker(self) -> Marker:
        return Marker(self.seed, self.baseline)

    @cached_property
    def practice_truth(self) -> Truth:
        if not any(check.practice for check in self.checks if check.hidden):
            return self.baseline.truth
        return truth_of(list(self.run(self.reference, PUBLIC_SEED)))

    @cached_property
    def broken(self) -> dict[str, CheckResult]:
        """What everyone gets for the checks that the reference itself does not pass."""
        work, failed = self.baseline.work, self.baseline.broken
        return {name: broken_check(failed[name], work) for name in failed if work}

    @cached_property
    def released(self) -> mistakes.Released:
        """What a handout was told, in place of the solutions."""
        path = self.exercise.released_mistakes
        if self.has_solutions or not path.exists():
            return mistakes.Released(1, [])
        return msgspec.json.decode(path.read_bytes(), type=mistakes.Released)

    @property
    def traces(self) -> Traces:
        """What all the known mistakes do."""
        return [trace for path in self.exercise.mistakes for trace in self._traces_of(path)]

    def traces_for(self, failed: Sequence[Outcome]) -> Traces:
        """Of the mistakes that could change the answers which these runs looked at."""
        reference = self.baseline.work
        if reference is None:
            return self.released.traces
        names = {name for run in failed for name in run.names}
        needed = set(names)
        for end in {reference.end_of(run.check.scope) for run in failed}:
            needed.update(source.name for source in reference.program.sources(names, end))
        paths = [path for path, own in self._defined.items() if own & needed or not own]
        return [trace for path in paths for trace in self._traces_of(path)]

    @cached_property
    def _defined(self) -> dict[Path, set[str]]:
        """By mistake, the names that it sets."""
        return {path: answers.defined(path) for path in self.exercise.mistakes}

    def _traces_of(self, mistake: Path) -> Traces:
        if mistake not in self._traces:
            find = partial(self._run_mistake, mistake)
            self._traces[mistake] = self._cache(self.exercise, mistake.stem, find)
        return self._traces[mistake]

    def _run_mistake(self, mistake: Path) -> Traces:
        run = list(self.run(answers.overlay(self.exercise, mistake)))
        about = (mistake.stem, answers.message(mistake), self._defined[mistake])
        return mistakes.traces_of(*about, run, self.baseline.truth)

    @cached_property
    def right_answers(self) -> tuple[str, ...]:
        return signatures.of_right_answers(self.baseline.outcomes)

    @property
    def has_manual(self) -> bool:
        return any(check.manual for check in self.checks)

    @cached_property
    def model_answers(self) -> dict[str, Exhibit]:
        """The reference's, for the questions that a person marks."""
        reference = self.exercise.submission(self.reference)
        with self._workers(reference, enforces_bans=False, is_exhibited=True) as workers:
            found = [run_manual(check, workers, self.seed) for check in self.checks if check.manual]
        return {one.check.name: one.exhibit for one in found if one.exhibit}
