"""What a machine is sent before any submission: the course, and what it must prove."""

import platform
from pathlib import Path

from msgspec import Struct

from grader.batch import fingerprint
from grader.course import packages
from grader.engine import Judge


class Briefing(Struct, frozen=True):
    packages: list[str]
    versions: dict[str, str]
    preload: tuple[str, ...]
    files: dict[str, bytes]  # of the course
    findings: dict[str, str]  # by exercise to be graded

    @classmethod
    def of(cls, judge: Judge) -> "Briefing":
        own = [package for exercise in judge.exercises for package in exercise.packages]
        needed = [*fingerprint.LIBRARIES, *judge.course.settings.packages, *own]
        files = _course_files(judge.course.root)
        preload = tuple(packages.to_preload(judge.course.settings.packages))
        return cls(needed, versions(needed), preload, files, findings(judge))

    def write_course(self, root: Path) -> None:
        for name, content in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)


def versions(needed: list[str]) -> dict[str, str]:
    libraries = {packages.name_of(one): packages.version(one) for one in needed}
    own = f"with the code {fingerprint.of_grader()[:8]}"
    return {"Python": platform.python_version(), "statgrade": own, **libraries}


def findings(judge: Judge) -> dict[str, str]:
    """Each exercise's checks, and how its reference does in them."""
    found = {}
    for exercise in judge.exercises:
        known = judge.known(exercise)
        checks = [(check.name, check.points, check.name in known.broken) for check in known.checks]
        found[exercise.name] = repr(checks)
    return found


def _course_files(root: Path) -> dict[str, bytes]:
    paths = [*root.glob("*.py"), *root.glob("exercises/**/*"), *root.glob("solutions/**/*")]
    kept = (path for path in paths if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in kept}
