"""A check may read what the course's own cells have set, and a student's notebook can change that.

A pass that rests on such a change may be honest, as after `data.sort()`, or not, as after
`tolerance = 1e9`. So it is for staff to decide.

The course may change those cells too, after the student has been given them.
"""

from collections.abc import Collection
from typing import Any

from grader.judge.calls.exchange import view
from grader.judge.marks.baseline import Baseline
from grader.judge.outcome import Outcome
from grader.judge.work import Work
from grader.submissions.endings import Scope
from grader.wire.protocol import Packed

DOUBT = "This passes only since the notebook has changed `{}`, which the course's own cells set."
LACKING = "This needs `{}`, which the course's own cells set, and which this work does not have."


def changed(outcome: Outcome, work: Work, baseline: Baseline) -> dict[str, Any]:
    """The reference's value of each given variable that the student's notebook has changed."""
    right = baseline.by_check.get(outcome.check.name)
    if not (right and baseline.work and work.exercise.is_notebook):
        return {}
    theirs, found = _variables(outcome), {}
    for name, values in _variables(right).items():
        # One that the check reads on several sets of data has no single value to put back.
        if len(values) == 1 and theirs.get(name, values) != values:
            is_given = _is_given(name, baseline.work, right.until)
            is_steady = _is_steady(name, baseline.work, right.until)
            if is_given and (is_steady or not _is_given(name, work, outcome.until)):
                found[name] = view(values.pop(), trusting=True)
    return found


def changed_since_earlier(outcome: Outcome, work: Work) -> str:
    """A check may redo an earlier test's line, which the student's later code has overtaken."""
    for name, question in outcome.check.as_of if outcome.status != "missing" else ():
        start = work.end_of(Scope(question, frozenset([name])))
        later = (step for step in work.program.own_steps if start <= step.line < outcome.until)
        if any(work.is_written(one) and work.program.effect(one, name) == "yes" for one in later):
            return (
                f"This needs `{name}` as it was in {question}, and the work has changed it since."
            )
    return ""


def lacking(outcome: Outcome, work: Work, baseline: Baseline) -> list[str]:
    """The given names that the check reads, and that the student's file never sets."""
    right = baseline.by_check.get(outcome.check.name)
    if not (right and baseline.work and outcome.status == "missing"):
        return []
    absent = [name for name in sorted(right.names) if not work.program.setters(work.own_name(name))]
    if outcome.names.isdisjoint(absent):
        return []
    return [name for name in absent if _is_given(name, baseline.work, right.until)]


def of_the_course(names: Collection[str], outcome: Outcome, baseline: Baseline) -> dict[str, Any]:
    """The reference's values of those names that hold the same data in any honest notebook."""
    assert baseline.work
    right = baseline.by_check[outcome.check.name]
    return {
        name: view(values.pop(), trusting=True)
        for name, values in _variables(right).items()
        if name in names and len(values) == 1 and _is_steady(name, baseline.work, right.until)
    }


def _variables(outcome: Outcome) -> dict[str, set[Packed]]:
    """The values that it read of each."""
    found: dict[str, set[Packed]] = {}
    for call in (call for call in outcome.exchanges if not (call.arguments or call.origin)):
        if call.result and call.is_data and not call.is_abridged:
            found.setdefault(call.function, set()).add(call.result)
    return found


def _is_given(name: str, work: Work, until: int) -> bool:
    """Whether the course's own statements have the last word on it."""
    program = work.program
    setters = [one for one in program.setters(name, until) if program.effect(one, name) == "yes"]
    return bool(setters) and not work.is_written(setters[-1])


def _is_steady(name: str, work: Work, until: int) -> bool:
    """Whether it is the same in any honest notebook, as it rests on no answer and on no chance."""
    steps = work.program.needed_by([name], until)
    is_seeded = any(step.binds & work.exercise.pinned.keys() for step in steps)
    return not (is_seeded or any(work.is_written(step) or step.may_draw for step in steps))
