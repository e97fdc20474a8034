"""A course of one's own, and the skeleton of an exercise."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path

import tomlkit
from msgspec.structs import replace

from grader import atomic
from grader.authoring import contents
from grader.course import settings
from grader.course.course import SEED_FILE, Course
from grader.course.exercise import DEALS, Exercise, why_unusable
from grader.course.settings import Settings
from grader.errors import GraderError

USUAL_VARIANTS = 20


def new_course(root: Path, origin: Course, exercises: Sequence[Exercise]) -> None:
    if root.exists() and (root.is_file() or any(p.name != ".git" for p in root.iterdir())):
        raise GraderError(f"{root} already holds files. Name a new or an empty folder.")
    own = Settings(
        title=root.resolve().name, packages=origin.settings.packages if exercises else ()
    )
    files = contents.secret_course(replace(origin, settings=own), exercises, "")
    files = {name: content for name, content in files.items() if Path(name).name != DEALS}
    files[SEED_FILE.as_posix()] = f"{secrets.token_hex(16)}\n".encode()
    for name, content in (files | {".gitignore": contents.page("gitignore")}).items():
        _write(root / name, content)


def new_exercise(
    course: Course,
    name: str,
    chapter: str | None,
    *,
    notebook: bool = False,
    variants: bool = False,
) -> list[Path]:
    """A `notebook` starts as a master with its data. Its other files are made from that."""
    if notebook and not chapter:  # a chapter's data goes out with each of its exercises
        chapter = name
    chapter = chapter or (course.exercises[-1].chapter if course.exercises else "01_basics")
    if why := why_unusable(name):
        raise GraderError(why)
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
    if notebook and variants:
        raise GraderError("Start it with --notebook alone, and then add a variant.py to it.")
    if variants:
        files = {
            exercise.stub: "variants/stub.py",
            exercise.public_checks: "variants/public.py",
            exercise.drawing: "variants/variant.py",
            exercise.reference: "variants/reference.py",
            exercise.solution / f"test_{name}_hidden.py": "variants/hidden.py",
            exercise.solution / "mistakes" / "without_the_root.py": "variants/mistake.py",
        }
    if notebook:
        files = {
            exercise.master_folder / f"{name}.ipynb": "master.ipynb",
            exercise.master_folder / "data" / f"{name}.csv": "heights.csv",
        }
    taken = [one.stub for one in course.exercises if one.name == name]
    if taken := taken + [path for path in files if path.exists()]:
        raise GraderError(f"{taken[0]} exists already. Choose another name.")
    title = name.replace("_", " ").capitalize()
    for path, template in files.items():
        _write(path, contents.page(f"new/{template}", title=title, name=name))
    if variants:
        return [*files, _set_variants(exercise)]
    return list(files)


def _set_variants(exercise: Exercise) -> Path:
    path = exercise.root / settings.FILE
    document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    every = document.setdefault("exercises", tomlkit.table(is_super_table=True))
    every.setdefault(exercise.name, tomlkit.table())["variants"] = USUAL_VARIANTS
    atomic.update(path, tomlkit.dumps(document))
    return path


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
