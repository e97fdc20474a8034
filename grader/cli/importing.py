"""The command that imports otter's and nbgrader's masters."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import console
from grader.cli.common import PATH, apart, course_option, own_course
from grader.course import masters
from grader.course.course import Course
from grader.course.exercise import RECORD, why_unusable
from grader.course.masters import Link
from grader.errors import GraderError
from grader.reports.plain import one_line, points

if TYPE_CHECKING:
    from grader.importing.making import Made

_HEADER = ("Master", "Exercise", "Checked", "By hand", "Lost", "Carried over")


@click.command("import")
@click.argument("source", type=PATH)
@click.option("--name", metavar="NAME", help="For one notebook: the exercise to make or update.")
@click.option("--overwrite", is_flag=True, help="Replace files that you have edited since.")
@course_option
def import_masters(source: Path, name: str | None, overwrite: bool, root: Path | None) -> None:
    """Make exercises from otter masters or nbgrader sources. SOURCE is one, or a folder of them.

    Exits with 1 if anything did not carry over that changes the handout or a mark.
    """
    from grader.sandbox.processes import JUDGE_ENVIRONMENT

    os.environ.update(JUDGE_ENVIRONMENT)  # before the master's libraries are imported
    course = own_course(root)
    if not source.exists():
        raise GraderError(f"{source} does not exist. Give a master notebook, or a folder of them.")
    if source.is_dir() and name:
        raise GraderError("--name is for one notebook. Leave it out for a folder.")
    if source.is_dir():
        sys.exit(_import_folder(source, course, overwrite))
    from grader.importing.making import make, unimported

    link = _link(source, name, course, overwrite)
    made = make(link, overwrite)
    _summarise(link, made)
    master = made.converted.master
    has_date = not master.due or _add_assignment(master.assignment, {link: made}, overwrite)
    if others := unimported(link, made.converted):
        console.say(f"\n{others}")
    if made.converted.lost:
        lost = points(made.converted.lost)
        console.say(f"\nPoints lost: {lost}. Mend the master, and import it again.")
    else:
        console.say(f"\nNext: grader release -e {link.name} --out handout")
    sys.exit(0 if made.is_faithful and has_date else 1)


def _link(notebook: Path, name: str | None, course: Course, overwrite: bool) -> Link:
    from grader.importing.folders import as_name

    links = {link.name: link for link in masters.links(course.root)}
    earlier = [link.name for link in links.values() if link.master == notebook.resolve()]
    is_told, name = bool(name or overwrite), name or next(iter(earlier), as_name(notebook.stem))
    if name in links and name not in earlier and (links[name].is_inside or not is_told):
        raise GraderError(f"{name} is made from {links[name].master}. Choose another --name.")
    if (was := masters.lost(course.root).get(name)) and not is_told:
        raise GraderError(
            f"{name} was made from {was}, which is gone. If this is that master, add "
            f"--name {name}. If not, choose another --name."
        )
    if why := why_unusable(name):
        raise GraderError(why)
    own = [exercise for exercise in course.exercises if exercise.name == name]
    link = Link(course.root, own[0].chapter if own else name, name, notebook)
    chapter = course.root / "exercises" / link.chapter
    if chapter.exists() and not (link.solution / RECORD).exists():
        path = own[0].stub if own else chapter
        raise GraderError(f"{path} exists, and was not imported. Choose another --name.")
    return link


def _import_folder(folder: Path, course: Course, overwrite: bool) -> int:
    """Returns the exit status."""
    from grader.importing import folders
    from grader.importing.making import make

    plan = folders.plan(folder, course)
    rows: list[Sequence[str]] = []
    made: dict[Link, Made] = {}
    for link in plan.links:
        shown = os.path.relpath(link.master, folder.resolve())
        try:
            made[link] = apart(make, link, overwrite)
        except GraderError as error:
            console.say(f"Not imported: {error}\n")
            rows.append((shown, "", "", "", "", "nothing: see above"))
        else:
            _summarise(link, made[link])
            console.say()
            rows.append((shown, link.name, *_figures(made[link])))
    have_dates = [
        _add_assignment(name, {link: made[link] for link in links if link in made}, overwrite)
        for name, links in plan.assignments.items()
    ]
    handed_out = {
        link.master.with_name(name)
        for link, one in made.items()
        for name in one.converted.master.made_files
    }
    for path, reason in plan.skipped.items():
        outcome = f"handed out: {reason}" if path in handed_out else f"skipped: {reason}"
        rows.append((os.path.relpath(path, folder.resolve()), "", "", "", "", outcome))
    lost = _lost_among(plan.links, folder, course)
    for name, master in lost.items():
        console.say(
            f"{name} still counts, though its master {master} is gone. If it was renamed or moved, "
            f"delete the exercise that is new here, and run: grader import NOTEBOOK --name {name}\n"
        )
    _print_table([_HEADER, *rows])
    if not made:
        return 2
    is_faithful = all(link in made and made[link].is_faithful for link in plan.links)
    return 0 if is_faithful and all(have_dates) and not lost else 1


def _lost_among(links: Sequence[Link], folder: Path, course: Course) -> dict[str, Path]:
    """Those whose master lay in this folder, or had the name of one that lies there now."""
    names = {link.master.name for link in links}
    return {
        name: master
        for name, master in masters.lost(course.root).items()
        if master.is_relative_to(folder.resolve()) or master.name in names
    }


def _add_assignment(name: str, made: dict[Link, "Made"], overwrite: bool) -> bool:
    """Whether it has the due date that the original tool has."""
    from grader.importing.install import add_assignment

    for link, first in made.items():
        names, due = [one.name for one in made], first.converted.master.due
        kept = add_assignment(link.root, name, names, due, overwrite=overwrite)
        if kept:
            console.say(f"{kept}\n")
        return not kept
    return True


def _summarise(link: Link, made: "Made") -> None:
    from grader.reports.rendering import render

    place = console.near(link.root / "exercises" / link.chapter / f"{link.name}.ipynb")
    console.say(render("imported/summary.txt", made=made, place=place))


def _figures(made: "Made") -> list[str]:
    converted = made.converted
    checked = sum(draft.points for draft in converted.checks)
    by_hand = sum(question.points for question in converted.master.manual)
    outcome = "all" if made.is_faithful else "not all: see above"
    return [*map(points, (checked, by_hand, converted.lost)), outcome]


def _print_table(rows: list[Sequence[str]]) -> None:
    rows = [list(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        console.say("  ".join(map(str.ljust, row, widths)).rstrip())
