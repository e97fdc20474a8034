"""Trying an imported exercise on the instructor's own solution, before it joins the course."""

import contextlib
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import to_builtins

from grader.course import packages
from grader.course.course import SEED_FILE, load_course
from grader.course.exercise import Exercise, read_source
from grader.course.masters import Link
from grader.course.settings import ExerciseSettings, read_settings
from grader.engine import Judge
from grader.feedback.evidence import describe, evidence_of
from grader.judge import guard
from grader.judge.calls.workers import Workers
from grader.judge.marks.given_data import changed_since_earlier
from grader.judge.running import run_check
from grader.judge.suite import chapter
from grader.judge.work import Work
from grader.sandbox.interruptions import Stopped
from grader.sandbox.launcher import Launcher
from grader.submissions.program import END

SLOW = 1.0  # seconds of the judge's own, for one check


class Findings(NamedTuple):
    failed: dict[str, str]  # why, by check
    slow: set[str]
    errors: list[tuple[int, str]]  # by the reference's cell
    written: dict[str, str]  # a file that the check wrote among the course's, by check
    objects: dict[str, set[str]]  # for each check that was run, the names that held no plain data


class SolutionRun:
    def __init__(self, root: Path, launcher: Launcher) -> None:
        self._root, self._launcher = root, launcher

    def __call__(self, files: dict[str, bytes], names: Collection[str]) -> Findings:
        """Runs the checks of these names, in a course of these files."""
        for name, content in (files | {SEED_FILE.as_posix(): b"trial"}).items():
            (self._root / name).parent.mkdir(parents=True, exist_ok=True)
            (self._root / name).write_bytes(content)
        course = load_course(self._root)
        [exercise] = course.exercises
        checks = Judge(course, [exercise], self._launcher).checks[exercise.name]
        submission = exercise.submission(read_source(exercise.reference))
        findings = Findings({}, set(), [], {}, {})
        with (
            guard.memory_limit(),
            chapter.inside((), self._root),  # so that what a test writes can be found
            self._launcher.staged(submission) as stage,
            Workers(self._launcher, Work(exercise, submission, stage)) as workers,
        ):
            for check in (check for check in checks if check.name in names):
                before, start = self._contents(), time.process_time()
                outcome = run_check(check, workers, course.seed)
                findings.objects[check.name] = {
                    call.function for call in outcome.exchanges if not call.is_data
                }
                if time.process_time() - start > SLOW:
                    findings.slow.add(check.name)
                if outcome.status != "passed":
                    seen = evidence_of(outcome, workers.work)
                    findings.failed[check.name] = seen.message.partition("\n")[0] if seen else ""
                elif doubt := changed_since_earlier(outcome, workers.work):
                    findings.failed[check.name] = doubt
                for path, _ in self._contents() - before:
                    findings.written[check.name] = path.name
            with contextlib.suppress(Stopped):  # the cells below the last test may write files too
                workers.at_hand(END)
            for statement, problem in workers.loading.loaded.problems:
                cell = workers.work.file.place(statement.line).cell
                findings.errors.append((cell, describe(problem, workers.work)[0]))
        return findings

    def _contents(self) -> set[tuple[Path, int]]:
        """Each file of the course, with the time when it was last written."""
        files = (path for path in self._root.rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {(path, path.stat().st_mtime_ns) for path in files}


def already_there(link: Link) -> tuple[dict[str, bytes], dict[str, Any]]:
    """The chapter's data and the settings, which a master that lies in the course may count on."""
    chapter_folder = link.root / "exercises" / link.chapter
    if not (link.is_inside and chapter_folder.is_dir()):
        return {}, {}
    config = read_settings(link.root)
    exercise = Exercise(link.root, link.chapter, link.name).with_settings(config.limits)
    exercise = exercise.with_settings(config.exercises.get(link.name, ExerciseSettings()))
    files = {
        f"exercises/{link.chapter}/{name}": (chapter_folder / name).read_bytes()
        for name in exercise.given_files
    }
    own = {key: value for key, value in to_builtins(exercise.settings).items() if value is not None}
    return files, own


@contextlib.contextmanager
def trials(needed: Sequence[str]) -> Iterator[SolutionRun]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Launcher((), packages.to_preload(needed)) as launcher,
    ):
        yield SolutionRun(Path(folder), launcher)
