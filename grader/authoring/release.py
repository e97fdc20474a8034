"""What each kind of release is made of."""

import time
import uuid
from collections.abc import Sequence
from pathlib import Path

from grader.authoring import contents, pages
from grader.authoring.contents import Files, page
from grader.authoring.manifest import write_release
from grader.authoring.notebooks import from_stub
from grader.authoring.site import site
from grader.authoring.verify import stub_findings
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.digest import digest
from grader.engine import Judge
from grader.errors import GraderError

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
    remarks = []
    if target == "web":
        files, obstacles = site(judge, _handout(judge, judge.exercises, notebooks=False))
        remarks = [f"{name} is left for local work: {why}." for name, why in obstacles.items()]
    elif target == "gradescope":
        files = {"autograder.zip": _gradescope(judge)}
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
    else:
        listed = [
            one
            for one in course.exercises
            if one in judge.exercises or (out / one.stub.relative_to(course.root)).exists()
        ]
        files = _handout(judge, listed, notebooks=target == "notebook")
    kept = write_release(out, files, secret=target in ("gradescope", "prairielearn", "solutions"))
    if _ENTRYPOINT in files:
        (out / _ENTRYPOINT).chmod(0o755)
    return "\n".join([*remarks, _ADVICE[target]]), kept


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
