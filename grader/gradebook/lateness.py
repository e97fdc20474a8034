"""The late policy: a share of the points earned, for each day begun after the deadline."""

import math
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from grader.gradebook import attempts
from grader.gradebook.decisions import in_force
from grader.gradebook.records import Attempt, Decision, Extension, History, Penalty, Policy
from grader.result import Lateness, total
from grader.text import counted, listed


def lateness(
    history: History, policy: Policy, decisions: list[Decision], earned: Mapping[str, float]
) -> Lateness | None:
    """`earned` has the points of the exercises that can lose any. `decisions` are in force."""
    for decision in decisions:
        if isinstance(decision.ruling, Penalty):
            taken = round(decision.ruling.share * sum(earned.values()), 2)
            return Lateness(decision.comment, total([taken]))
    extensions = [one for one in decisions if isinstance(one.ruling, Extension)]
    said = [f"You have {in_words(one.ruling)}. {one.comment}".strip() for one in extensions]
    late: dict[str, list[str]] = {}  # the exercises, by how late they are in words
    penalty = 0.0
    dates = {exercise: attempts.dated_by(history, exercise) for exercise in earned}
    done = {
        name: one for name, one in dates.items() if one and attempts.answer_in(history, one, name)
    }
    for exercise, attempt in (done or dates).items():
        if not (attempt and policy.late):
            continue
        points, (days, how_late) = earned[exercise], days_late(history, policy, attempt, exercise)
        if days:
            late.setdefault(how_late, []).append(exercise)
            penalty += (
                points * min(days * policy.late.percent_per_day, policy.late.max_percent) / 100
            )
    for how_late, exercises in late.items():
        what = (
            "This" if len(exercises) == len(done or dates) else f"The work on {listed(exercises)}"
        )
        said.append(f"{what} was handed in {how_late}.")
    if not said:
        return None
    return Lateness(" ".join(said), total([min(round(penalty, 2), sum(earned.values()))]))


def days_late(history: History, policy: Policy, attempt: Attempt, exercise: str) -> tuple[int, str]:
    """The days that are charged, and how late that is in words."""
    handed_in, as_set = attempt.submitter.submitted, policy.exercises[exercise]
    assignment = attempt.assignments.get(exercise, as_set.assignment)
    deadline = as_set.deadlines.get(assignment, as_set.deadline)
    others = {other for other, due in as_set.deadlines.items() if due} - {assignment}
    granted = [
        one.ruling
        for one in in_force(history.decisions)
        if exercise in one.exercises
        and isinstance(one.ruling, Extension)
        and one.ruling.assignment not in others
    ]
    extension = granted[-1] if granted else None
    if handed_in and deadline:
        days = _days_late(handed_in, _extended(deadline, extension, policy), policy)
        return days, f"{counted(days, 'day')} late"
    # A flag does not say how late, so it counts as the least, and any extension lifts it.
    return int(attempt.submitter.late and not extension), "late"


def in_words(extension: object) -> str:
    assert isinstance(extension, Extension)
    if extension.until:
        return f"an extension until {extension.until:%Y-%m-%d %H:%M}"
    if extension.hours:
        return f"an extension of {counted(extension.hours, 'hour')}"
    return f"an extension of {counted(extension.days, 'day')}"


def on_course_clock(time: datetime, policy: Policy) -> datetime:
    """A time without a zone is in the course's."""
    zone = ZoneInfo(policy.timezone) if policy.timezone else timezone.utc
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def _extended(deadline: datetime, extension: Extension | None, policy: Policy) -> datetime:
    deadline = on_course_clock(deadline, policy)
    if extension is None:
        return deadline
    if extension.until:
        return max(deadline, on_course_clock(extension.until, policy))
    # Adding to a time in a zone moves the clock's hands. Adding in UTC lets real time pass.
    moved = deadline + timedelta(days=extension.days)
    return on_course_clock(
        moved.astimezone(timezone.utc) + timedelta(hours=extension.hours), policy
    )


def _days_late(handed_in: datetime, deadline: datetime, policy: Policy) -> int:
    """A day ends when the clock next shows the deadline's time, though it last 23 or 25 hours."""
    grace = policy.late.grace_minutes if policy.late else 0
    handed_in = on_course_clock(handed_in, policy)
    if handed_in.timestamp() - deadline.timestamp() <= 60 * grace:
        return 0
    by_the_clock = handed_in.replace(tzinfo=None) - deadline.replace(tzinfo=None)
    return max(1, math.ceil(by_the_clock / timedelta(days=1)))
