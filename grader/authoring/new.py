"""A course of one's own, and the skeleton of an exercise."""

import importlib.util
import keyword
import re
import secrets
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.authoring import contents
from grader.course.course import SEED_FILE, Course
from grader.course.exercise import Exercise
from grader.course.settings import Settings
from grader.errors import GraderError


def new_course(root: Path, origin: Course, exercises: Sequence[Exercise]) -> None:
    if root.exists() and (root.is_file() or any(p.name != ".git" for p in root.iterdir())):
        raise GraderError(f"{root} already holds files. Name a new or an empty folder.")
    own = Settings(
        title=root.resolve().name, packages=origin.settings.packages if exercises else ()
    )
    files = contents.secret_course(replace(origin, settings=own), exercises, "")
    files[SEED_FILE.as_posix()] = f"{secrets.token_hex(16)}\n".encode()
    for name, content in (files | {".gitignore": contents.page("gitignore")}).items():
        _write(root / name, content)


def new_exercise(course: Course, name: str, chapter: str | None) -> list[Path]:
    chapter = chapter or (course.exercises[-1].chapter if course.exercises else "01_basics")
    require_usable(name)
    if not re.fullmatch(r"\w[\w-]{0,60}", chapter):
        raise GraderError(f"{chapter!r} cannot name a chapter. Use a name such as 01_basics.")
    exercise = Exercise(course.root, chapter, name)
    files = {
        exercise.stub: "stub.py",
        exercise.public_checks: "public.py",
        exercise.hint_file: "hints.md",
        exercise.reference: "reference.py",
        exercise.solution / f"test_{name}_hidden.py": "hidden.py",
        exercise.solution / "mistakes" / "divided_by_n.py": "mistake.py",
        exercise.solution / "alternatives" / "with_numpy.py": "alternative.py",
    }
    taken = [one.stub for one in course.exercises if one.name == name]
    if taken := taken + [path for path in files if path.exists()]:
        raise GraderError(f"{taken[0]} exists already. Choose another name.")
    for path, template in files.items():
        _write(path, contents.page(f"new/{template}", title=name.replace("_", " ").capitalize()))
    return list(files)


def require_usable(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,60}", name) or keyword.iskeyword(name):
        raise GraderError(f"{name!r} cannot name a Python file. Use a name such as sample_mean.")
    is_module = name in sys.stdlib_module_names or importlib.util.find_spec(name)
    if is_module or name.startswith("test_"):
        raise GraderError(
            f"Python or pytest already gives {name!r} a meaning. Choose another name."
        )


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
