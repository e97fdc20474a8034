"""A question that was not answered, and passes on its own blank or on an earlier answer."""

import ast

from msgspec.structs import replace

from grader.judge.outcome import Outcome
from grader.judge.work import Work
from grader.sandbox.interruptions import Stopped
from grader.submissions.endings import names_by_question
from grader.submissions.steps import Step, course_steps


def unless_inherited(outcome: Outcome, work: Work) -> Outcome:
    """As when two questions ask for `reject`. Only the reference may show that both do."""
    question, reference = outcome.check.question, work.exercise.reference
    if outcome.status != "passed" or not (work.file.sheet and work.questions.has(question)):
        return outcome
    if not (work.enforces_bans and reference.exists()) or outcome.check.manual:
        return outcome
    failed, is_untouched = outcome.loading.problems(work), not work.questions.written(question)
    last: dict[str, Step] = {}  # the line that has had the last word on each name
    for name in outcome.names:
        if ran := [one for one in work.program.setters(name, outcome.until) if one not in failed]:
            last[name] = ran[-1]
    own = work.questions.lines(question)
    blanks = [name for name, step in last.items() if step.line in own and _is_blank(step, work)]
    written = [one for one in work.program.own_steps if one.line in own and work.is_written(one)]
    if blanks and (is_untouched or not written):
        return _missing(outcome, f"`{min(blanks)}` is not written yet.")

    asked = names_by_question(work.model)
    names = asked.get(question, set()) & outcome.names

    def is_anothers(name: str) -> bool:
        others = (one for one in asked if one != question and name in asked[one])
        step = last.get(name)
        return bool(step and work.is_written(step)) and any(
            last[name].line in work.questions.lines(one) for one in others
        )

    # Code of their own that ran here, and left the value as it was, is an answer.
    has_run = any(step not in failed for step in written)
    if has_run or not (names and all(map(is_anothers, names))):
        return outcome
    if is_untouched and all(last[name].is_typed_in for name in names):
        return _missing(outcome, f"`{min(names)}` is not set in this question yet.")
    # They may have done this step above already, or have said that the answer is the same.
    doubt = f"`{min(names)}` is not set in this question, and passes on an earlier value."
    return replace(outcome, status="review", doubt=doubt)


def _is_blank(step: Step, work: Work) -> bool:
    """It has `...` for a value or for a line, which the solution fills in."""
    statements = (node for node in ast.walk(step.node) if isinstance(node, ast.stmt))
    values = (getattr(node, "value", None) for node in statements)
    has_dots = any(isinstance(one, ast.Constant) and one.value is ... for one in values)
    return has_dots and all(step.text != solved.text for solved in course_steps(work.model))


def _missing(outcome: Outcome, message: str) -> Outcome:
    return replace(outcome, status="missing", error=Stopped("missing", message))
