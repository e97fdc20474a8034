"""Worked solutions wait until every student's time is up."""

from datetime import datetime, timezone
from pathlib import Path

from grader.batch.own_course import nearby_results
from grader.batch.recording import record_course
from grader.engine import Judge
from grader.errors import GraderError
from grader.gradebook import database, folder
from grader.gradebook.database import Gradebook
from grader.gradebook.deadlines import in_course_time, open_until
from grader.gradebook.records import EVERYONE
from grader.gradebook.state import LastRun


def require_closed(judge: Judge, results: Path | None) -> list[str]:
    """Extensions are in results folders: the one named, and the course's own nearby."""
    course, names = judge.course, {exercise.name for exercise in judge.exercises}
    concerned = [name for name in course.settings.assignments if names & {*course.groups[name]}]
    ends = {name: course.settings.rules(name).end(course.settings.zone) for name in concerned}
    for name, end in ends.items():
        rules = course.settings.rules(name)
        if not (end or rules.has_opened(course.settings.zone)):
            raise GraderError(f"{name} has not opened yet. Name an earlier assignment with -e.")
        if end and end > datetime.now(timezone.utc):
            until = end.astimezone(course.settings.zone) if course.settings.zone else rules.due
            raise GraderError(
                f"{name} is open until {until:%Y-%m-%d %H:%M}. Name an earlier assignment with -e, "
                "or wait."
            )
    if not any(ends.values()):
        return []
    folders = [results] if results else list(nearby_results(course, Path.cwd()))
    for root in folders:
        folder.require_results(root)
        folder.require_sound(root)
        with database.opened(root / folder.DATABASE) as gradebook:
            folder.require_overrides_read(root, gradebook.state(LastRun))
            # As a run would record today's deadlines and the rows that wait. It is not committed.
            record_course(judge, gradebook, root, course.root)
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
