"""Which of staff's decisions are in force. A later one replaces an earlier one."""

from collections.abc import Sequence

from grader.gradebook.records import (
    AboutACheck,
    Deal,
    Decision,
    Drop,
    Extension,
    History,
)


def standing(decisions: Sequence[Decision]) -> list[Decision]:
    """What each source says now, the oldest first."""
    last: dict[tuple[str, ...], Decision] = {}
    for decision in decisions:
        key = (decision.source, type(decision.ruling).__name__, *decision.subject)
        last.pop(key, None)
        last[key] = decision
    return [decision for decision in last.values() if not decision.withdrawn]


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    current = standing(decisions)
    return [
        decision
        for index, decision in enumerate(current, 1)
        if not any(_replaces(later, decision) for later in current[index:])
    ]


def clashes(decisions: Sequence[Decision]) -> list[tuple[Decision, Decision]]:
    """Pairs of rows that disagree: one that is passed over, and the one that replaces it."""
    rows = [decision for decision in standing(decisions) if decision.source]
    return [
        (earlier, later)
        for index, earlier in enumerate(rows, 1)
        for later in rows[index:]
        if _replaces(later, earlier) and later.ruling != earlier.ruling
    ]


def is_dropped(history: History) -> bool:
    drops = [one for one in standing(history.decisions) if isinstance(one.ruling, Drop)]
    return any(drop.last_attempt == len(history.attempts) for drop in drops)


def deals(history: History) -> dict[str, Deal]:
    """By exercise."""
    return {
        decision.exercises[0]: decision.ruling
        for decision in standing(history.decisions)
        if isinstance(decision.ruling, Deal)
    }


def _replaces(later: Decision, earlier: Decision) -> bool:
    if later.is_total and earlier.is_total:  # no exercise can count in two totals
        return not set(later.exercises).isdisjoint(earlier.exercises)
    if isinstance(later.ruling, AboutACheck):
        return later.subject == earlier.subject
    extensions = [one.ruling for one in (later, earlier) if isinstance(one.ruling, Extension)]
    if len({extension.assignment for extension in extensions} - {""}) == 2:  # as for a resit
        return False
    same_kind = type(later.ruling) is type(earlier.ruling)
    return same_kind and set(later.exercises) >= set(earlier.exercises)
