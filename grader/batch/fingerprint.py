"""What a mark depends on. A stored mark is kept only while all of it stays the same."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from grader.course import packages
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.digest import digest
from grader.resources import TEMPLATES, own_code

LIBRARIES = ("numpy", "sympy", "mpmath", "pytest")


def of_marking(course: Course, exercises: Sequence[Exercise]) -> dict[str, str]:
    """For each exercise: its own files and limits, the course's shared files, and the grader."""
    versions = [sys.version, *packages.versions([*LIBRARIES, *course.settings.packages])]
    owned = {
        one.name: [one.stub, one.public_checks, *one.solution.rglob("*")]
        for one in course.exercises
    }
    shared = {
        *course.root.glob("*.py"),
        *course.root.glob("exercises/**/*"),
        *course.root.glob("solutions/**/*"),
    }
    shared = {path for path in shared if path.suffix != ".md" and path.name != "course.toml"}
    # Which file answers which exercise depends on the names in every stub.
    asked = {one.name: [*one.parameters, *one.variables] for one in course.exercises}
    given = {
        one.name: [one.stub.parent / name for name in one.given_files] for one in course.exercises
    }
    shared = shared.difference(*owned.values(), *given.values())
    common = digest(versions, asked, of_grader(), _files(shared))
    chapters = {one.chapter: one for one in exercises}
    data = {chapter: digest(_files(given[one.name])) for chapter, one in chapters.items()}
    return {
        one.name: digest(
            common,
            data[one.chapter],
            _files(owned[one.name]),
            one.settings,
            packages.versions(one.packages),
        )
        for one in exercises
    }


@cache
def of_grader() -> str:
    return digest(_files(own_code()))


def of_views() -> str:
    return digest(of_grader(), _files(TEMPLATES.iterdir()))


def _files(paths: Iterable[Path]) -> list[tuple[str, str]]:
    kept = (path for path in sorted(paths) if path.is_file() and path.suffix != ".pyc")
    return [(path.name, digest(path.read_bytes())) for path in kept]
