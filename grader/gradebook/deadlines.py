"""When an exercise is due and when it closes for one student, and how late an attempt is."""

import math
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.settings import Rules
from grader.gradebook.decisions import in_force
from grader.gradebook.records import EVERYONE, Attempt, Decision, Extension, History, Policy

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
BEHIND_UTC = 12 * HOUR  # at most, anywhere


class Deadline(NamedTuple):
    assignment: str
    rules: Rules
    usual: datetime | None  # when it is due without an extension
    due: datetime | None
    closes: datetime | None
    is_extended: bool
    has_zone: bool = True  # else its times are taken for UTC, though they may be meant for any

    def days_late(self, attempt: Attempt) -> int:
        """Those begun. One ends when the clock next shows the deadline's time."""
        handed_in = self._time_of(attempt)
        if not (handed_in and self.due):
            # A flag does not say how late, so it counts as the least, and any extension lifts it.
            return int(attempt.submitter.late and not self.is_extended)
        grace = self.rules.late.grace_minutes if self.rules.late else 0
        if handed_in.timestamp() - self.due.timestamp() <= 60 * grace:
            return 0
        by_the_clock = handed_in.replace(tzinfo=None) - self.due.replace(tzinfo=None)
        return max(1, math.ceil(by_the_clock / DAY))

    def days_to_cover(self, attempt: Attempt) -> int:
        """The free days that would make it on time. The grace follows the last of them."""
        days, handed_in = self.days_late(attempt), self._time_of(attempt)
        if not (days > 1 and handed_in and self.due and self.rules.late):
            return days
        over = handed_in.timestamp() - (self.due + (days - 1) * DAY).timestamp()
        return days - 1 if over <= 60 * self.rules.late.grace_minutes else days

    def charged(self, attempt: Attempt, free_days: int = 0) -> int:
        """The days or the hours that cost marks, once so many free days are spent."""
        if free_days >= self.days_to_cover(attempt):
            return 0
        days = self.days_late(attempt) - free_days
        handed_in = self._time_of(attempt)
        if not (handed_in and self.due and self.unit == "hour"):
            return days
        seconds = handed_in.timestamp() - (self.due + free_days * DAY).timestamp()
        return max(1, math.ceil(seconds / HOUR.total_seconds()))

    def share_lost(self, attempt: Attempt, free_days: int = 0) -> float:
        late = self.rules.late
        if not (late and late.rate):
            return 0
        return min(self.charged(attempt, free_days) * late.rate, late.max_percent) / 100

    def is_missed_by(self, attempt: Attempt) -> bool:
        """Whether it came after the close. Work that is on time never does."""
        if not (self.closes and self.days_late(attempt)):
            return False
        handed_in = self._time_of(attempt)
        if handed_in is None:
            return self.closes == self.due
        return handed_in.timestamp() > self.closes.timestamp()

    def is_timed(self, attempt: Attempt) -> bool:
        return bool(self.due and attempt.submitter.submitted)

    @property
    def unit(self) -> str:
        is_hourly = self.rules.late and self.rules.late.percent_per_hour is not None
        return "hour" if is_hourly else "day"

    @property
    def end(self) -> datetime | None:
        end = replace(self.rules, due=self.due, closes=self.closes).end(None)
        return end + BEHIND_UTC if end and not self.has_zone else end

    def _time_of(self, attempt: Attempt) -> datetime | None:
        time = attempt.submitter.submitted
        if not (time and self.due):
            return None
        zone = self.due.tzinfo
        return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def deadline_of(history: History, policy: Policy, exercise: str, attempt: Attempt) -> Deadline:
    """By the assignment that the attempt was handed in for."""
    return deadline_for(history, policy, exercise, attempt.assignments.get(exercise, ""))


def deadline_for(history: History, policy: Policy, exercise: str, assignment: str = "") -> Deadline:
    """`assignment` matters where several set the exercise, as for a resit."""
    as_set = policy.exercises[exercise]
    assignment = assignment if assignment in as_set.deadlines else as_set.assignment
    rules = policy.rules.get(assignment, Rules(late=policy.late))
    others = {other for other, due in as_set.deadlines.items() if due} - {assignment}
    extensions = []
    for decisions in (history.decisions, policy.for_everyone):
        granted = [
            one.ruling
            for one in in_force([one for one in decisions if isinstance(one.ruling, Extension)])
            if exercise in one.exercises
            and isinstance(one.ruling, Extension)
            and one.ruling.assignment not in others
        ]
        extensions += granted[-1:]
    usual = as_set.deadlines.get(assignment, as_set.deadline)
    if usual is None:
        return Deadline(assignment, rules, None, None, None, bool(extensions))
    has_zone = bool(policy.timezone or usual.tzinfo)
    usual = on_course_clock(usual, policy)
    # Of a student's own extension and the class's, the longer holds.
    moved = [(usual, Extension()), *((_extended(usual, one, policy), one) for one in extensions)]
    due, extension = max(moved, key=lambda pair: pair[0].timestamp())
    closes = rules.closes and on_course_clock(rules.closes, policy)
    if closes and extension.until:
        closes = due + (closes.replace(tzinfo=None) - usual.replace(tzinfo=None))
    elif closes:
        closes = _extended(closes, extension, policy)
    return Deadline(assignment, rules, usual, due, closes, bool(extensions), has_zone)


def due_under(extension: Decision, policy: Policy) -> float:
    """When its exercises would be due with it alone, to tell the longer of two."""
    names = policy.exercises.keys() & extension.exercises
    alone = History(EVERYONE, decisions=[extension])
    assignment = extension.ruling.assignment if isinstance(extension.ruling, Extension) else ""
    due = deadline_for(alone, policy, min(names), assignment).due if names else None
    return due.timestamp() if due else 0


def open_until(
    history: History,
    policy: Policy,
    exercises: Iterable[str],
    assignment: str = "",
    at: datetime | None = None,
) -> datetime | None:
    """The end of this student's time for these exercises, if that is still to come `at` a time."""
    ends = (deadline_for(history, policy, name, assignment).end for name in exercises)
    last = max(filter(None, ends), key=datetime.timestamp, default=None)
    return last if last and last > (at or datetime.now(timezone.utc)) else None


def on_course_clock(time: datetime, policy: Policy) -> datetime:
    """A time without a zone is in the course's."""
    zone = policy.zone
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def in_course_time(time: datetime, policy: Policy, *, seconds: bool = False) -> str:
    form = "%Y-%m-%d %H:%M:%S" if seconds else "%Y-%m-%d %H:%M"
    if time.tzinfo is None and not policy.timezone:
        return time.strftime(form)
    return on_course_clock(time, policy).strftime(f"{form} %Z")


def _extended(time: datetime, extension: Extension, policy: Policy) -> datetime:
    if extension.until:
        return on_course_clock(extension.until, policy)
    # Adding days to a time in a zone moves the clock's hands, so one may last 23 or 25 hours.
    return _later(time + extension.days * DAY, extension.hours * HOUR)


def _later(time: datetime, real_time: timedelta) -> datetime:
    return (time.astimezone(timezone.utc) + real_time).astimezone(time.tzinfo)
