"""The commands of a student's loop."""

import math
import sys
import time
from pathlib import Path

import click

from grader.cli import console
from grader.cli.common import (
    PATH,
    course_option,
    current_course,
    exercise_option,
    judging,
    unconfined_option,
)
from grader.errors import GraderError, nearest
from grader.reports.plain import points

FORMATS = "terminal json html junit github gradescope prairielearn classroom50"
PLATFORMS = ("gradescope", "prairielearn", "classroom50")
PRAIRIELEARN_SECONDS = 24  # it discards a run of over 30, and its container takes some to start


format_option = click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS.split(), case_sensitive=False),
    default="terminal",
    help="How to report.",
)
output_option = click.option(
    "-o", "--output", type=PATH, metavar="FILE", help="Write the report to this file."
)


@click.command()
@click.argument("path", type=PATH, required=False)
@exercise_option
@format_option
@output_option
@click.option("-w", "--watch", is_flag=True, help="Check again each time that a file is saved.")
@click.option(
    "--time-limit",
    type=click.FloatRange(1),
    metavar="SECONDS",
    help=f"Report what is finished by then. For prairielearn, {PRAIRIELEARN_SECONDS} by default.",
)
@click.option(
    "--student",
    "students",
    metavar="ID",
    multiple=True,
    help="Whose variants to use, where there are any. Repeat it for a team.",
)
@unconfined_option
@course_option
def check(
    path: Path | None,
    names: tuple[str, ...],
    form: str,
    output: Path | None,
    watch: bool,
    time_limit: float | None,
    students: tuple[str, ...],
    unconfined: bool,
    root: Path | None,
) -> None:
    """Check your own work, or the submission at PATH.

    Exits with 0 if every check passes, 1 if not, and 2 if it could not grade.
    """
    start = time.monotonic()
    from grader.student import work

    course = current_course(root, names)
    submission = work.read(course, path)
    exercises = work.chosen(course, names, submission, path)
    _protect(output)
    foreign = bool(path) and course.has_solutions
    is_preview = not students and form not in PLATFORMS
    with judging(
        course, exercises, canary=foreign and not unconfined, first_variant=is_preview
    ) as judge:
        from grader.cli.formats import emit

        if judge.pools and is_preview:
            console.warn("This is marked on variant 1. For a student's own, add --student ID.")
        elif judge.pools and students:
            from grader.batch.dealing import variants_for

            judge = judge.as_dealt(variants_for(judge, students))
        if judge.pools:
            submission = work.read(judge.course, path)
        if time_limit := time_limit or (PRAIRIELEARN_SECONDS if form == "prairielearn" else 0):
            judge.launcher.deadline = math.inf if watch else start + time_limit
        if watch:
            for result in work.watch(judge, path):
                click.clear()
                emit(result, form, output, course, path)
                console.warn("Waiting for a save. Ctrl-C stops.")
        for result in work.step_by_step(judge, submission):
            if output:  # so that a run which is cut short leaves a true report
                emit(result, form, output, course, path, final=False)
        emit(result, form, output, course, path)
    if form == "terminal" and any(one.started and one.figures for one in result.exercises):
        console.warn("To see your figures, add --format html -o report.html, and open that file.")
    sys.exit(0 if all(one.is_done for one in result.exercises) else 1)


@click.command()
@click.argument("path", type=PATH, required=False)
@click.option(
    "--to",
    "link",
    required=True,
    envvar="STATGRADE_LINK",
    show_envvar=True,
    metavar="LINK",
    help="Your personal link to the course's server.",
)
@exercise_option
@format_option
@output_option
def submit(
    path: Path | None, link: str, names: tuple[str, ...], form: str, output: Path | None
) -> None:
    """Hand in your work, or what is at PATH, and wait for its feedback.

    Exits with 0 if every check that you may see passes, 1 if not, and 2 if it could not.
    """
    from grader.cli.formats import emit
    from grader.course.course import load_course, root_around
    from grader.student import submitting
    from grader.submissions.names import is_scan

    _protect(output)
    if path is None and not root_around(Path.cwd()):
        raise GraderError("There is no handout around this folder. Name the work to hand in.")
    beside = []
    if path is None:
        course = load_course()
        path = course.own_work
        # A student may well save their PDF or photographs at the top of the handout.
        beside = [one for one in course.root.iterdir() if is_scan(one.name) and path != course.root]
    result = submitting.submit(path, link, names, console.warn, beside)
    emit(result, form, output, None, path)
    sys.exit(0 if all(one.started and one.is_done for one in result.exercises) else 1)


