"""A question's rubric as it now stands, and what a marking comes to under it."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from grader.gradebook.records import Marking, Policy, RubricChange
from grader.result import Points, RubricItem, total

FULL, NONE = "full", "none"  # the ids of the items that every rubric has


def with_changes(policy: Policy, changes: Iterable[RubricChange]) -> Policy:
    exercises = dict(policy.exercises)
    for change in changes:
        exercise = exercises.get(change.exercise)
        now = item_of(policy, change.exercise, change.check, change.item.id)
        if change.of_course not in (None, now):
            continue  # the course has changed the item since, and the later change holds
        if exercise and (question := exercise.manual.get(change.check)):
            items = {item.id: item for item in (*question.rubric, change.item)}
            changed = {change.check: replace(question, rubric=tuple(items.values()))}
            exercises[change.exercise] = replace(exercise, manual=exercise.manual | changed)
    return replace(policy, exercises=exercises)


def item_of(policy: Policy, exercise: str, check: str, id: str) -> RubricItem | None:
    question = (
        policy.exercises[exercise].manual.get(check) if exercise in policy.exercises else None
    )
    return next((item for item in question.rubric if item.id == id), None) if question else None


def standard_items(most: Points) -> tuple[RubricItem, ...]:
    return RubricItem(FULL, "Full marks", most), RubricItem(NONE, "No marks", 0)


def given(
    marking: Marking, rubric: Sequence[RubricItem], most: Points
) -> tuple[Points, tuple[RubricItem, ...]] | None:
    """The score and its items. None if it has no mark, or has an item that the course has lost."""
    known = (*standard_items(most), *rubric)
    if not set(marking.items) <= {item.id for item in known}:
        return None
    items = tuple(item for item in known if item.id in marking.items and not item.removed)
    if not items and marking.points is None:
        return None
    score = total([*(item.points for item in items), marking.points or 0])
    return min(max(score, 0), most), items
