"""A question that was left blank, and passes on what was typed in for an earlier one."""

from msgspec.structs import replace

from grader.course.exercise import read_source
from grader.judge.outcome import Outcome
from grader.judge.work import Work
from grader.sandbox.interruptions import Stopped
from grader.submissions.endings import names_by_question
from grader.submissions.notebook import own_file


def unless_inherited(outcome: Outcome, work: Work) -> Outcome:
    """As when two questions ask for `reject`. Only the reference may show that both do."""
    question, reference = outcome.check.question, work.exercise.reference
    if outcome.status != "passed" or not (work.file.sheet and work.questions.has(question)):
        return outcome
    own = work.questions.lines(question)
    has_code = any(step.line in own and work.is_written(step) for step in work.program.own_steps)
    if not work.enforces_bans or has_code or not reference.exists():
        return outcome
    asked = names_by_question(own_file(read_source(reference)))
    names = asked.get(question, set()) & outcome.names

    def is_anothers(name: str) -> bool:
        others = [
            work.questions.lines(one) for one in asked if one != question and name in asked[one]
        ]
        return any(
            step.is_typed_in and work.is_written(step) and step.line in lines
            for step in work.program.setters(name, outcome.until)[-1:]
            for lines in others
        )

    if not (names and all(map(is_anothers, names))):
        return outcome
    if work.questions.written(question):  # their words may say that the answer is the same
        doubt = f"`{min(names)}` is not set in this question, and passes on an earlier value."
        return replace(outcome, status="review", doubt=doubt)
    blank = Stopped("missing", f"`{min(names)}` is not set in this question yet.")
    return replace(outcome, status="missing", error=blank)
