"""Worked solutions wait until every student's time is up."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from pathlib import Path

from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import GraderError
from grader.gradebook import database, folder
from grader.gradebook.database import Gradebook
from grader.gradebook.deadlines import in_course_time, open_until
from grader.gradebook.records import EVERYONE, Policy
from grader.gradebook.state import MARKER, LastRun


def require_closed(
    course: Course, exercises: Sequence[Exercise], results: Path | None
) -> list[str]:
    """Extensions are in results folders: the one named, and the course's own nearby."""
    names = {exercise.name for exercise in exercises}
    concerned = [name for name in course.settings.assignments if names & {*course.groups[name]}]
    ends = {name: course.settings.rules(name).end(course.settings.zone) for name in concerned}
    for name, end in ends.items():
        if end and end > datetime.now(timezone.utc):
            rules = course.settings.rules(name)
            until = end.astimezone(course.settings.zone) if course.settings.zone else rules.due
            raise GraderError(
                f"{name} is open until {until:%Y-%m-%d %H:%M}. Name an earlier assignment with -e, "
                "or wait."
            )
    if not any(ends.values()):
        return []
    folders = [results] if results else list(_nearby(course))
    for root in folders:
        folder.require_results(root)
        folder.require_sound(root)
        with database.opened(root / folder.DATABASE) as gradebook:
            folder.require_overrides_read(root, gradebook.state(LastRun))
            _require_no_extension(gradebook, names)
    return [] if folders else ["No extension was looked for. Name the results with --results."]


def _require_no_extension(gradebook: Gradebook, names: set[str]) -> None:
    policy = gradebook.policy()
    for person in (EVERYONE, *gradebook.people()):
        history = gradebook.history_without_verdicts(person)
        for name in names & policy.exercises.keys():
            for assignment in policy.exercises[name].deadlines or [""]:
                if until := open_until(history, policy, [name], assignment):
                    who = "Everyone" if person == EVERYONE else person.student.id
                    raise GraderError(
                        f"{who} can hand in {name} until {in_course_time(until, policy)}. Wait "
                        "until then, or withdraw the extension."
                    )


def _nearby(course: Course) -> Iterator[Path]:
    places = {course.root, course.root.parent, Path.cwd()}
    for root in {marker.parent for place in places for marker in place.glob(f"*/{MARKER}")}:
        if (root / folder.DATABASE).is_file():
            with database.reopened(root / folder.DATABASE) as gradebook:
                is_own = gradebook.state(Policy).title == course.title
                is_demo = gradebook.state(LastRun).demo
            if is_own and not is_demo:
                yield root
