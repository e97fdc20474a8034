"""For whom a student hands in. A team keeps its members for an assignment once it has begun."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.gradebook import teams
from grader.gradebook.database import Gradebook
from grader.gradebook.records import Attempt, History
from grader.server.standing import Task
from grader.server.state import history_of


def members(
    gradebook: Gradebook, sender: History, team: str, roster: Sequence[int], assignment: str
) -> tuple[str, list[History]]:
    """The team's name, and its members with the sender first. `roster` has them as of today."""
    policy = gradebook.policy()

    def earlier(history: History) -> list[tuple[str, tuple[int, ...]]]:
        attempts = Task(assignment, history, policy).attempts
        return [(one.team, one.members) for one in attempts if _with_work(one, history)]

    name, numbers = next(iter(earlier(sender)), ("", ()))
    found = {number: history_of(gradebook, number) for number in (*roster, *numbers)}
    if not numbers[1:]:
        name, numbers = team, tuple(one for one in roster if not earlier(found[one]))
    others = [found[one] for one in numbers if one != sender.person.number]
    return name if others else "", [sender, *others]


def held_back(histories: Sequence[History], task: Task) -> set[str]:
    """The exercises for which the sender, who is first, has handed in work without the rest."""
    sender, team = histories[0], {one.person.number for one in histories}
    alone: set[str] = set()
    for attempt in reversed(replace(task, history=sender).attempts):
        names = _with_work(attempt, sender)
        alone = alone - names if team <= {sender.person.number, *attempt.members} else alone | names
    return alone


def _with_work(attempt: Attempt, history: History) -> set[str]:
    """Its exercises, but for those in which it has been found to have none."""
    verdicts = {name: history.verdicts.get((attempt.number, name)) for name in attempt.exercises}
    return {name for name, verdict in verdicts.items() if not verdict or verdict.answer}


def share_extensions(gradebook: Gradebook, histories: Sequence[History], task: Task) -> None:
    """One that was granted before the team first handed in could not reach the others then."""
    members = []
    for history in histories:
        attempts = replace(task, history=history).attempts
        work = ((one, name) for one in attempts for name in _with_work(one, history))
        settled = {name for one, name in work if teams.is_settled(history, task.policy, one, name)}
        members.append((history, settled))
    teams.share_extensions(gradebook, members, task.name, task.exercises, task.policy)
