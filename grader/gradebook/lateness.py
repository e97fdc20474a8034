"""What lateness costs a student, and the sentences that tell them."""

from collections.abc import Iterator, Mapping, Sequence

from grader.gradebook import attempts
from grader.gradebook.deadlines import Deadline, deadline_of, in_course_time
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
    said = [
        f"{'Everyone has' if one.is_for_everyone else 'You have'} {in_words(one.ruling)}. "
        # A teammate's reason is their own affair.
        f"{one.comment if one.is_for_everyone or not one.through else ''}".strip()
        for one in extensions
    ]
    said += _after_the_close(history, policy, list(earned))
    late: dict[str, list[str]] = {}  # the exercises, by how late they are in words
    penalty = 0.0
    dates = {exercise: attempts.dated_by(history, exercise) for exercise in earned}
    done = {
        name: one
        for name, one in dates.items()
        if one and attempts.has_file_for(history, one, name)
    }
    for exercise, attempt in (done or dates).items():
        deadline = attempt and deadline_of(history, policy, exercise, attempt)
        if attempt and deadline and deadline.rules.late and deadline.days_late(attempt):
            free_days = history.free_days.get(deadline.assignment, 0)
            late.setdefault(_how_late(deadline, attempt, free_days), []).append(exercise)
            penalty += earned[exercise] * deadline.share_lost(attempt, free_days)
    for how_late, exercises in late.items():
        what = (
            "This" if len(exercises) == len(done or dates) else f"The work on {listed(exercises)}"
        )
        said.append(f"{what} was handed in {how_late}.")
    if (left := free_days_left(history, policy)) is not None:
        said.append(f"You have {counted(left, 'free day')} left.")
    if not said:
        return None
    return Lateness(" ".join(said), total([min(round(penalty, 2), sum(earned.values()))]))


def free_days_left(history: History, policy: Policy) -> int | None:
    """None in a course that gives none."""
    if not (policy.late and policy.late.free_days):
        return None
    return policy.late.free_days - sum(history.free_days.values())


def _how_late(deadline: Deadline, attempt: Attempt, free_days: int) -> str:
    is_timed = deadline.is_timed(attempt)
    words = f"{counted(deadline.charged(attempt), deadline.unit)} late" if is_timed else "late"
    if used := min(free_days, deadline.days_late(attempt)):
        charged = deadline.charged(attempt, used)
        rest = counted(charged, deadline.unit) if charged else "nothing"
        words += f", which uses {counted(used, 'free day')} and leaves {rest} to be charged"
    return words


def _after_the_close(history: History, policy: Policy, names: Sequence[str]) -> Iterator[str]:
    for attempt in attempts.in_order(history.attempts):
        missed = [name for name in names if (attempt.number, name) in history.too_late]
        closes = missed and deadline_of(history, policy, missed[0], attempt).closes
        if closes:
            time = attempt.submitter.submitted
            which = f"The attempt of {in_course_time(time, policy)}" if time else "A late attempt"
            closed = in_course_time(closes, policy)
            yield f"{which} came after the assignment closed on {closed}, and does not count."


def in_words(extension: object) -> str:
    assert isinstance(extension, Extension)
    if extension.until:
        return f"an extension until {extension.until:%Y-%m-%d %H:%M}"
    if extension.hours:
        return f"an extension of {counted(extension.hours, 'hour')}"
    return f"an extension of {counted(extension.days, 'day')}"
