"""What a mark depends on. A stored mark is kept only while all of it stays the same."""

import sys
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from pathlib import Path

import msgspec
import numpy
import pytest
import sympy

from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.resources import own_code
from grader.submissions.submission import Submission


def digest(*parts: object) -> str:
    return blake2b(msgspec.msgpack.encode(parts), digest_size=16).hexdigest()


def of_marking(course: Course, exercises: Sequence[Exercise]) -> dict[str, str]:
    """For each exercise: its own files and limits, the course's shared files, and the grader."""
    versions = [sys.version, *(library.__version__ for library in (numpy, pytest, sympy))]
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
    common = digest(versions, _files(own_code()), _files(shared.difference(*owned.values())))
    return {one.name: digest(common, _files(owned[one.name]), one.limits) for one in exercises}


def of_work(submission: Submission) -> str:
    """All of it, since one file may import any other."""
    return digest(submission)


def _files(paths: Iterable[Path]) -> list[tuple[str, bytes]]:
    kept = (path for path in sorted(paths) if path.is_file() and path.suffix != ".pyc")
    return [(path.name, path.read_bytes()) for path in kept]