def _protect(output: Path | None) -> None:
    if output and output.suffix in (".py", ".ipynb"):
        raise GraderError(f"{output} would be overwritten by the report. Name another file.")


@click.command("list")
@exercise_option
@course_option
def list_exercises(names: tuple[str, ...], root: Path | None) -> None:
    """Show the exercises, your progress, and what comes next."""
    from grader.student import work

    course = current_course(root, names)
    exercises, submission = course.select(names), work.read(course, None)
    results = {}
    if begun := [one for one in exercises if work.is_begun(one, submission)]:
        with judging(course, begun, first_variant=True) as judge:
            results = {one.name: one for one in judge.grade(submission).exercises if one.started}
    done = {name for name, one in results.items() if one.is_done}
    width = max(len(one.name) for one in exercises)
    console.say(course.title)
    for before, one in zip((None, *exercises), exercises, strict=False):
        if not before or before.chapter != one.chapter:
            console.say(f"\n{one.chapter}")
        result = results.get(one.name)
        sign = "✓" if one.name in done else "✗" if result else "·"
        mark = f"{points(result.score)} / {points(result.max_score)}" if result else "not started"
        console.say(f"  {sign} {one.name:<{width}}  {mark:>11}  {one.title}")
    checks = (
        "every check" if course.has_solutions else "their public checks; hidden ones will follow"
    )
    console.say(f"\n{len(done)} of {len(exercises)} pass {checks}.")
    if course.is_installed:
        console.say("To work on them, make yourself a copy: grader release --out my-work")
    elif following := next((one for one in exercises if one.name not in done), None):
        name = following.name
        console.say(f"Next: {name}. Write it in {console.near(course.own_file(following))}")
        console.say(f"  grader show {name}\n  grader check -e {name} --watch")


@click.command()
@click.argument("name")
@course_option
def show(name: str, root: Path | None) -> None:
    """Show an exercise's statement, or a chapter's lesson."""
    from grader.cli.prose import print_markdown

    print_markdown(current_course(root, [name]).reading(name))


@click.command()
@click.argument("name")
@click.argument("function", required=False)
@course_option
def hint(name: str, function: str | None, root: Path | None) -> None:
    """Show the next hint for an exercise: for FUNCTION, or else for the first that is not right."""
    from grader.cli.prose import print_markdown
    from grader.student import hints, work

    course = current_course(root, [name])
    exercise = course.one(name)
    names = [one for one in exercise.hints if one]
    if function and function not in (*names, *exercise.parameters, *exercise.variables):
        raise GraderError(f"{name} has no {function!r}.{nearest(function, names)}")
    submission = work.read(course, None)
    if names and not function and work.is_begun(exercise, submission):
        with judging(course, [exercise], first_variant=True) as judge:
            from grader.engine import Detail

            [result] = judge.grade(submission, Detail(has_lines=False)).exercises
        function = hints.in_need(exercise, result)
        if not function:
            console.say(f"No check fails. For a hint all the same, add one of: {', '.join(names)}")
            return
    folder = Path(click.get_app_dir("statgrade")) if course.is_installed else course.root
    print_markdown(hints.next_hint(exercise, function or next(iter(names), ""), folder))


@click.command()
@click.argument("name")
@course_option
def solution(name: str, root: Path | None) -> None:
    """Show an exercise's worked solution. A handout has none."""
    from grader.cli.prose import print_markdown

    course = current_course(root, [name])
    exercise = course.one(name)
    if not (course.has_solutions and exercise.reference.exists()):
        raise GraderError(
            "A handout has no solutions. Your instructor may release them after the deadline. "
            "If you have the whole course, name it with --course."
        )
    print_markdown(exercise.worked_solution)


COMMANDS = (check, submit, list_exercises, show, hint, solution)
