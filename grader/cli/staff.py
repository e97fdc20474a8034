"""The commands for grading a class."""

import statistics
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli import console
from grader.cli.common import (
    PATH,
    course_option,
    exercise_option,
    jobs_option,
    judging,
    staff_course,
    unconfined_option,
)
from grader.errors import GraderError
from grader.reports.plain import one_line, points
from grader.text import counted

if TYPE_CHECKING:
    from grader.batch.store import Store
    from grader.engine import Judge

MAX_LISTED = 20


@click.command()
@click.argument("submissions", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="DIR", help="The results folder.")
@exercise_option
@click.option("--roster", type=PATH, metavar="FILE", help="Adds those who handed in nothing.")
@click.option(
    "--overrides",
    type=PATH,
    metavar="FILE",
    help="Marks and extensions. By default DIR/overrides.csv.",
)
@click.option("--only", multiple=True, metavar="ID", help="Regrade this student. May be repeated.")
@jobs_option
@unconfined_option
@course_option
def grade(
    submissions: Path,
    out: Path,
    names: tuple[str, ...],
    unconfined: bool,
    root: Path | None,
    **options: Any,
) -> None:
    """Grade a class: a folder with an entry for each student, or an LMS download.

    A second run into the same folder grades only what has changed.
    """
    from grader.batch.store import Store

    course, store = staff_course(root), Store(out)
    names = names or (store.run().selection if options["only"] else ())
    exercises = course.select(names)
    if not submissions.exists():
        raise GraderError(f"{submissions} does not exist. Give the folder or zip of submissions.")
    if submissions.resolve() == out.resolve():
        raise GraderError("The results need a folder of their own. Choose another --out.")
    with (
        store.claimed(),
        judging(course, exercises, out, submissions, canary=not unconfined) as judge,
    ):
        _grade(judge, store, submissions=submissions, selection=names, **options)


@click.command()
@click.option(
    "--students",
    type=click.IntRange(1, 100_000),
    default=16,
    metavar="N",
    help="The size of the class.",
    show_default=True,
)
@click.option(
    "--out", type=PATH, default="demo", metavar="DIR", help="Where it goes.", show_default=True
)
@exercise_option
@jobs_option
@course_option
def demo(students: int, out: Path, names: tuple[str, ...], jobs: int, root: Path | None) -> None:
    """Make up a class from the course's right and wrong answers, and grade it."""
    from grader.authoring.demo import write_class
    from grader.batch.store import Store

    course, store = staff_course(root), Store(out)
    exercises = course.select(names)
    with store.claimed(), judging(course, exercises, out) as judge:
        submissions = write_class(store, exercises, students)
        console.say(f"Made up {counted(students, 'student')} in {console.near(submissions)}")
        _grade(judge, store, submissions=submissions, selection=names, jobs=jobs)


def _grade(judge: "Judge", store: "Store", **options: Any) -> None:
    from grader.batch.run import Request, grade_class

    start = time.monotonic()
    with console.progress("Grading") as advance:
        graded = grade_class(judge, store, Request(**options), advance)
    summary = graded.summary
    unchanged = len(summary.rows) - graded.anew
    console.say(
        f"Graded {counted(graded.anew, 'student')} on "
        f"{counted(len(judge.exercises), 'exercise')} in {time.monotonic() - start:.1f} s"
        + (f"; {unchanged} needed no regrading." if unchanged else ".")
    )
    if totals := summary.totals:
        low, middle, high = map(points, (min(totals), statistics.median(totals), max(totals)))
        console.say(
            f"Marks run from {low} to {high} of {points(summary.maximum)}, median {middle}."
        )
    moved = [
        f"{who}: {points(was)} to {points(now)} ({'+' * (now > was)}{points(now - was)})"
        for who, (was, now) in graded.moved.items()
    ]
    _listing("Marks that changed", moved, most=len(moved))
    attention = [f"{reason} ({_some(who)})" for reason, who in sorted(summary.attention.items())]
    _listing("Needs attention", attention)
    _listing(
        "Files that were renamed, chosen or skipped",
        [f"{who}: {' '.join(said)}" for who, said in summary.guesses.items()],
    )
    _listing("Notes", graded.notes, most=len(graded.notes))
    console.say()
    for label, name in (
        ("Class page", "index.html"),
        ("Gradebook", "gradebook.csv"),
        ("Feedback", "feedback"),
    ):
        console.say(f"{label:<12}{console.near(store.root / name)}")


@click.command()
@click.argument("results", type=PATH)
@click.option(
    "--gradebook", type=PATH, metavar="FILE", help="The gradebook or worksheet from the LMS."
)
@click.option(
    "--column", metavar="NAME", help="The assignment to fill in, if the file has several."
)
@click.option(
    "--out", type=PATH, metavar="FILE", help="The filled-in copy. By default RESULTS/upload.csv."
)
@click.option(
    "--feedback", type=PATH, metavar="ZIP", help="Write the reports as a zip for Canvas or Moodle."
)
@course_option
def export(
    results: Path,
    gradebook: Path | None,
    column: str | None,
    out: Path | None,
    feedback: Path | None,
    root: Path | None,
) -> None:
    """Fill in an LMS gradebook from the RESULTS folder, and zip the feedback."""
    from grader.batch import export

    if not gradebook and not feedback:
        raise GraderError("Say what to export: --gradebook FILE, --feedback ZIP, or both.")
    with export.finished(results) as (store, marks):
        if gradebook:
            out = out or results / f"upload{gradebook.suffix}"
            filled = export.write_gradebook(store, marks, gradebook, column, out)
            console.say(
                f"Filled in {counted(filled.filled, 'mark')} under {filled.column!r}. "
                f"Upload {console.near(out)} to {filled.platform.title()}."
            )
            _listing("Left out", filled.left_out, most=len(marks))
            _listing("Notes", filled.notes)
        if feedback:
            left_out = export.write_feedback(store, marks, feedback)
            count = counted(len(marks) - len(left_out), "report")
            console.say("\n" * bool(gradebook) + f"Wrote {count} to {console.near(feedback)}.")
            _listing("Left out", left_out, most=len(marks))


def _listing(title: str, lines: list[str], most: int = MAX_LISTED) -> None:
    if lines:
        more = [f"and {len(lines) - most} more, on the class page"] * (len(lines) > most)
        console.say(
            f"\n{title}:\n" + "\n".join(f"  {one_line(one)}" for one in lines[:most] + more)
        )


def _some(students: list[str]) -> str:
    return ", ".join(students[:5]) + f" and {len(students) - 5} more" * (len(students) > 5)


COMMANDS = (demo, grade, export)
