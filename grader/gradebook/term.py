"""A student's term under the policy: which attempts count, and where their free days go."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.gradebook import attempts
from grader.gradebook.deadlines import Deadline, deadline_of
from grader.gradebook.decisions import in_force
from grader.gradebook.records import Attempt, Decision, History, Penalty, Policy, Score, Waiver
from grader.gradebook.waivers import covers, of_class, waived

_A_TRIFLE = 0.01  # points; too few to make one attempt better than another


class _Candidate(NamedTuple):
    """An attempt from which an exercise could be marked."""

    attempt: Attempt
    deadline: Deadline
    points: float  # the most that it may come to

    def worth(self, free_days: int) -> float:
        if math.isinf(self.points):
            return self.points
        return round(self.points * (1 - self.deadline.share_lost(self.attempt, free_days)), 6)


def reckoned(history: History, policy: Policy) -> History:
    """With the attempts that do not count set aside, and the free days spent."""
    rules = policy.rules.values()
    left = policy.late.free_days if policy.late else 0
    if not (left or any(one.closes or one.counts == "best" for one in rules)):
        return history
    too_late = frozenset(
        (attempt.number, name)
        for attempt in history.attempts
        for name in attempt.exercises
        if name in policy.exercises
        and deadline_of(history, policy, name, attempt).is_missed_by(attempt)
    )
    history = replace(history, too_late=too_late, outdone=frozenset())
    decisions = of_class(history, policy) + in_force(history.decisions)
    spent, outdone = {}, set()
    for assignment, candidates in _by_assignment(history, policy, decisions).items():
        payable = {
            name: some for name, some in candidates.items() if _is_charged(name, policy, decisions)
        }
        days = spent[assignment] = _days_to_spend(list(payable.values()), left)
        left -= days
        for name, some in candidates.items():
            # Of equals, the one that is least late and then the latest, which comes first.
            best = max(
                some, key=lambda one: (one.worth(days), -one.deadline.days_late(one.attempt))
            )
            outdone |= {(one.attempt.number, name) for one in some if one is not best}
    return replace(history, outdone=frozenset(outdone), free_days=spent)


def as_seen_by(history: History, policy: Policy, decision: Decision) -> History:
    """The history as it stood when a decision was made."""
    then = replace(
        history,
        attempts=history.attempts[: decision.last_attempt],
        decisions=history.decisions[: history.decisions.index(decision)],
    )
    if decision.set_aside is not None:
        return replace(then, too_late=decision.set_aside, outdone=frozenset())
    earlier = tuple(one for one in policy.for_everyone if one.made <= decision.made)
    return reckoned(then, replace(policy, for_everyone=earlier))


def _by_assignment(
    history: History, policy: Policy, decisions: Sequence[Decision]
) -> dict[str, dict[str, list[_Candidate]]]:
    """Each exercise's candidates. The assignments are in the order of their deadlines."""
    found = []
    for name in policy.exercises:
        dated = attempts.dated_by(history, name)
        if dated is None:
            continue
        deadline = deadline_of(history, policy, name, dated)
        if deadline.rules.counts == "best":
            candidates = _rivals(history, policy, name, deadline.assignment, decisions)
        else:
            has_work = attempts.answer_in(history, dated, name)
            candidates = [_Candidate(dated, deadline, 0)] if has_work else []
        if _is_scored(name, decisions):
            # Staff may have given marks where the checks gave none, and free days protect those.
            unread = [_Candidate(dated, deadline, 0)] if _is_dated(history, dated, name) else []
            candidates = [
                one._replace(points=max(one.points, _A_TRIFLE)) for one in candidates or unread
            ]
        if candidates:
            due = deadline.usual.timestamp() if deadline.usual else math.inf
            found.append((due, deadline.assignment, name, candidates))
        for other in _other_sittings(history, policy, name, deadline.assignment):
            due = other.deadline.usual.timestamp() if other.deadline.usual else math.inf
            found.append((due, other.deadline.assignment, name, [other]))
    ordered: dict[str, dict[str, list[_Candidate]]] = {}
    for _, assignment, name, candidates in sorted(found, key=lambda row: row[:2]):
        ordered.setdefault(assignment, {})[name] = candidates
    return ordered


