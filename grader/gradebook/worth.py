"""A mark that staff gave was out of so many points, for one check. The course may change either."""

from grader.gradebook.records import Decision, Marking, Policy, Score, Worth
from grader.result import total


def worth_now(decision: Decision, policy: Policy) -> Worth | None:
    """None if it gives no mark, or if its check is gone."""
    if not isinstance(decision.ruling, Score | Marking):
        return None
    exercises = [policy.exercises[name] for name in decision.exercises if name in policy.exercises]
    if not decision.ruling.check:
        parts = " ".join(sorted(decision.exercises)) if decision.is_total else ""
        return Worth(total(exercise.blank.max_score for exercise in exercises), parts)
    for exercise in exercises:
        for check in exercise.blank.checks:
            if check.name == decision.ruling.check:
                return Worth(check.max_score, exercise.parameters.get(check.name, ""))
    return None


def change_since(decision: Decision, policy: Policy) -> str:
    """How what it marks has changed since it was made, in words, or nothing."""
    then = decision.was_worth
    if then is None:
        return ""
    now = worth_now(decision, policy)
    if now is None:
        return "that check is gone, or has another name"
    if now.points != then.points:
        return f"that was out of {then.points:g}, and is now out of {now.points:g}"
    if then.parameters in ("", now.parameters):
        return ""
    return (
        "that was for other exercises" if decision.is_total else "that check now has other inputs"
    )
