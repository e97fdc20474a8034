"""Trying an imported exercise on the instructor's own solution, before it joins the course."""

import contextlib
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.course import packages
from grader.course.course import SEED_FILE, load_course
from grader.course.exercise import read_source
from grader.engine import Judge
from grader.feedback.evidence import describe, evidence_of
from grader.judge import guard
from grader.judge.calls.workers import Workers
from grader.judge.running import run_check
from grader.judge.suite import chapter
from grader.judge.work import Work
from grader.sandbox.launcher import Launcher
from grader.submissions.notebook import from_source

SLOW = 1.0  # seconds of the judge's own, for one check


class Findings(NamedTuple):
    failed: dict[str, str]  # why, by check
    slow: set[str]
    errors: list[tuple[int, str]]  # by the reference's cell
    written: dict[str, str]  # a file that the check wrote among the course's, by check


class SolutionRun:
    def __init__(self, root: Path, launcher: Launcher) -> None:
        self._root, self._launcher = root, launcher

    def __call__(self, files: dict[str, bytes]) -> Findings:
        for name, content in (files | {SEED_FILE.as_posix(): b"trial"}).items():
            (self._root / name).parent.mkdir(parents=True, exist_ok=True)
            (self._root / name).write_bytes(content)
        course = load_course(self._root)
        [exercise] = course.exercises
        checks = Judge(course, [exercise], self._launcher).checks[exercise.name]
        submission = from_source(exercise.name, read_source(exercise.reference))
        findings = Findings({}, set(), [], {})
        with (
            guard.memory_limit(),
            chapter.inside((), self._root),  # so that what a test writes can be found
            self._launcher.staged(submission) as stage,
            Workers(self._launcher, Work(exercise, submission, stage)) as workers,
        ):
            for check in (check for check in checks if not check.manual):
                before, start = self._contents(), time.process_time()
                outcome = run_check(check, workers, course.seed)
                if time.process_time() - start > SLOW:
                    findings.slow.add(check.name)
                if outcome.status != "passed":
                    seen = evidence_of(outcome, workers.work)
                    findings.failed[check.name] = seen.message.partition("\n")[0] if seen else ""
                for path, _ in self._contents() - before:
                    findings.written[check.name] = path.name
            for statement, problem in workers.loading.loaded.problems:
                cell = workers.work.file.place(statement.line).cell
                findings.errors.append((cell, describe(problem, workers.work)[0]))
        return findings

    def _contents(self) -> set[tuple[Path, int]]:
        """Each file of the course, with the time when it was last written."""
        files = (path for path in self._root.rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {(path, path.stat().st_mtime_ns) for path in files}


@contextlib.contextmanager
def trials(needed: Sequence[str]) -> Iterator[SolutionRun]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Launcher((), packages.to_preload(needed)) as launcher,
    ):
        yield SolutionRun(Path(folder), launcher)
