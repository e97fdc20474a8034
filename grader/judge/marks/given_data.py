"""A check may read what the course's own cells have set, and a student's notebook can change that.

A pass that rests on such a change may be honest, as after `data.sort()`, or not, as after
`tolerance = 1e9`. So it is for staff to decide.
"""

from typing import Any

from grader.judge.calls.exchange import Exchange, view
from grader.judge.marks.baseline import Baseline
from grader.judge.outcome import Outcome
from grader.judge.work import Work

DOUBT = "This passes only since the notebook has changed `{}`, which the course's own cells set."


def changed(outcome: Outcome, work: Work, baseline: Baseline) -> dict[str, Any]:
    """The reference's value of each given variable that the student's notebook has changed."""
    right = baseline.by_check.get(outcome.check.name)
    if not (right and baseline.work and work.exercise.is_notebook):
        return {}
    theirs = {call.function: call.result for call in _variables(outcome)}
    found = {}
    for call in _variables(right):
        name = call.function
        if call.result and theirs.get(name, call.result) != call.result:
            is_given = _is_given(name, baseline.work, right.until)
            is_steady = _is_steady(name, baseline.work, right.until)
            if is_given and (is_steady or not _is_given(name, work, outcome.until)):
                found[name] = view(call.result, trusting=True)
    return found


def _variables(outcome: Outcome) -> list[Exchange]:
    calls = (call for call in outcome.exchanges if not (call.arguments or call.origin))
    return [call for call in calls if call.is_data and not call.is_abridged]


def _is_given(name: str, work: Work, until: int) -> bool:
    """Whether the course's own statements have the last word on it."""
    program = work.program
    setters = [one for one in program.setters(name, until) if program.effect(one, name) == "yes"]
    return bool(setters) and not work.is_written(setters[-1])


def _is_steady(name: str, work: Work, until: int) -> bool:
    """Whether it is the same in any honest notebook, as it rests on no answer and on no chance."""
    steps = work.program.needed_by([name], until)
    return not any(work.is_written(step) or step.may_draw for step in steps)
