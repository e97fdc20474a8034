"""For whom a student hands in. A team keeps its members for an assignment once it has begun."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from grader.gradebook.database import Gradebook
from grader.gradebook.deadlines import deadline_for
from grader.gradebook.decisions import in_force
from grader.gradebook.records import EVERYONE, Decision, Extension, History
from grader.server.state import history_of


def members(
    gradebook: Gradebook, sender: History, team: str, roster: Sequence[int], names: Collection[str]
) -> tuple[str, list[History]]:
    """The team's name, and its members with the sender first. `roster` has them as of today."""

    def earlier(history: History) -> list[tuple[str, tuple[int, ...]]]:
        own = (one for one in history.attempts if set(names) & set(one.exercises))
        return [(one.team, one.members) for one in own]

    name, numbers = next(reversed(earlier(sender)), ("", ()))
    found = {number: history_of(gradebook, number) for number in (*roster, *numbers)}
    if not numbers[1:]:
        name, numbers = team, tuple(one for one in roster if not earlier(found[one]))
    others = [found[one] for one in numbers if one != sender.person.number]
    return name if others else "", [sender, *others]


def share_extensions(
    gradebook: Gradebook, histories: Sequence[History], names: Collection[str]
) -> None:
    """One that was granted before the team first handed in could not reach the others then."""

    def extensions(history: History) -> list[Decision]:
        own = (one for one in in_force(history.decisions) if set(names) & set(one.exercises))
        return [one for one in own if isinstance(one.ruling, Extension)]

    newcomers = [
        history
        for history in histories
        if not any(set(names) & set(one.exercises) for one in history.attempts)
    ]
    granted = [
        replace(decision, through=history.person.student.id)
        for history in histories
        for decision in extensions(history)
        if not (decision.through or decision.is_for_one)
    ]

    def due_by(decision: Decision) -> float:
        alone = History(EVERYONE, decisions=[decision])
        due = deadline_for(alone, gradebook.policy(), min({*names} & {*decision.exercises})).due
        return due.timestamp() if due else 0

    for history in (one for one in newcomers if granted and not extensions(one)):
        longest = max(granted, key=due_by)
        gradebook.add_decision(history, replace(longest, last_attempt=len(history.attempts)))
