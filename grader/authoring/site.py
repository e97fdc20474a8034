"""A course as a static site. It holds what a handout holds, and the means to run it."""

import ast
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.authoring import pages, runtime, wheel
from grader.authoring.contents import Files, page, zipped
from grader.course import packages
from grader.course.course import Course
from grader.course.exercise import Exercise, read_source
from grader.digest import digest
from grader.engine import Judge
from grader.submissions import program, steps
from grader.submissions.notebook import own_file
from grader.text import listed


class Task(NamedTuple):
    """What an exercise's page has beside its statement."""

    exercise: Exercise
    code: str  # the stub, without its statement
    obstacle: str  # why it cannot be done in a browser, if so


class Assets(NamedTuple):
    """What a site needs besides the course: scripts, the editors, and Python."""

    paths: dict[str, Path]  # by their names in the site
    archives: list[str]  # those that Python unpacks
    absent: list[str]  # the course's packages that have no build for a browser


def assets_for(course: Course, exercises: Sequence[Exercise]) -> Assets:
    paths = {f"editor/{path.name}": path for path in runtime.editor().iterdir()}
    paths |= {f"python/{path.name}": path for path in runtime.python().iterdir()}
    paths |= {path.name: path for path in runtime.WEB.glob("*.js")}
    if any(one.typed and not one.is_notebook for one in exercises):
        paths |= {f"maths/{path.name}": path for path in runtime.maths().iterdir()}
    paths["python/grader.zip"] = runtime.compiled(zipped(wheel.package()))
    archives, absent = ["python/libraries.zip", "python/grader.zip"], []
    for requirement in course.packages:
        if any(_needs(one, requirement) and not one.is_notebook for one in exercises):
            name = f"python/package-{packages.name_of(requirement)}.zip"
            try:
                paths[name] = runtime.package(requirement)
                archives.append(name)
            except runtime.Unavailable:
                absent.append(requirement)
    return Assets(paths, archives, absent)


def site(judge: Judge, handout: Files) -> tuple[Files, dict[str, str]]:
    """Also returns, for each exercise that is left for local work, the reason."""
    assets = assets_for(judge.course, judge.exercises)
    files = {name: path.read_bytes() for name, path in assets.paths.items()}
    files |= site_pages(judge.course, judge.exercises, handout, assets)
    versions = {name: digest(content) for name, content in sorted(files.items())}
    files |= {"offline.js": page("web/offline.js", versions=versions), ".nojekyll": b""}
    obstacles = {one.name: _obstacle(one, assets.absent) for one in judge.exercises}
    return files, {name: why for name, why in obstacles.items() if why}


def site_pages(
    course: Course,
    exercises: Sequence[Exercise],
    handout: Files,
    assets: Assets,
    *,
    is_served: bool = False,
) -> Files:
    """If it `is_served`, work is handed in from it. Without any assets, none is done in it."""
    tasks = {one.name: Task(one, _code(one), _obstacle(one, assets.absent)) for one in exercises}
    if not assets.archives:
        tasks = {
            name: one._replace(obstacle="this server has no editor") for name, one in tasks.items()
        }
    files = {}
    files["course.zip"] = zipped(
        {name: one for name, one in handout.items() if name.startswith("exercises/")}
    )
    files["handout.zip"] = zipped(handout)
    runnable = {name: task for name, task in tasks.items() if not task.obstacle}
    files["site.json"] = msgspec.json.encode(
        {
            "archives": assets.archives,
            "exercises": list(runnable),
            "titles": {name: task.exercise.title for name, task in runnable.items()},
            "blanks": {name: [task.code, task.exercise.source] for name, task in runnable.items()},
        }
    )
    scripts = (name for name in assets.paths if name.endswith(".js"))
    modules = sorted(set(scripts) - {"editor/fflate.js", "worker.js"})
    checks = {name: _version_of_checks(task) for name, task in tasks.items()}
    about = {"tasks": tasks, "modules": modules, "checks": checks, "is_served": is_served}
    about["former"] = {old: new for old, new in course.former_names.items() if new in tasks}
    return files | pages.readings(course, exercises, "web/", digest=digest, **about)


def _version_of_checks(task: Task) -> str:
    """When it changes, work that had passed is checked again."""
    exercise = task.exercise
    paths = set(exercise.public_files) - {exercise.stub, exercise.lesson, exercise.hint_file}
    paths -= set(exercise.lesson_figures)
    contents = [path.read_bytes() for path in sorted(paths)]
    return digest(task.code, contents, exercise.forbid, exercise.scanned, *exercise.typed)[:12]


def _code(exercise: Exercise) -> str:
    if exercise.is_notebook:
        return ""
    tree, lines = ast.parse(exercise.source), exercise.source.split("\n")
    end = tree.body[0].end_lineno if ast.get_docstring(tree) is not None else 0
    return "\n".join(lines[end:]).lstrip("\n")


def _obstacle(exercise: Exercise, absent: list[str]) -> str:
    if exercise.is_notebook:
        return "it is a notebook"
    if exercise.scanned:
        return "it asks for a PDF or photographs"
    if exercise.student_files:
        return f"it also asks for {listed(exercise.student_files)}"
    lacking = [packages.name_of(one) for one in absent if _needs(exercise, one)]
    return f"it needs {', '.join(lacking)}, which has no build for a browser" if lacking else ""


def _needs(exercise: Exercise, requirement: str) -> bool:
    if requirement in exercise.packages:
        return True
    paths = [path for path in (*exercise.public_files, exercise.reference) if path.suffix == ".py"]
    statements = [one for path in paths for one in steps.parse(own_file(read_source(path)))]
    imported = {name.partition(".")[0] for one in statements for name in program.imported_by(one)}
    return not imported.isdisjoint(packages.modules([requirement]))
