"""Carrying a folder's records over to a course that has been edited.

Nothing is rewritten. A record that an edit touches is added again, as it now reads.
"""

from collections.abc import Callable, Mapping
from datetime import datetime, timezone
from functools import partial

from msgspec.structs import replace

from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import standing
from grader.gradebook.records import (
    EVERYONE,
    AboutACheck,
    Choice,
    Decision,
    Extension,
    FileChoice,
    History,
    Marking,
    Penalty,
    Policy,
    Score,
)
from grader.gradebook.rubrics import item_of, with_changes
from grader.gradebook.state import LastRun, Shown
from grader.gradebook.term import as_seen_by
from grader.gradebook.worth import change_since, worth_now


def rename_exercises(gradebook: Gradebook, names: Mapping[str, str]) -> None:
    """`names` has the new name for each old one."""

    def new(name: str) -> str:
        return names.get(name, name)

    def all_new(old: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(new, old)))

    def renamed(decision: Decision) -> Decision:
        ruling = decision.ruling
        if isinstance(ruling, AboutACheck):
            ruling = replace(ruling, exercise=new(ruling.exercise))
        aside = decision.set_aside and frozenset((n, new(name)) for n, name in decision.set_aside)
        return replace(
            decision, ruling=ruling, exercises=all_new(decision.exercises), set_aside=aside
        )

    for history in map(gradebook.history, [EVERYONE, *gradebook.people()]):
        for attempt in [one for one in history.attempts if names.keys() & set(one.exercises)]:
            assignments = {new(name): set_in for name, set_in in attempt.assignments.items()}
            meant_for = all_new(attempt.exercises)
            gradebook.add_attempt(
                history, replace(attempt, exercises=meant_for, assignments=assignments)
            )
        verdicts = {
            (number, new(name)): replace(
                one, result=one.result and replace(one.result, name=new(name))
            )
            for (number, name), one in history.verdicts.items()
            if name in names
        }
        gradebook.keep_verdicts(history.person, verdicts)
        _restate(gradebook, history, renamed)
    for change in (change for change in gradebook.rubric_changes() if change.exercise in names):
        gradebook.add_rubric_change(replace(change, exercise=new(change.exercise)))

    policy, last_run, shown = (
        gradebook.state(Policy),
        gradebook.state(LastRun),
        gradebook.state(Shown),
    )
    exercises = {
        new(name): replace(
            one, blank=replace(one.blank, name=new(name)), graded_with=all_new(one.graded_with)
        )
        for name, one in policy.exercises.items()
    }
    former = {old: new(name) for old, name in policy.former_names.items()} | dict(names)
    gradebook.keep_state(replace(policy, exercises=exercises, former_names=former))
    rosters = {new(name): location for name, location in last_run.rosters.items()}
    downloaded = {new(name): time for name, time in last_run.downloaded.items()}
    gradebook.keep_state(replace(last_run, rosters=rosters, downloaded=downloaded))
    gradebook.keep_state(replace(shown, exercises=all_new(shown.exercises)))


def follow_edits(gradebook: Gradebook, last: Policy, policy: Policy) -> None:
    """Decisions go to their checks' new names, and to the exercises that their assignment now has.
    A mark for something that has changed is noted for review."""
    members = {
        before: now
        for name in {one.assignment for one in last.exercises.values()}
        if (before := _members(name, last))
        and (now := _members_now(name, before, policy)) != before
    }

    renamed = _renamed_assignments(last, policy)

    def present(exercise: str, check: str) -> str:
        known = policy.exercises.get(exercise)
        return known.former_checks.get(check, check) if known else check

    def followed(decision: Decision) -> Decision:
        moved = decision = _in_renamed(decision, renamed)
        ruling = decision.ruling
        if decision.exercises in members and (
            decision.is_total or isinstance(ruling, Extension | Penalty | Choice)
        ):
            return with_exercises(decision, members[decision.exercises], last, policy)
        if not isinstance(ruling, AboutACheck):
            return moved
        moved = replace(moved, ruling=replace(ruling, check=present(ruling.exercise, ruling.check)))
        noted = replace(moved, was_worth=decision.was_worth or worth_now(decision, last))
        return noted if change_since(noted, policy) else moved

    _follow_rules(gradebook, last, policy)
    _rename_in_attempts(gradebook, renamed)
    _follow_moves(gradebook, last, policy)
    _follow_rubrics(gradebook, last, policy)

    def outline(of: Policy) -> list[object]:
        exercises = (of.exercises.get(name) for name in last.exercises)
        return [one and (one.blank.checks, one.parameters, one.former_checks) for one in exercises]

    if outline(last) == outline(policy) and not (members or renamed):
        return
    for person in [EVERYONE, *gradebook.people()]:
        _restate(gradebook, gradebook.history_without_verdicts(person), followed)
    changes = gradebook.rubric_changes()
    for change in changes:
        moved = replace(change, check=present(change.exercise, change.check))
        if moved not in changes:
            gradebook.add_rubric_change(moved)


