"""Refusing a score or an extension that is surely a slip."""

from collections.abc import Sequence

from grader.gradebook.deadlines import on_course_clock
from grader.gradebook.decisions import in_force
from grader.gradebook.records import Extension, Policy, Score, Waiver
from grader.gradebook.waivers import waived
from grader.result import total


def check_score(score: Score, names: Sequence[str], policy: Policy, *, extra: bool) -> None:
    """Raises ValueError."""
    exercises = [policy.exercises[name] for name in names if name in policy.exercises]
    checks = [check for one in exercises for check in one.blank.checks]
    if score.check not in ("", *(check.name for check in checks)):
        raise ValueError(f"the exercise has no check {score.check!r} now.")
    decisions = in_force(policy.for_everyone)
    drops = [one for one in decisions if isinstance(one.ruling, Waiver) and one.ruling.is_left_out]
    left_out = total(check.max_score for one in exercises for check in waived(one.blank, drops))
    most = total(one.max_score for one in checks if score.check in ("", one.name))
    most = most if score.check else total([most, -left_out])
    if score.points < 0 or (score.points > most and not extra):
        raise ValueError(f"the score must lie between 0 and {most:g}.")


def check_extension(extension: Extension, names: Sequence[str], policy: Policy) -> None:
    """Raises ValueError."""
    exercises = [policy.exercises[name] for name in names if name in policy.exercises]
    deadlines = [on_course_clock(one.deadline, policy) for one in exercises if one.deadline]
    until = extension.until
    if until and deadlines and on_course_clock(until, policy) < min(deadlines):
        raise ValueError(
            f"the extension ends on {until:%Y-%m-%d %H:%M}, before "
            f"the deadline of {min(deadlines):%Y-%m-%d %H:%M}. Check the date."
        )
