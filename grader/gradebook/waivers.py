"""What staff decide for the whole class, above all after a faulty question."""

from collections.abc import Sequence
from datetime import datetime, timezone

from msgspec.structs import replace

from grader.course.settings import Rules
from grader.gradebook import attempts
from grader.gradebook.deadlines import on_course_clock
from grader.gradebook.decisions import in_force
from grader.gradebook.records import Decision, Extension, History, Policy, Score, Waiver
from grader.result import CheckResult, ExerciseResult


def of_class(history: History, policy: Policy) -> list[Decision]:
    """Those that reach this student. A mark reaches only one who handed in that assignment."""
    reaching = []
    for decision in in_force(policy.for_everyone):
        ruling = decision.ruling
        names = [name for name in decision.exercises if name in policy.exercises]
        if isinstance(ruling, Score | Waiver) and _is_for_another(decision, history, policy, names):
            continue
        is_left_out = isinstance(ruling, Waiver) and ruling.is_left_out
        if is_left_out or isinstance(ruling, Extension) or has_handed_in(history, policy, names):
            reaching.append(replace(decision, last_attempt=len(history.attempts)))
    return reaching


def sitting_now(policy: Policy, exercise: str) -> str:
    """The assignment that a decision for the class is about, unless several have opened."""
    as_set, now = policy.exercises[exercise], datetime.now(timezone.utc)
    opening = {name: policy.rules.get(name, Rules()).opens for name in as_set.deadlines}
    begun = [name for name, at in opening.items() if not at or on_course_clock(at, policy) <= now]
    if not as_set.deadlines:
        return as_set.assignment
    return begun[0] if len(begun) == 1 else ""


def _is_for_another(
    decision: Decision, history: History, policy: Policy, names: Sequence[str]
) -> bool:
    """A fault in an exam is none in its resit."""
    sittings = {one for name in names for one in policy.exercises[name].deadlines}
    if decision.assignment not in sittings:
        return False
    return attempts.worked_for(history, names) in sittings - {decision.assignment}


def has_handed_in(history: History, policy: Policy, names: Sequence[str]) -> bool:
    """Anything that could be read, for these exercises or for others of their assignment.

    Points that staff gave show that there was work, on paper say.
    """
    together = policy.set_with(names)
    for decision in in_force(history.decisions):
        is_earned = isinstance(decision.ruling, Score) and decision.ruling.points > 0
        if is_earned and set(decision.exercises) & set(together):
            return True
    for name in together:
        for attempt in attempts.handed_in_for(history, name):
            verdict = history.verdicts.get((attempt.number, name))
            answered = {
                one for one in attempt.exercises if attempts.answer_in(history, attempt, one)
            }
            is_for_another = answered and answered.isdisjoint(together)
            if not (is_for_another or (verdict and verdict.problem)):
                return True
    return False


def covers(waiver: Waiver, check: CheckResult) -> bool:
    return waiver.check in ("", check.name, check.question)


def is_given_since(score: Decision, check: CheckResult, decisions: Sequence[Decision]) -> bool:
    """Whether the check has been given in full after this score was set for it."""
    return any(
        isinstance(one.ruling, Waiver) and covers(one.ruling, check) and one.made > score.made
        for one in decisions
    )


def is_overruled(waiver: Decision, check: CheckResult, decisions: Sequence[Decision]) -> bool:
    """A student's own mark, as for copying, is not raised unseen when a check is given in full."""
    if isinstance(waiver.ruling, Waiver) and waiver.ruling.is_left_out:
        return False
    own = (one.ruling for one in decisions if not one.is_for_everyone)
    return any(
        isinstance(one, Score) and one.check == check.name and one.points != check.max_score
        for one in own
    )


def waived(exercise: ExerciseResult, decisions: Sequence[Decision]) -> list[CheckResult]:
    """The checks that are given in full or left out. Their marks do not come from the work."""
    rulings = [one.ruling for one in decisions if one.exercises == (exercise.name,)]
    own = [one for one in rulings if isinstance(one, Waiver)]
    return [check for check in exercise.checks if any(covers(one, check) for one in own)]


def changed_since(decision: Decision, policy: Policy) -> bool:
    """Whether the class's marks on its exercises were decided anew after this mark was set."""

    def rulings(decisions: Sequence[Decision]) -> set[object]:
        own = (one for one in in_force(decisions) if set(one.exercises) & set(decision.exercises))
        return {
            one.ruling for one in own if isinstance(one.ruling, Score | Waiver) and not one.is_total
        }

    then = [one for one in policy.for_everyone if one.made <= decision.made]
    return not decision.is_for_everyone and rulings(then) != rulings(policy.for_everyone)


def is_outbid(decision: Decision, policy: Policy) -> bool:
    """Whether the whole class has since been given more for the check that this score is for."""
    own = decision.ruling
    return isinstance(own, Score) and any(
        isinstance(one.ruling, Score)
        and (one.subject, one.assignment or decision.assignment)
        == (decision.subject, decision.assignment)
        and one.made > decision.made
        and one.ruling.points > own.points
        for one in in_force(policy.for_everyone)
    )


def in_words(waiver: Waiver, *, for_everyone: bool) -> str:
    if waiver.is_left_out:
        return "Left out of the total."
    return "Everyone gets these marks." if for_everyone else "You get these marks."
