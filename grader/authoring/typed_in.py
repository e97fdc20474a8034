"""The variables whose checks would all pass if a student typed in the bare number."""

import ast
from collections.abc import Iterator, Sequence
from numbers import Number

import numpy as np

from grader.course.exercise import Exercise
from grader.engine.course_answers import CourseAnswers
from grader.judge.calls.channel import Rules
from grader.judge.marks.baseline import Baseline
from grader.judge.outcome import Outcome
from grader.judge.suite import chapter
from grader.judge.suite.model_answer import Reference
from grader.judge.work import Work
from grader.submissions.steps import Step
from grader.text import listed
from grader.wire.tables import is_table

FEW = 6  # numbers, which are soon typed


def warnings(known: CourseAnswers, baseline: Baseline) -> Iterator[tuple[str, str]]:
    """Each with the name of a check that it is about."""
    work, exercise = baseline.work, known.exercise
    by_file: dict[str, dict[str, str]] = {}  # the variables that rest on it, each with a check
    runs: dict[tuple[str, int], list[Outcome]] = {}
    for outcome in (outcome for outcome in baseline.outcomes if outcome.check.points):
        for name in sorted(outcome.names):
            runs.setdefault((name, outcome.until), []).append(outcome)
    for (name, until), outcomes in runs.items():
        if work and _is_worked_out(name, until, work) and _can_be_typed(name, outcomes, known):
            data = _data_behind(work.program.needed_by([name], until), exercise)
            by_file.setdefault(data, {})[name] = outcomes[-1].check.name
    for data, checks in by_file.items():
        names = listed([f"`{name}`" for name in checks], 12)
        remedy = "Ask for a function of its inputs instead, and call it with values from `rng`."
        if data:
            line = f'replace_data({{"{data}": other_table}})'
            remedy = f"To prevent that, begin a hidden check of each with: {line}"
        yield next(iter(checks.values())), f"A typed-in number earns all for {names}. {remedy}"


def _is_worked_out(name: str, until: int, work: Work) -> bool:
    """By the student. Where the reference itself types it in, as for a choice, that is meant."""
    program = work.program
    steps = [one for one in program.setters(name, until) if program.effect(one, name) == "yes"]
    return any(work.is_written(step) and step.reads.now for step in steps)


def _can_be_typed(name: str, outcomes: Sequence[Outcome], known: CourseAnswers) -> bool:
    """Whether these checks pass on the number that the course's own data give."""
    calls = [call for outcome in outcomes for call in outcome.exchanges if call.function == name]
    if not all(_is_number(call.value) and not call.arguments for call in calls):
        return False
    if not any(outcome.inputs for outcome in outcomes):  # no other data was laid out
        return True
    with chapter.inside(chapter.import_folders(known.exercise)):
        usual = getattr(Reference(known.exercise, outcomes[0].check.scope), name, None)
    checks = {outcome.check.name for outcome in outcomes}
    runs = known.run(known.reference, rules=Rules(given={name: usual}))
    return all(run.status == "passed" for run in runs if run.check.name in checks)


def _is_number(value: object) -> bool:
    """Or a few of them, such as the ends of an interval."""
    if (isinstance(value, np.ndarray) or is_table(value)) and np.size(value) <= FEW:  # type: ignore[arg-type]
        value = np.ravel(value).tolist()  # type: ignore[call-overload]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple | list):
        return 0 < len(value) <= FEW and all(map(_is_number, value))
    return isinstance(value, Number) and not isinstance(value, bool | np.bool_)


def _data_behind(steps: list[Step], exercise: Exercise) -> str:
    nodes = (node for step in steps for node in ast.walk(step.node))
    texts = (str(node.value).removeprefix("./") for node in nodes if isinstance(node, ast.Constant))
    return next((text for text in texts if text in exercise.given_files), "")
