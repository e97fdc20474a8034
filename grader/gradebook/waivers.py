"""What staff decide for the whole class, above all after a faulty question."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.gradebook import attempts
from grader.gradebook.decisions import in_force
from grader.gradebook.records import Decision, Extension, History, Policy, Score, Waiver
from grader.result import CheckResult, ExerciseResult


def of_class(history: History, policy: Policy) -> list[Decision]:
    """Those that reach this student. A mark reaches only one who handed in that assignment."""
    reaching = []
    for decision in in_force(policy.for_everyone):
        ruling = decision.ruling
        names = [name for name in decision.exercises if name in policy.exercises]
        is_left_out = isinstance(ruling, Waiver) and ruling.is_left_out
        if is_left_out or isinstance(ruling, Extension) or has_handed_in(history, policy, names):
            reaching.append(replace(decision, last_attempt=len(history.attempts)))
    return reaching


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


def in_words(waiver: Waiver, *, for_everyone: bool) -> str:
    if waiver.is_left_out:
        return "Left out of the total."
    return "Everyone gets these marks." if for_everyone else "You get these marks."
