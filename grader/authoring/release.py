"""What each kind of release is made of."""

import time
import uuid
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from grader.authoring import contents, leaks, pages, platform_limits
from grader.authoring.contents import Files, page
from grader.authoring.manifest import remove_unedited, write_release
from grader.authoring.notebooks import from_stub
from grader.authoring.site import site
from grader.authoring.verify import stub_findings
from grader.course.course import Course
from grader.course.exercise import OWN_IN_CHAPTER, Exercise
from grader.digest import digest
from grader.engine import Judge
from grader.errors import GraderError

# The grader and Python themselves, and the site's two zips, which hold a handout.
_NOT_THE_COURSES = (contents.TOOLS, "python/", "editor/", "course.zip", "handout.zip")
_ENTRYPOINT = "question/tests/run.sh"
_ADVICE = {
    "handout": "Give students that folder. Its README tells them how to start.",
    "notebook": "Give students that folder. Its README tells them how to start.",
    "web": "Put that folder on any web server. To try it, run python3 -m http.server in it.",
    "gradescope": "Upload autograder.zip to Gradescope. It holds the solutions: keep it private.",
    "prairielearn": "Its README says where each part goes. It has the solutions: keep it private.",
    "solutions": "These pages have the answers. Wait for any extensions before you hand them out.",
    "classroom50": "Put its files in CLASSROOM/autograders/ASSIGNMENT/. They hold nothing hidden.",
}


def release(judge: Judge, target: str, out: Path) -> tuple[str, list[Path]]:
    """Returns what to do next, and the edited files that were left alone."""
    course = judge.course
    inside = any(
        out.resolve().is_relative_to(course.root / name) for name in ("exercises", "solutions")
    )
    if inside or (out / "solutions").exists() or course.root.is_relative_to(out.resolve()):
        raise GraderError(f"{out} overlaps a course and its solutions. Choose another --out.")
    for exercise in judge.exercises:
        if broken := judge.known(exercise).broken:
            raise GraderError(
                f"The reference does not pass {next(iter(broken))}. "
                f"See why with: grader verify -e {exercise.name}"
            )
        for finding in stub_findings(judge, exercise):
            raise GraderError(f"{finding.path}: {finding.text}")
    is_secret = target in ("gradescope", "prairielearn", "solutions")
    remarks, handout = [], {}
    if target == "web":
        handout = _handout(judge, judge.exercises, notebooks=False)
        files, obstacles = site(judge, handout)
        remarks += [f"{name} is left for local work: {why}." for name, why in obstacles.items()]
    elif target == "gradescope":
        files = {"autograder.zip": _gradescope(judge)}
        remarks += platform_limits.of_gradescope(judge.exercises)
    elif target == "prairielearn":
        files = _prairielearn(judge)
    elif target == "solutions":
        _require_closed(course, judge.exercises)
        files = pages.worked_solutions(course, judge.exercises)
    elif target == "classroom50":
        files = contents.tools(judge.course) | contents.public_course(
            judge, judge.exercises, "course/"
        )
        files["autograder.py"] = page("release/autograder.py")
        remarks += platform_limits.of_classroom(files)
    else:
        listed = [
            one
            for one in course.exercises
            if one in judge.exercises or (out / one.stub.relative_to(course.root)).exists()
        ]
        files = _handout(judge, listed, notebooks=target == "notebook")
    if not is_secret:
        remarks[:0] = _guard(judge, handout | files)
    kept = write_release(out, files, secret=is_secret)
    remove_unedited(out, partial(_is_withdrawn, course))
    if _ENTRYPOINT in files:
        (out / _ENTRYPOINT).chmod(0o755)
    return "\n".join([*remarks, _ADVICE[target]]), kept