def _is_scored(name: str, decisions: Sequence[Decision]) -> bool:
    rulings = (one.ruling for one in decisions if not one.is_for_everyone)
    return any(isinstance(one, Score) and one.exercise == name and one.points for one in rulings)


def _is_dated(history: History, attempt: Attempt, name: str) -> bool:
    """Whether lateness would charge the exercise by this attempt."""
    with_files = [one for one in attempt.exercises if attempts.has_file_for(history, attempt, one)]
    return name in with_files or not with_files


def _other_sittings(
    history: History, policy: Policy, name: str, counting: str
) -> Iterator[_Candidate]:
    """A resit replaces a mark, but gives back none of the free days that the exam has taken."""
    for assignment in policy.exercises[name].deadlines.keys() - {counting}:
        own = [one for one in history.attempts if one.assignments.get(name) == assignment]
        dated = attempts.dated_by(replace(history, attempts=own), name)
        if dated and attempts.answer_in(history, dated, name):
            yield _Candidate(dated, deadline_of(history, policy, name, dated), 1)


def _rivals(
    history: History, policy: Policy, name: str, assignment: str, decisions: Sequence[Decision]
) -> list[_Candidate]:
    """One that is yet to be judged may be worth anything, and a check in review its points."""
    rulings = [one.ruling for one in decisions if one.exercises == (name,)]
    waivers = [one for one in rulings if isinstance(one, Waiver)]
    of_class = [one.ruling for one in decisions if one.is_for_everyone]
    set_for_all = {
        one.check: one.points for one in of_class if isinstance(one, Score) and one.exercise == name
    }
    rivals = []
    for attempt in attempts.not_passed_over(history, name):
        deadline = deadline_of(history, policy, name, attempt)
        verdict = history.verdicts.get((attempt.number, name))
        if deadline.assignment != assignment or (verdict and not verdict.answer):
            continue
        if not (verdict and verdict.result):
            rivals.append(_Candidate(attempt, deadline, math.inf))
        elif verdict.result.started:
            points = 0.0
            for check in verdict.result.checks:
                if not any(covers(one, check) for one in waivers):
                    may_be_full = check.is_open or verdict.result.review
                    earned = check.max_score if may_be_full else check.score
                    points += set_for_all.get(check.name, earned)
            rivals.append(_Candidate(attempt, deadline, set_for_all.get("", points)))
    return rivals


def _is_charged(name: str, policy: Policy, decisions: Sequence[Decision]) -> bool:
    """The late policy reaches no faulty exercise, nor a total or a penalty that staff have set."""
    blank = policy.exercises[name].blank
    if blank.checks and len(waived(blank, decisions)) == len(blank.checks):
        return False
    fixed = (one for one in decisions if one.is_total or isinstance(one.ruling, Penalty))
    return not any(name in one.exercises for one in fixed)


def _days_to_spend(exercises: list[list[_Candidate]], left: int) -> int:
    """`exercises` are those of one assignment, each with its candidates."""
    every = [candidate for some in exercises for candidate in some]
    rules = every[0].deadline.rules if every else None
    if not (rules and rules.late and rules.late.rate):
        return 0
    needed = max(one.deadline.days_to_cover(one.attempt) for one in every)
    most = min(needed, left, rules.late.free_days)
    if rules.counts == "last":
        return most

    def mark(days: int) -> float:
        return round(sum(max(one.worth(days) for one in some) for some in exercises), 6)

    # The fewest that give the best mark, so that a late try which gains nothing costs nothing.
    return max(range(most + 1), key=mark)
