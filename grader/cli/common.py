"""The options that commands share, and the judge that they start."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grader.cli import console
from grader.course import masters, packages
from grader.course.course import Course, course_root, load_course, root_around
from grader.course.exercise import Exercise
from grader.course.snapshot import snapshot
from grader.errors import GraderError
from grader.sandbox import system

if TYPE_CHECKING:
    from grader.engine import Judge

Value = TypeVar("Value")
Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)


course_option = click.option(
    "--course",
    "root",
    type=PATH,
    metavar="DIR",
    help="The course. By default the one around this folder, or else the built-in one.",
)
exercise_option = click.option(
    "-e",
    "--exercise",
    "names",
    multiple=True,
    metavar="NAME",
    help="Only this exercise, chapter or assignment. May be repeated.",
)
jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 256),
    default=lambda: len(system.cores()),
    metavar="N",
    help="How many judges work side by side. By default, one for each core.",
)
unconfined_option = click.option(
    "--unconfined", is_flag=True, help="Run the code even where this system cannot confine it."
)


def port_option(default: int) -> Callable[[Command], Command]:
    return click.option(
        "--port",
        type=click.IntRange(0, 65535),
        default=default,
        metavar="N",
        help="0 takes any that is free.",
        show_default=True,
    )


def require_packages(feature: str, needed: Sequence[str]) -> None:
    if absent := packages.missing(needed):
        raise GraderError(f"{feature} needs more packages: {packages.install_command(absent)}")


def current_course(root: Path | None, names: Sequence[str] | None) -> Course:
    """With the exercises that `names` selects made anew, wherever their masters have changed."""
    root = course_root(root)
    links = [] if names is None else masters.links(root)
    lost = {} if names is None else masters.lost(root)
    if names and (links or lost):
        with contextlib.suppress(GraderError):  # one of them may not have been made yet
            selected = {exercise.name for exercise in load_course(root).select(names)}
            links = [link for link in links if link.name in selected]
            lost = {name: master for name, master in lost.items() if name in selected}
    for name, master in lost.items():
        console.warn(
            f"{name} is used as it was last imported: {console.near(master)} is not there."
        )
    for link in (link for link in links if link.is_outdated):
        console.warn(f"Making {link.name} from {console.near(link.master)}")
        if notes := apart(_remake, link):
            console.warn(notes.rstrip())
    return load_course(root)


def _remake(link: masters.Link) -> str:
    from grader.importing.making import remake

    return remake(link)


def apart(function: Callable[..., Value], *args: object) -> Value:
    """Call it in a new process. A master's checks must meet no module that another has loaded."""
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    from grader.sandbox.processes import JUDGE_ENVIRONMENT

    os.environ.update(JUDGE_ENVIRONMENT)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            return process.submit(function, *args).result()
        except BrokenExecutor:
            raise GraderError("One of the master's tests crashes Python. Mend it.") from None


def own_course(root: Path | None) -> Course:
    """One that exercises can be added to."""
    if not (root or root_around(Path.cwd())):
        raise GraderError("There is no course around this folder. Make one: grader new course DIR")
    return staff_course(root)


def staff_course(root: Path | None, names: Sequence[str] | None = None) -> Course:
    course = current_course(root, names)
    if not course.has_solutions:
        raise GraderError(
            f"{course.root} has no solutions folder, so it is a handout. "
            "Run this in the full course, or pass --course."
        )
    return course


@contextlib.contextmanager
def judging(
    course: Course,
    exercises: Sequence[Exercise],
    *closed: Path,
    canary: bool = False,
    remedy: str = "To grade code that you trust, pass --unconfined.",
    frozen: bool = False,
    first_variant: bool = False,
) -> Iterator["Judge"]:
    """With `canary`, confinement is proved first: the code to be run is someone else's.

    With `frozen`, the judge works from a snapshot, so no edit to the course can reach it.
    """
    from grader.sandbox.launcher import Launcher
    from grader.sandbox.processes import JUDGE_ENVIRONMENT

    os.environ.update(JUDGE_ENVIRONMENT)
    packages.require_installed(course.settings.packages)
    for exercise in exercises:
        if missing := packages.missing(exercise.packages):
            command = packages.install_command(missing)
            console.warn(f"Parts of {exercise.name} cannot be run until you do this: {command}")
    preload = packages.to_preload(course.settings.packages)
    with Launcher([*course.secrets, *closed], preload) as launcher, contextlib.ExitStack() as stack:
        from grader.engine import Judge
        from grader.sandbox.canary import Unconfined, require_confinement
        from grader.sandbox.interruptions import MachineFault

        if frozen:
            course = stack.enter_context(snapshot(course, launcher.base))
            names = {one.name for one in exercises}
            exercises = [one for one in course.exercises if one.name in names]
        judge = Judge(course, exercises, launcher)
        for exercise in exercises:  # once, and not in every judge
            launcher.shared(exercise)
        if canary:
            try:
                require_confinement(launcher, course.root / "solutions")
            except Unconfined as error:
                raise GraderError(f"{error} {remedy}".strip()) from None
        try:
            yield judge.as_dealt(dict.fromkeys(judge.pools, 1)) if first_variant else judge
        except MachineFault as fault:
            raise GraderError(fault.message) from None
