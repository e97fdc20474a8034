"""A course as a static site. It holds what a handout holds, and the means to run it."""

import ast
import tempfile
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.authoring import pages, runtime, wheel
from grader.authoring.contents import Files, page, zipped
from grader.course import packages
from grader.course.exercise import Exercise, read_source
from grader.digest import digest
from grader.engine import Judge
from grader.submissions import program, steps
from grader.submissions.notebook import own_file


class Task(NamedTuple):
    """What an exercise's page has beside its statement."""

    exercise: Exercise
    code: str  # the stub, without its statement
    obstacle: str  # why it cannot be done in a browser, if so


def site(judge: Judge, handout: Files) -> tuple[Files, dict[str, str]]:
    """Also returns, for each exercise that is left for local work, the reason."""
    course, python = judge.course, runtime.python()
    files = {f"editor/{path.name}": path.read_bytes() for path in runtime.editor().iterdir()}
    files |= {f"python/{path.name}": path.read_bytes() for path in python.iterdir()}
    files |= {path.name: path.read_bytes() for path in runtime.WEB.glob("*.js")}
    if any(one.typed and not one.is_notebook for one in judge.exercises):
        files |= {f"maths/{path.name}": path.read_bytes() for path in runtime.maths().iterdir()}
    archives, absent = ["python/libraries.zip", "python/grader.zip"], []
    for requirement in course.packages:
        if any(_needs(one, requirement) and not one.is_notebook for one in judge.exercises):
            try:
                archives.append(f"python/package-{packages.name_of(requirement)}.zip")
                files[archives[-1]] = runtime.package(requirement).read_bytes()
            except runtime.Unavailable:
                archives.pop()
                absent.append(requirement)
    tasks = {one.name: Task(one, _code(one), _obstacle(one, absent)) for one in judge.exercises}
    files["python/grader.zip"] = _compiled_grader(python)
    files["course.zip"] = zipped(
        {name: one for name, one in handout.items() if name.startswith("exercises/")}
    )
    files["handout.zip"] = zipped(handout)
    runnable = {name: task for name, task in tasks.items() if not task.obstacle}
    files["site.json"] = msgspec.json.encode(
        {
            "archives": archives,
            "exercises": list(runnable),
            "titles": {name: task.exercise.title for name, task in runnable.items()},
            "blanks": {name: [task.code, task.exercise.source] for name, task in runnable.items()},
        }
    )
    scripts = (name for name in files if name.endswith(".js"))
    modules = sorted(set(scripts) - {"editor/fflate.js", "worker.js"})
    checks = {name: _version_of_checks(task) for name, task in tasks.items()}
    files |= pages.readings(
        course, judge.exercises, "web/", tasks=tasks, modules=modules, checks=checks, digest=digest
    )
    versions = {name: digest(content) for name, content in sorted(files.items())}
    files |= {"offline.js": page("web/offline.js", versions=versions), ".nojekyll": b""}
    return files, {name: task.obstacle for name, task in tasks.items() if task.obstacle}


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
    lacking = [packages.name_of(one) for one in absent if _needs(exercise, one)]
    return f"it needs {', '.join(lacking)}, which has no build for a browser" if lacking else ""


def _needs(exercise: Exercise, requirement: str) -> bool:
    if requirement in exercise.packages:
        return True
    paths = [path for path in (*exercise.public_files, exercise.reference) if path.suffix == ".py"]
    statements = [one for path in paths for one in steps.parse(own_file(read_source(path)))]
    imported = {name.partition(".")[0] for one in statements for name in program.imported_by(one)}
    return not imported.isdisjoint(packages.modules([requirement]))


def _compiled_grader(python: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "grader.zip")
        path.write_bytes(zipped(wheel.package()))
        runtime.compile_for(python, [path], path)
        return path.read_bytes()
