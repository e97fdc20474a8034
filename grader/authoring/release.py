"""What each kind of release is made of."""

import io
import zipfile
from pathlib import Path

from grader.authoring import contents
from grader.authoring.contents import Files, page
from grader.authoring.manifest import write_release
from grader.authoring.verify import stub_findings
from grader.engine import Judge
from grader.errors import GraderError

_ADVICE = {
    "handout": "Give students that folder. Its README tells them how to start.",
    "notebook": "Give students that folder. Its README tells them how to start.",
    "gradescope": "Upload autograder.zip to Gradescope. It holds the solutions: keep it private.",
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
        if broken := judge.broken(exercise):
            raise GraderError(
                f"The reference does not pass {next(iter(broken))}. "
                f"See why with: grader verify -e {exercise.name}"
            )
        for finding in stub_findings(judge, exercise):
            raise GraderError(f"{finding.path}: {finding.text}")
    if target == "gradescope":
        files = {"autograder.zip": _gradescope(judge)}
    elif target == "classroom50":
        files = contents.tools() | contents.public_course(judge, judge.exercises, "course/")
        files["autograder.py"] = page("release/autograder.py")
    else:
        files = _handout(judge, out, notebooks=target == "notebook")
    return _ADVICE[target], write_release(out, files, secret=target == "gradescope")


def _handout(judge: Judge, out: Path, *, notebooks: bool) -> Files:
    course = judge.course
    listed = [
        one
        for one in course.exercises
        if one in judge.exercises or (out / one.stub.relative_to(course.root)).exists()
    ]
    files = contents.tools() | contents.public_course(judge, listed)
    files |= contents.statements(course, judge.exercises)
    if notebooks:
        files |= {f"{one.name}.ipynb": contents.notebook(course, one) for one in judge.exercises}
    return files | {
        "README.md": page(
            "release/README.md", course=course, exercises=listed, notebooks=notebooks
        ),
        "pytest.ini": page("release/pytest.ini"),
        ".gitignore": page("gitignore"),
        ".github/workflows/check.yml": page("release/check.yml"),
    }


def _gradescope(judge: Judge) -> bytes:
    files = contents.tools() | contents.secret_course(judge.course, judge.exercises, "course/")
    scripts = {name: page(f"release/{name}") for name in ("setup.sh", "run_autograder")}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (scripts | files).items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
