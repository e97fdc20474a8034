"""The late policy: a share of the points earned, for each day begun after the deadline."""

import math
from datetime import datetime, timedelta, timezone

from msgspec.structs import replace

from grader.batch.overrides import Word
from grader.course.settings import Settings
from grader.result import Lateness, Result, Student, total


def with_lateness(
    result: Result, settings: Settings, deadline: datetime | None, word: Word
) -> Result:
    """A total that staff have set is final, and is left alone."""
    assert result.student
    said, percent = [], 0.0
    if isinstance(word.extension, datetime):
        deadline = word.extension
        said.append(f"You have an extension until {deadline:%Y-%m-%d %H:%M}.")
    elif word.extension is not None:
        deadline = deadline and deadline + word.extension
        said.append(f"You have an extension of {_days(word.extension / timedelta(days=1))}.")
    said.append(word.extension_comment)
    student, policy = result.student, settings.late
    if policy and result.comment is None:
        if student.submitted and deadline:
            days = _days_late(student, deadline, settings)
            late = f"This was handed in {_days(days)} late."
        else:  # a flag does not say how late, so it counts as the least, and any extension lifts it
            days, late = int(student.late and word.extension is None), "This was handed in late."
        percent = min(days * policy.percent_per_day, policy.max_percent)
        said += [late] * bool(days)
    if not any(said):
        return result
    penalty = total([min(round(result.score * percent / 100, 2), result.score)])
    lateness = Lateness(" ".join(filter(None, said)), penalty)
    return replace(result, score=total([result.score, -penalty]), lateness=lateness)


def _days_late(student: Student, deadline: datetime, settings: Settings) -> int:
    assert student.submitted
    assert settings.late
    handed, due = (
        (time if time.tzinfo else time.replace(tzinfo=settings.zone)).astimezone(timezone.utc)
        for time in (student.submitted, deadline)
    )
    if handed - due <= timedelta(minutes=settings.late.grace_minutes):
        return 0
    return math.ceil((handed - due) / timedelta(days=1))


def _days(count: float) -> str:
    return f"{count:.3g} day{'s' * (count != 1)}"
