"""Decisions that were made before it was known who is in a team."""

from collections.abc import Collection, Sequence
from functools import partial

from msgspec.structs import replace

from grader.gradebook.database import Gradebook
from grader.gradebook.deadlines import deadline_of, due_under
from grader.gradebook.decisions import in_force
from grader.gradebook.records import (
    AboutACheck,
    Attempt,
    Decision,
    Extension,
    FileChoice,
    History,
    Policy,
)


def is_settled(history: History, policy: Policy, attempt: Attempt, exercise: str) -> bool:
    """Whether a teammate's extension must leave this work alone. It was a team's, or was late."""
    is_late = exercise in policy.exercises and deadline_of(
        history, policy, exercise, attempt
    ).days_late(attempt)
    return bool(attempt.team or is_late)


def share_extensions(
    gradebook: Gradebook,
    members: Sequence[tuple[History, Collection[str]]],
    assignment: str,
    exercises: Collection[str],
    policy: Policy,
) -> None:
    """Each member comes with the exercises for which their work `is_settled`."""

    def extensions(history: History) -> list[Decision]:
        return [
            one
            for one in in_force(history.decisions)
            if isinstance(one.ruling, Extension)
            and one.ruling.assignment in ("", assignment)
            and set(exercises) & set(one.exercises)
        ]

    def within(decision: Decision) -> tuple[str, ...]:
        """The others do not get it for what they hand in alone."""
        return tuple(name for name in decision.exercises if name in exercises)

    granted = [
        replace(decision, through=history.person.student.id, exercises=within(decision))
        for history, _ in members
        for decision in extensions(history)
        if not (decision.through or decision.is_for_one)
    ]
    due = partial(due_under, policy=policy)
    for history, settled in members:
        narrowed = (
            replace(one, exercises=tuple(name for name in one.exercises if name not in settled))
            for one in granted
        )
        unshared = [one for one in narrowed if one.exercises]
        if not unshared:
            continue
        longest = max(unshared, key=due)
        if all(due(own) < due(longest) for own in extensions(history)):
            gradebook.add_decision(history, replace(longest, last_attempt=len(history.attempts)))


def pass_on(gradebook: Gradebook, team: History, member: History) -> None:
    """The team was graded as one student. A row of an overrides file finds its members itself."""
    for decision in in_force(team.decisions):
        is_about_work = isinstance(decision.ruling, AboutACheck | Extension | FileChoice)
        has_own = any(own.overlaps(decision) for own in in_force(member.decisions))
        if is_about_work and not (decision.source or has_own):
            unseen = {one.upload for one in team.attempts[decision.last_attempt :]}
            seen = {one.upload for one in team.attempts} - unseen
            last = max((one.number for one in member.attempts if one.upload in seen), default=0)
            passed_on = replace(decision, through=team.person.student.id, last_attempt=last)
            gradebook.add_decision(member, passed_on)