def _follow_rules(gradebook: Gradebook, last: Policy, policy: Policy) -> None:
    """Under a new deadline another attempt may count. A mark is still for the one that was seen."""
    if (last.rules, last.late, last.timezone) == (policy.rules, policy.late, policy.timezone):
        return
    for_everyone = tuple(gradebook.decisions(EVERYONE))
    policies = [replace(one, for_everyone=for_everyone) for one in (last, policy)]

    def noted(history: History, decision: Decision) -> Decision:
        if not isinstance(decision.ruling, Score | Marking | FileChoice):
            return decision
        views = (as_seen_by(history, one, decision) for one in policies)
        then, now = (view.too_late | view.outdone for view in views)
        is_changed = any(name in decision.exercises for _, name in then ^ now)
        return replace(decision, set_aside=then) if is_changed else decision

    for person in filter(gradebook.decisions, gradebook.people()):
        history = gradebook.history(person)
        _restate(gradebook, history, partial(noted, history))


def _follow_rubrics(gradebook: Gradebook, last: Policy, policy: Policy) -> None:
    """The course's edit of an item replaces the desk's, even if the course goes back later."""
    changes = gradebook.rubric_changes()
    at_the_desk = with_changes(last, changes)
    latest = {(one.exercise, one.check, one.item.id): one for one in changes}
    for key, change in latest.items():
        before, now = item_of(last, *key), item_of(policy, *key)
        if before and now and now != before != item_of(at_the_desk, *key):
            made = datetime.now(timezone.utc)
            undone = replace(change, item=before, of_course=before, by="the course", made=made)
            gradebook.add_rubric_change(undone)


def _renamed_assignments(last: Policy, policy: Policy) -> dict[str, str]:
    """One that is gone has become the only new one with any of its exercises."""
    found = {}
    for old in last.rules.keys() - policy.groups.keys():
        exercises = set(last.groups.get(old, ()))
        new = policy.rules.keys() - last.rules.keys()
        heirs = [name for name in new if exercises & set(policy.groups.get(name, ()))]
        if len(heirs) == 1:
            found[old] = heirs[0]
    return found


def _in_renamed(decision: Decision, renamed: Mapping[str, str]) -> Decision:
    ruling = decision.ruling
    if isinstance(ruling, Extension):
        ruling = replace(ruling, assignment=renamed.get(ruling.assignment, ruling.assignment))
    assignment = renamed.get(decision.assignment, decision.assignment)
    return replace(decision, ruling=ruling, assignment=assignment)


def _rename_in_attempts(gradebook: Gradebook, renamed: Mapping[str, str]) -> None:
    for history in map(gradebook.history_without_verdicts, gradebook.people() if renamed else ()):
        for attempt in list(history.attempts):
            now = {name: renamed.get(old, old) for name, old in attempt.assignments.items()}
            if now != attempt.assignments:
                gradebook.add_attempt(history, replace(attempt, assignments=now))


def _follow_moves(gradebook: Gradebook, last: Policy, policy: Policy) -> None:
    """Work goes with its exercise to an assignment's new name, or to another assignment.

    An attempt without work for an exercise that is put off is no hand-in for the later assignment.
    """
    moves = {
        name: (last.exercises[name].assignment, now.assignment)
        for name, now in policy.exercises.items()
        if name in last.exercises and now.assignment and not now.deadlines
    }
    moves = {name: (old, new) for name, (old, new) in moves.items() if old not in ("", new)}
    for history in map(gradebook.history, gradebook.people() if moves else ()):
        for attempt in list(history.attempts):
            assignments, left = dict(attempt.assignments), set()
            for name, (old, new) in moves.items():
                verdict = history.verdicts.get((attempt.number, name))
                if assignments.get(name) != old:
                    continue
                assignments[name] = new
                if old in policy.groups and verdict and not (verdict.answer or verdict.unplaced):
                    left.add(name)
            if assignments != attempt.assignments:
                kept = tuple(name for name in attempt.exercises if name not in left)
                moved = replace(attempt, assignments=assignments, exercises=kept)
                gradebook.add_attempt(history, moved)


def with_exercises(
    decision: Decision, exercises: tuple[str, ...], last: Policy, policy: Policy
) -> Decision:
    """A total or an extension, now that its assignment has these."""
    if not decision.is_total:  # an exercise that keeps its old deadline keeps the extension too
        gone = [name for name in decision.exercises if name in policy.exercises]
        gone = [
            name for name in gone if name not in _members(policy.exercises[name].assignment, policy)
        ]
        exercises = tuple(name for name in policy.exercises if name in (*exercises, *gone))
    moved = replace(decision, exercises=exercises)
    noted = replace(moved, was_worth=decision.was_worth or worth_now(decision, last))
    return noted if change_since(noted, policy) else moved


def _members_now(assignment: str, before: tuple[str, ...], policy: Policy) -> tuple[str, ...]:
    """One that has been given another name is known by its exercises."""
    names = {policy.exercises[name].assignment for name in before if name in policy.exercises}
    is_renamed = assignment not in policy.groups and len(names) == 1
    return _members(names.pop() if is_renamed else assignment, policy) or before


def _members(assignment: str, policy: Policy) -> tuple[str, ...]:
    return tuple(name for name in policy.exercises if name in policy.groups.get(assignment, ()))


def _restate(
    gradebook: Gradebook, history: History, revised: Callable[[Decision], Decision]
) -> None:
    """Those after the first that changes are added again too, since their order decides."""
    current = standing(history.decisions)
    first = next((n for n, old in enumerate(current) if revised(old) != old), len(current))
    for old in current[first:]:
        if revised(old).subject != old.subject:
            gradebook.add_decision(history, replace(old, withdrawn=True))
        gradebook.add_decision(history, revised(old))