def _guard(judge: Judge, files: Files) -> list[str]:
    """Returns a list of the unusual files that students get."""
    root = judge.course.root
    paths = {path for exercise in judge.exercises for path in exercise.public_files}
    sources = {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(paths)}
    made = {
        name: content
        for name, content in files.items()
        if not (name.startswith(_NOT_THE_COURSES) or content in sources.values())
    }
    leaks.require_none(judge.course, sources, made)
    for one in judge.exercises:
        paths -= {one.stub, one.public_checks, one.hint_file, one.lesson, *one.lesson_figures}
    others = [f"  {path.relative_to(root).as_posix()}" for path in sorted(paths)]
    return ["Besides stubs, checks, hints and lessons, students get:", *others] if others else []


def _is_withdrawn(course: Course, name: str) -> bool:
    """Whether this file of an earlier release was a given one or a hint, and is so no longer."""
    parts = name.removeprefix("course/").split("/", 2)
    if len(parts) == 3 and parts[0] == "exercises" and parts[2].startswith("hints/"):
        chapter = course.root / "exercises" / parts[1]
        return chapter.exists() and not (chapter / parts[2]).exists()
    if len(parts) < 3 or parts[0] != "exercises" or parts[2].startswith(OWN_IN_CHAPTER):
        return False
    own = [one for one in course.exercises if one.chapter == parts[1]]
    return bool(own) and not any(parts[2] in (one.stub.name, *one.given_files) for one in own)


def _require_closed(course: Course, exercises: Sequence[Exercise]) -> None:
    zone = course.settings.zone
    for name, assignment in course.settings.assignments.items():
        due = assignment.deadline
        is_open = due and due.replace(tzinfo=due.tzinfo or zone).timestamp() > time.time()
        if is_open and {one.name for one in exercises} & set(course.groups[name]):
            raise GraderError(
                f"{name} is not due until {due:%Y-%m-%d %H:%M}. "
                "Name an earlier assignment with -e, or wait."
            )


def _handout(judge: Judge, listed: Sequence[Exercise], *, notebooks: bool) -> Files:
    """`listed` has the exercises of this release, and of earlier ones into the same folder."""
    course = judge.course
    files = contents.tools(judge.course) | contents.public_course(judge, listed)
    files |= {f"statements/{name}": one for name, one in pages.readings(course, listed).items()}
    for one in (one for one in judge.exercises if notebooks and not one.is_notebook):
        files[f"{one.name}.ipynb"] = from_stub(course, one)
        for name in one.given_files:  # a notebook finds them beside itself
            content = (one.stub.parent / name).read_bytes()
            if files.setdefault(name, content) != content:
                raise GraderError(f"Two chapters have a {name}. Release them one by one, with -e.")
    return files | {
        "README.md": page(
            "release/README.md", course=course, exercises=listed, notebooks=notebooks
        ),
        "pytest.ini": page("release/pytest.ini"),
        ".gitignore": page("gitignore"),
        ".github/workflows/check.yml": page("release/check.yml"),
    }


def _prairielearn(judge: Judge) -> Files:
    course, exercises = judge.course, judge.exercises
    is_light = not course.settings.packages and not any(one.is_notebook for one in exercises)
    about = {
        "course": course,
        "exercises": exercises,
        "timeout": 30 if is_light else 120,  # 30 is the platform's default
        "uuid": str(
            uuid.uuid5(uuid.NAMESPACE_OID, digest(course.title, [one.name for one in exercises]))
        ),
    }
    names = ("README.md", "Dockerfile", "question/info.json", "question/question.html", _ENTRYPOINT)
    files = {name: page(f"release/prairielearn/{Path(name).name}", **about) for name in names}
    secret = contents.secret_course(course, exercises, "question/tests/course/")
    return files | contents.tools(course) | secret


def _gradescope(judge: Judge) -> bytes:
    files = contents.tools(judge.course) | contents.secret_course(
        judge.course, judge.exercises, "course/"
    )
    scripts = {name: page(f"release/{name}") for name in ("setup.sh", "run_autograder")}
    return contents.zipped(scripts | files, executable=scripts)
