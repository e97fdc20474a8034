"""Courses that are not served, since students would get something before its time."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from grader.course import settings
from grader.course.course import Course
from grader.course.exercise import Exercise, read_source
from grader.errors import GraderError
from grader.gradebook.records import Policy
from grader.submissions.names import may_build
from grader.text import listed


def require_assignments(course: Course, last: Policy) -> None:
    """Without any, every chapter is open and shows all. A lost file must not bring that about."""
    if last.rules and not course.settings.assignments:
        raise GraderError(
            f"{settings.FILE} has no assignments now, though it had {listed(list(last.rules))}. "
            "Put it back."
        )


def require_data_apart(course: Course) -> None:
    """Every exercise of a chapter is given all its data files, in a handout and when it is run."""
    rules = {name: course.settings.rules(name) for name in course.settings.assignments}
    for name in (name for name in rules if not rules[name].has_opened(course.settings.zone)):
        sooner = [other for other in rules if _opens_sooner(rules[other], rules[name])]
        others = course.select(sooner) if sooner else ()
        _require_apart(course.select([name]), others, f"{name}, which has not opened")
    if rules:
        _require_apart(course.select([]), course.select(list(rules)), "no assignment yet")


def _require_apart(own: Sequence[Exercise], sooner: Sequence[Exercise], purpose: str) -> None:
    for exercise in (one for one in own if one not in sooner):
        beside = [one for one in sooner if one.chapter == exercise.chapter]
        for file in _shared_files(exercise) if beside else ():
            if _may_use(exercise, file) and not any(_names(one, file) for one in beside):
                raise GraderError(
                    f"{file} is for {purpose}, but it would be given out with {beside[0].name}. "
                    f"Move {exercise.name} and its data to a chapter of their own."
                )


def _shared_files(exercise: Exercise) -> list[str]:
    """Those of its chapter, but for the figures that the lesson shows."""
    lesson = read_source(exercise.lesson) if exercise.lesson.exists() else ""
    figures = [f"lesson_figures/{path.name}" for path in exercise.lesson_figures]
    return [*exercise.given_files, *(name for name in figures if name not in lesson)]


def _opens_sooner(one: settings.Rules, other: settings.Rules) -> bool:
    return not one.opens or not other.opens or one.opens.timestamp() < other.opens.timestamp()


def _names(exercise: Exercise, file: str) -> bool:
    """Where another folder has a file of the same name, the folder must be named too."""
    if file in exercise.student_files:
        return True
    path = PurePosixPath(file)
    has_twin = sum(PurePosixPath(one).name == path.name for one in exercise.given_files) > 1
    words = [path.name.removesuffix(".py"), *([path.parent.name] if has_twin else [])]
    text = _text_of(exercise)
    return all(re.search(rf"(?<![\w-]){re.escape(word)}\b", text) for word in words)


def _may_use(exercise: Exercise, file: str) -> bool:
    suffix = PurePosixPath(file).suffix
    is_built = suffix not in ("", ".py") and may_build(_text_of(exercise), suffix)
    return is_built or _names(exercise, file)


def _text_of(exercise: Exercise) -> str:
    paths = (exercise.stub, exercise.public_checks, *exercise.solution.glob("*.py"))
    return "\n".join(read_source(path) for path in paths if path.exists())


def require_zone(course: Course) -> None:
    """The server times each hand-in itself, so it must know where a deadline is meant."""
    dates = (course.settings.rules(name).due for name in course.settings.assignments)
    if not course.settings.timezone and any(due and not due.tzinfo for due in dates):
        raise GraderError(
            f'{settings.FILE} has a deadline and no time zone. Add one, as in timezone = "UTC".'
        )
